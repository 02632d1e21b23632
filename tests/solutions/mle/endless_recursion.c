// Recursion that never ends fills the stack, which counts as memory.
int walk(int depth) { volatile char frame[200] = {1}; return walk(depth + 1) + frame[0]; }
int main(void) { return walk(0); }
