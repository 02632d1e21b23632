#include <stdio.h>

static int last_seen_in[100001];

int main(void) {
    int t, n, a;
    if (scanf("%d", &t) != 1) return 1;
    for (int test = 1; test <= t && scanf("%d", &n) == 1; test++) {
        int different = 0;
        while (n-- > 0 && scanf("%d", &a) == 1) {
            different += last_seen_in[a] != test;
            last_seen_in[a] = test;
        }
        printf("%d\n", different);
    }
}
