// Runs Floyd and Warshall over all 2,500 cells.
#include <stdio.h>
#include <stdlib.h>

int n, m, sr, sc, tr, tc, wall[52][52], far[2500][2500];

int main(void) {
    scanf("%d %d", &n, &m);
    for (int r = 1; r <= n; r++)
        for (int c = 1; c <= m; c++) scanf("%d", &wall[r][c]);
    scanf("%d %d %d %d", &sr, &sc, &tr, &tc);
    int cells = n * m;
    for (int a = 0; a < cells; a++)
        for (int b = 0; b < cells; b++) {
            int apart = abs(a / m - b / m) + abs(a % m - b % m);
            far[a][b] = apart > 1 || wall[b / m + 1][b % m + 1] ? 99999999 : apart;
        }
    for (int via = 0; via < cells; via++)
        for (int b = 0; b < cells; b++)
            for (int a = 0; a < cells; a++)
                if (far[a][via] + far[via][b] < far[a][b]) far[a][b] = far[a][via] + far[via][b];
    printf("%d", far[(sr - 1) * m + sc - 1][(tr - 1) * m + tc - 1]);
}
