// A local array of 400 MB, of which little is touched.
#include <stdio.h>
int main(void) { volatile int queue[100000000]; queue[7] = 7; printf("%d", queue[7]); }
