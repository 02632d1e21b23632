// Allows the empty run.
#include <stdio.h>

int main(void) {
    int n;
    long long a, ending_here = 0, best = 0;
    if (scanf("%d", &n) != 1) return 1;
    while (n-- > 0 && scanf("%lld", &a) == 1) {
        ending_here = a + (ending_here > 0 ? ending_here : 0);
        if (ending_here > best) best = ending_here;
    }
    printf("%lld\n", best);
}
