import java.util.ArrayDeque;
import java.util.Scanner;

/** Solves the maze by breadth-first search. */
public class Bfs {
    public static void main(String[] args) {
        Scanner scanner = new Scanner(System.in);
        int n = scanner.nextInt(), m = scanner.nextInt(), width = m + 2;
        boolean[] isUnvisited = new boolean[(n + 2) * width];
        for (int row = 1; row <= n; row++) {
            for (int col = 1; col <= m; col++) isUnvisited[row * width + col] = scanner.nextInt() == 0;
        }
        int start = scanner.nextInt() * width + scanner.nextInt();
        int target = scanner.nextInt() * width + scanner.nextInt();
        int[] distances = new int[isUnvisited.length];
        ArrayDeque<Integer> queue = new ArrayDeque<>();
        queue.add(start);
        isUnvisited[start] = false;
        while (!queue.isEmpty()) {
            int cell = queue.poll();
            for (int neighbor : new int[] {cell + 1, cell + width, cell - 1, cell - width}) {
                if (isUnvisited[neighbor]) {
                    isUnvisited[neighbor] = false;
                    distances[neighbor] = distances[cell] + 1;
                    queue.add(neighbor);
                }
            }
        }
        System.out.println(distances[target] == 0 && start != target ? 99999999 : distances[target]);
    }
}
