// A global array of 400 MB, all of which is touched.
#include <stdio.h>
volatile int queue[100000000];
int main(void) {
    for (int at = 0; at < 100000000; at += 1024) queue[at] = 7;
    printf("%d", queue[0]);
}
