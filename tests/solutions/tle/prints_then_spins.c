// Much output, but long before the time runs out.
#include <stdio.h>
int main(void) { printf("%100000d", 7); fflush(stdout); for (;;) {} }
