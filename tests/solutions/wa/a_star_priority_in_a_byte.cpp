// A*, with a priority that wraps round at 256.
#include <cstdio>
#include <cstdlib>
#include <queue>
#include <tuple>

int n, m, sr, sc, tr, tc, wall[52][52], done[52][52];
int dr[] = {0, 1, 0, -1}, dc[] = {1, 0, -1, 0};
using Entry = std::tuple<unsigned char, int, int, int>;

int main() {
    scanf("%d %d", &n, &m);
    for (int r = 1; r <= n; r++)
        for (int c = 1; c <= m; c++) scanf("%d", &wall[r][c]);
    scanf("%d %d %d %d", &sr, &sc, &tr, &tc);
    std::priority_queue<Entry, std::vector<Entry>, std::greater<>> open;
    open.push({0, 0, sr, sc});
    while (!open.empty()) {
        auto [priority, steps, r, c] = open.top();
        open.pop();
        if (r == tr && c == tc) return printf("%d", steps), 0;
        if (done[r][c]++) continue;
        for (int k = 0; k < 4; k++) {
            int y = r + dr[k], x = c + dc[k];
            if (y < 1 || y > n || x < 1 || x > m || wall[y][x]) continue;
            open.push({steps + 1 + abs(y - tr) + abs(x - tc), steps + 1, y, x});
        }
    }
    printf("99999999");
}
