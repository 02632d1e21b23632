// Marks cells a layer at a time, and so expands a cell once for each shortest path to it.
#include <stdio.h>

int n, m, sr, sc, tr, tc, wall[52][52], layer[52][52];
int dr[] = {0, 1, 0, -1}, dc[] = {1, 0, -1, 0};

int reaches(int r, int c, int steps, int limit) {
    if (r < 1 || r > n || c < 1 || c > m || wall[r][c]) return 0;
    if (layer[r][c] && layer[r][c] <= steps) return 0;
    layer[r][c] = steps + 1;
    if (r == tr && c == tc) return 1;
    for (int k = 0; k < 4 && steps < limit; k++)
        if (reaches(r + dr[k], c + dc[k], steps + 1, limit)) return 1;
    return 0;
}

int main(void) {
    scanf("%d %d", &n, &m);
    for (int r = 1; r <= n; r++)
        for (int c = 1; c <= m; c++) scanf("%d", &wall[r][c]);
    scanf("%d %d %d %d", &sr, &sc, &tr, &tc);
    int limit = 0;
    while (limit < n * m && !reaches(sr, sc, 0, limit)) limit++;
    printf("%d", limit < n * m ? limit : 99999999);
}
