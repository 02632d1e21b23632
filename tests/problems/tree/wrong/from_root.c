// Takes vertex 1 for one end of the path.
#include <stdio.h>

enum { MOST = 200001 };
// A leaf has one edge left, so the xor of its neighbours and of its weights tells which.
static int degree[MOST], neighbour[MOST], weight[MOST], depth[MOST];

int main(void) {
    int n, u, v, w;
    if (scanf("%d", &n) != 1) return 1;
    while (scanf("%d %d %d", &u, &v, &w) == 3) {
        degree[u]++, neighbour[u] ^= v, weight[u] ^= w;
        degree[v]++, neighbour[v] ^= u, weight[v] ^= w;
    }
    for (int start = 2; start <= n; start++) {
        for (u = start; u != 1 && degree[u] == 1; u = v) {
            v = neighbour[u];
            int down = depth[u] + weight[u];
            if (down > depth[v]) depth[v] = down;
            degree[u]--, degree[v]--, neighbour[v] ^= u, weight[v] ^= weight[u];
        }
    }
    printf("%d\n", depth[1]);
}
