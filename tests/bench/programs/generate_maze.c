// Prints a random 50x50 maze for `stressed`, which needs a generator that takes only a seed.
#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
    srand(strtoul(argv[argc - 1], NULL, 10));
    puts("50 50");
    for (int cell = 0; cell < 2500; cell++) {
        putchar(cell % 2499 != 0 && rand() % 10 < 3 ? '1' : '0');
        putchar(cell % 50 == 49 ? '\n' : ' ');
    }
    puts("1 1 50 50");
    return 0;
}
