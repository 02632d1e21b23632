// Sweeps the grid at most n + m times.
#include <stdio.h>

int n, m, sr, sc, tr, tc, wall[52][52], best[52][52];
int dr[] = {0, 1, 0, -1}, dc[] = {1, 0, -1, 0};

int relax(int r, int c) {
    int before = best[r][c];
    for (int k = 0; k < 4 && !wall[r][c]; k++) {
        int steps = best[r + dr[k]][c + dc[k]] + 1;
        if (steps < best[r][c]) best[r][c] = steps;
    }
    return best[r][c] < before;
}

int main(void) {
    scanf("%d %d", &n, &m);
    for (int r = 1; r <= n; r++)
        for (int c = 1; c <= m; c++) scanf("%d", &wall[r][c]);
    scanf("%d %d %d %d", &sr, &sc, &tr, &tc);
    for (int r = 0; r <= n + 1; r++)
        for (int c = 0; c <= m + 1; c++) best[r][c] = 99999999;
    best[sr][sc] = 0;
    for (int sweep = 0, changed = 1; changed && sweep < n + m; sweep++) {
        changed = 0;
        for (int r = 1; r <= n; r++)
            for (int c = 1; c <= m; c++) changed |= relax(r, c);
    }
    printf("%d", best[tr][tc]);
}
