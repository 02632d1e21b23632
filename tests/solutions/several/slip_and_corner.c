// Returns the steps of the cell before the target, and misses a start on the target.
#include <stdio.h>

int n, m, sr, sc, tr, tc, wall[52][52], steps[52][52], queue[2600][2], tail;
int dr[] = {0, 1, 0, -1}, dc[] = {1, 0, -1, 0};

int search(void) {
    queue[tail][0] = sr, queue[tail++][1] = sc;
    wall[sr][sc] = 1;
    for (int head = 0; head < tail; head++)
        for (int k = 0; k < 4; k++) {
            int r = queue[head][0], c = queue[head][1], y = r + dr[k], x = c + dc[k];
            if (y < 1 || y > n || x < 1 || x > m || wall[y][x]) continue;
            wall[y][x] = 1;
            steps[y][x] = steps[r][c] + 1;
            if (y == tr && x == tc) return steps[r][c];
            queue[tail][0] = y, queue[tail++][1] = x;
        }
    return 99999999;
}

int main(void) {
    scanf("%d %d", &n, &m);
    for (int r = 1; r <= n; r++)
        for (int c = 1; c <= m; c++) scanf("%d", &wall[r][c]);
    scanf("%d %d %d %d", &sr, &sc, &tr, &tc);
    printf("%d", search());
}
