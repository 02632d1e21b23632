// Sweeps the grid to and fro, and stops once a sweep leaves the target's distance as it was.
#include <stdio.h>

int n, m, sr, sc, tr, tc, wall[52][52], best[52][52];
int dr[] = {0, 1, 0, -1}, dc[] = {1, 0, -1, 0};

void relax(int r, int c) {
    for (int k = 0; k < 4 && !wall[r][c]; k++)
        if (best[r + dr[k]][c + dc[k]] + 1 < best[r][c]) best[r][c] = best[r + dr[k]][c + dc[k]] + 1;
}

int main(void) {
    scanf("%d %d", &n, &m);
    for (int r = 1; r <= n; r++)
        for (int c = 1; c <= m; c++) scanf("%d", &wall[r][c]);
    scanf("%d %d %d %d", &sr, &sc, &tr, &tc);
    for (int r = 0; r < 52; r++)
        for (int c = 0; c < 52; c++) best[r][c] = 99999999;
    best[sr][sc] = 0;
    for (int sweep = 0, before = -1; sweep < n * m && (best[tr][tc] != before || before == 99999999); sweep++) {
        before = best[tr][tc];
        for (int r = 1; r <= n; r++)
            for (int c = 1; c <= m; c++) relax(r, c);
        for (int r = n; r >= 1; r--)
            for (int c = m; c >= 1; c--) relax(r, c);
    }
    printf("%d", best[tr][tc]);
}
