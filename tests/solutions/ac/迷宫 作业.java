// Saved in GBK, with a package and a public class that is not Main. 盾照弌込
package school.及膨嫗;

import java.util.*;

public class Rescue {
    public static void main(String[] args) {
        Scanner in = new Scanner(System.in);
        int n = in.nextInt(), m = in.nextInt();
        int[][] 化方 = new int[n + 2][m + 2];
        for (int i = 1; i <= n; i++)
            for (int j = 1; j <= m; j++) 化方[i][j] = in.nextInt() == 0 ? 99999999 : -1;
        int a = in.nextInt(), b = in.nextInt(), p = in.nextInt(), q = in.nextInt();
        Deque<int[]> queue = new ArrayDeque<>(List.of(new int[] {a, b}));
        化方[a][b] = 0;
        while (!queue.isEmpty()) {
            int[] at = queue.poll();
            for (int[] d : new int[][] {{0, 1}, {1, 0}, {0, -1}, {-1, 0}}) {
                int y = at[0] + d[0], x = at[1] + d[1];
                if (化方[y][x] == 99999999) {
                    化方[y][x] = 化方[at[0]][at[1]] + 1;
                    queue.add(new int[] {y, x});
                }
            }
        }
        System.out.println(化方[p][q]);
    }
}
