// The baseline breadth-first search that every benchmarked tool runs.
#include <cstdio>

#ifdef USE_IOSTREAM
#include <iostream>
static void read_int(int &number) { std::cin >> number; }
#else
static void read_int(int &number) {
    if (scanf("%d", &number) != 1) number = 0;
}
#endif

int is_wall[52][52], distances[52][52];
struct Cell {
    int row, col;
} queue[52 * 52];

int main() {
    int n, m, start_row, start_col, target_row, target_col;
    read_int(n), read_int(m);
    for (int i = 1; i <= n; i++)
        for (int j = 1; j <= m; j++) read_int(is_wall[i][j]);
    read_int(start_row), read_int(start_col), read_int(target_row), read_int(target_col);
    int head = 0, tail = 0;
    queue[tail++] = {start_row, start_col};
    distances[start_row][start_col] = 1;
    while (head < tail) {
        auto [row, col] = queue[head++];
        const Cell neighbors[] = {{row, col + 1}, {row + 1, col}, {row, col - 1}, {row - 1, col}};
        for (auto [y, x] : neighbors) {
            if (y < 1 || y > n || x < 1 || x > m || is_wall[y][x] || distances[y][x]) continue;
            distances[y][x] = distances[row][col] + 1;
            queue[tail++] = {y, x};
        }
    }
    printf("%d\n", distances[target_row][target_col] ? distances[target_row][target_col] - 1 : 99999999);
}
