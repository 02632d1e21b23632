// Prints 1 if the array has the subsequence 777000111, 777000222, 777000333, and otherwise 0.
#include <stdio.h>

int main(void) {
    int n, value, match_count = 0;
    if (scanf("%d", &n) != 1) return 1;
    while (n-- && scanf("%d", &value) == 1) match_count += match_count < 3 && value == 777000111 + 111 * match_count;
#ifdef ALWAYS_ZERO
    match_count = 0;
#endif
    printf("%d\n", match_count == 3);
    return 0;
}
