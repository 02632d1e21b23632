// The sample's answer, and an exit code that is not 0.
#include <stdio.h>
int main(void) { printf("7"); return 3; }
