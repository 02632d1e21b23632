// Fences the maze in, but builds the right side only as far down as the maze is wide.
#include <stdio.h>

int n, m, sr, sc, tr, tc, wall[53][53], seen[53][53];
int dr[] = {0, 1, 0, -1}, dc[] = {1, 0, -1, 0};
struct node { int r, c, steps; } queue[2704];

int main(void) {
    scanf("%d %d", &n, &m);
    for (int r = 1; r <= n; r++)
        for (int c = 1; c <= m; c++) scanf("%d", &wall[r][c]);
    scanf("%d %d %d %d", &sr, &sc, &tr, &tc);
    for (int c = 0; c <= m + 1; c++) wall[0][c] = wall[n + 1][c] = wall[c][m + 1] = 1;
    for (int r = 0; r <= n + 1; r++) wall[r][0] = wall[r][m + 2] = 1;
    int head = 0, tail = 0;
    queue[tail++] = (struct node){sr, sc, 0};
    seen[sr][sc] = 1;
    while (head != tail) {
        struct node at = queue[head++];
        if (at.r == tr && at.c == tc) return printf("%d", at.steps), 0;
        for (int k = 0; k < 4; k++) {
            int y = at.r + dr[k], x = at.c + dc[k];
            if (wall[y][x] || seen[y][x]) continue;
            seen[y][x] = 1;
            queue[tail++] = (struct node){y, x, at.steps + 1};
        }
    }
    printf("99999999");
}
