// Prints for ever, so slowly that its time runs out first.
#include <iostream>
int main() { for (;;) std::cout << 7 << std::endl; }
