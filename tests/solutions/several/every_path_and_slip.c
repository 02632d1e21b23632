// Tries every simple path, and tests the column against the number of rows.
#include <stdio.h>

int n, m, sr, sc, tr, tc, wall[52][52], best = 99999999;
int dr[] = {0, 1, 0, -1}, dc[] = {1, 0, -1, 0};

void search(int r, int c, int steps) {
    if (r == tr && c == tc) {
        if (steps < best) best = steps;
        return;
    }
    wall[r][c] = 1;
    for (int k = 0; k < 4; k++) {
        int y = r + dr[k], x = c + dc[k];
        if (y >= 1 && y <= n && x >= 1 && x <= m && x <= n && !wall[y][x]) search(y, x, steps + 1);
    }
    wall[r][c] = 0;
}

int main(void) {
    scanf("%d %d", &n, &m);
    for (int r = 1; r <= n; r++)
        for (int c = 1; c <= m; c++) scanf("%d", &wall[r][c]);
    scanf("%d %d %d %d", &sr, &sc, &tr, &tc);
    search(sr, sc, 0);
    printf("%d", best);
}
