// Without arguments, prints 1,000,000 random integers. Otherwise validates the file argv[1].
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    int n = 1000000, value;
    if (argc == 1) {
        printf("%d\n", n);
        for (int index = 1; index <= n; index++) printf("%d%c", 1 + rand() % 1000000000, index < n ? ' ' : '\n');
        return 0;
    }
    if (!freopen(argv[1], "r", stdin) || scanf("%d", &n) != 1 || n < 1 || n > 1000000) return 1;
    while (n--)
        if (scanf("%d", &value) != 1 || value < 1 || value > 1000000000) return 1;
    puts("valid");
    return 0;
}
