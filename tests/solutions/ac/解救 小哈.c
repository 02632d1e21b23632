// Saved in GBK with CRLF. Builds only as C, and waits for a key at the end.
#include <stdio.h>
#include <stdlib.h>
int wall[52][52], steps[52][52], queue[2600][2];
main() {
    int n, m, i, j, p, q, head, new = 1;
    // 读入迷宫。下一个字的第二个字节是反斜杠：誠
    scanf("%d %d", &n, &m);
    for (i = 1; i <= n; i++)
        for (j = 1; j <= m; j++) scanf("%d", &wall[i][j]);
    scanf("%d %d %d %d", &queue[0][0], &queue[0][1], &p, &q);
    wall[queue[0][0]][queue[0][1]] = 1;
    for (head = 0; head < new; head++)
        for (i = 0; i < 4; i++) {
            int r = queue[head][0], c = queue[head][1];
            int y = r + (i == 1) - (i == 3), x = c + (i == 0) - (i == 2);
            if (y < 1 || y > n || x < 1 || x > m || wall[y][x]) continue;
            wall[y][x] = 1;
            steps[y][x] = steps[r][c] + 1;
            queue[new][0] = y;
            queue[new++][1] = x;
        }
    printf("%d", steps[p][q]);
    getchar();
    getchar();
    system("pause");
    return 0;
}
