// Caches a cell's distance to the target, though it depends on the path that led there.
#include <stdio.h>

int n, m, sr, sc, tr, tc, wall[52][52], known[52][52];
int dr[] = {0, 1, 0, -1}, dc[] = {1, 0, -1, 0};

int to_target(int r, int c) {
    if (r == tr && c == tc) return 0;
    if (known[r][c]) return known[r][c];
    int best = known[r][c] = 99999999;
    for (int k = 0; k < 4; k++) {
        int y = r + dr[k], x = c + dc[k];
        if (y < 1 || y > n || x < 1 || x > m || wall[y][x]) continue;
        int steps = to_target(y, x) + 1;
        if (steps < best) best = steps;
    }
    return known[r][c] = best;
}

int main(void) {
    scanf("%d %d", &n, &m);
    for (int r = 1; r <= n; r++)
        for (int c = 1; c <= m; c++) scanf("%d", &wall[r][c]);
    scanf("%d %d %d %d", &sr, &sc, &tr, &tc);
    printf("%d", to_target(sr, sc));
}
