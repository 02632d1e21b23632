"""Solves the maze by breadth-first search."""

import sys


def main() -> None:
    n, m, *cells, start_row, start_col, target_row, target_col = map(int, sys.stdin.read().split())
    distances = {(start_row, start_col): 0}
    queue = [(start_row, start_col)]
    for row, col in queue:
        for y, x in (row, col + 1), (row + 1, col), (row, col - 1), (row - 1, col):
            if 0 < y <= n and 0 < x <= m and not cells[(y - 1) * m + x - 1] and (y, x) not in distances:
                distances[y, x] = distances[row, col] + 1
                queue.append((y, x))
    print(distances.get((target_row, target_col), 99999999))


main()
