// Drops any cell that is over 60 steps farther from the target than the start is.
#include <stdio.h>
#include <stdlib.h>

int n, m, sr, sc, tr, tc, wall[52][52], seen[52][52];
int dr[] = {0, 1, 0, -1}, dc[] = {1, 0, -1, 0};
struct node { int r, c, steps; } queue[2704];

int main(void) {
    scanf("%d %d", &n, &m);
    for (int r = 1; r <= n; r++)
        for (int c = 1; c <= m; c++) scanf("%d", &wall[r][c]);
    scanf("%d %d %d %d", &sr, &sc, &tr, &tc);
    int head = 0, tail = 0;
    queue[tail++] = (struct node){sr, sc, 0};
    seen[sr][sc] = 1;
    while (head != tail) {
        struct node at = queue[head++];
        if (at.r == tr && at.c == tc) return printf("%d", at.steps), 0;
        for (int k = 0; k < 4; k++) {
            int y = at.r + dr[k], x = at.c + dc[k];
            if (y < 1 || y > n || x < 1 || x > m) continue;
            if (wall[y][x] || seen[y][x]) continue;
            if (abs(y - tr) + abs(x - tc) > abs(sr - tr) + abs(sc - tc) + 60) continue;
            seen[y][x] = 1;
            queue[tail++] = (struct node){y, x, at.steps + 1};
        }
    }
    printf("99999999");
}
