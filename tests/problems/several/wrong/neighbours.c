// Notices equal numbers only when they are neighbours.
#include <stdio.h>

int main(void) {
    int t, n, a;
    if (scanf("%d", &t) != 1) return 1;
    for (int test = 1; test <= t && scanf("%d", &n) == 1; test++) {
        int different = 0, last = 0;
        while (n-- > 0 && scanf("%d", &a) == 1) {
            different += a != last;
            last = a;
        }
        printf("%d\n", different);
    }
}
