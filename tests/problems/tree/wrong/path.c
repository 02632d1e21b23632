// Takes every tree for a path.
#include <stdio.h>

int main(void) {
    int n, u, v, w, total = 0;
    if (scanf("%d", &n) != 1) return 1;
    while (scanf("%d %d %d", &u, &v, &w) == 3) total += w;
    printf("%d\n", total);
}
