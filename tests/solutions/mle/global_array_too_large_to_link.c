// Two global arrays of 4 GB each.
#include <stdio.h>
volatile int first[1000000000], second[1000000000];
int main(void) { first[7] = second[7] = 7; printf("%d", first[7]); }
