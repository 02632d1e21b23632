#include <stdio.h>

static char grid[102][103];

static int sink(int r, int c) {
    if (grid[r][c] != '#') return 0;
    grid[r][c] = '.';
    sink(r + 1, c), sink(r, c + 1), sink(r, c - 1), sink(r - 1, c);
    return 1;
}

int main(void) {
    int h, w, islands = 0;
    if (scanf("%d %d", &h, &w) != 2) return 1;
    for (int r = 1; r <= h; r++)
        if (scanf("%100s", grid[r] + 1) != 1) return 1;
    for (int r = 1; r <= h; r++)
        for (int c = 1; c <= w; c++) islands += sink(r, c);
    printf("%d\n", islands);
}
