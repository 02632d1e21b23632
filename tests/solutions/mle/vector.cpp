// A vector of 800 MB.
#include <vector>
int main(int argc, char **) { std::vector<int> steps(200000000, argc); return steps[argc] - 1; }
