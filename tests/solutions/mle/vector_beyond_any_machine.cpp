// An allocation that the system refuses outright.
#include <vector>
int main(int argc, char **) { std::vector<int> steps(1LL << 46, argc); return steps[argc] - 1; }
