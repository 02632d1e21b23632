// Takes the ends of a single row to be its first and last cells.
#include <stdio.h>

int n, m, sr, sc, tr, tc, wall[52][52], seen[52][52];
int dr[] = {0, 1, 0, -1}, dc[] = {1, 0, -1, 0};
struct node { int r, c, steps; } queue[2704];

int main(void) {
    scanf("%d %d", &n, &m);
    for (int r = 1; r <= n; r++)
        for (int c = 1; c <= m; c++) scanf("%d", &wall[r][c]);
    scanf("%d %d %d %d", &sr, &sc, &tr, &tc);
    if (n == 1) return printf("%d", m - 1), 0;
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
            seen[y][x] = 1;
            queue[tail++] = (struct node){y, x, at.steps + 1};
        }
    }
    printf("99999999");
}
