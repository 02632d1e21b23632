// Prints the length of the longest strictly increasing subsequence. NON_STRICT injects a common bug: `<=` for `<`.
#include <stdio.h>

#ifdef NON_STRICT
#define PRECEDES <=
#else
#define PRECEDES <
#endif

static int tails[200000];

int main(void) {
    int n, value, max_length = 0;
    if (scanf("%d", &n) != 1) return 1;
    while (n-- && scanf("%d", &value) == 1) {
        int low = 0, high = max_length;
        while (low < high) {
            int middle = (low + high) / 2;
            if (tails[middle] PRECEDES value) low = middle + 1;
            else high = middle;
        }
        tails[low] = value;
        max_length += low == max_length;
    }
    printf("%d\n", max_length);
    return 0;
}
