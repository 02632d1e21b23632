// Prunes with the squared distance to the target, which overestimates.
#include <stdio.h>

int n, m, sr, sc, tr, tc, wall[52][52], best[52][52];
int dr[] = {0, 1, 0, -1}, dc[] = {1, 0, -1, 0};

void search(int r, int c, int steps) {
    if (steps >= best[r][c]) return;
    if (steps + (r - tr) * (r - tr) + (c - tc) * (c - tc) >= best[tr][tc]) return;
    best[r][c] = steps;
    for (int k = 0; k < 4; k++) {
        int y = r + dr[k], x = c + dc[k];
        if (y >= 1 && y <= n && x >= 1 && x <= m && !wall[y][x]) search(y, x, steps + 1);
    }
}

int main(void) {
    scanf("%d %d", &n, &m);
    for (int r = 1; r <= n; r++)
        for (int c = 1; c <= m; c++) scanf("%d", &wall[r][c]);
    scanf("%d %d %d %d", &sr, &sc, &tr, &tc);
    for (int r = 1; r <= n; r++)
        for (int c = 1; c <= m; c++) best[r][c] = 99999999;
    search(sr, sc, 0);
    printf("%d", best[tr][tc]);
}
