# Looks at a cell before it checks that the cell exists.
import sys

n, m, *numbers = map(int, sys.stdin.read().split())
sr, sc, tr, tc = (position - 1 for position in numbers[n * m:])
wall = [numbers[r * m:r * m + m] for r in range(n)]
queue, seen, answer = [(sr, sc, 0)], {(sr, sc)}, 99999999
for r, c, steps in queue:
    if (r, c) == (tr, tc):
        answer = steps
        break
    for y, x in (r, c + 1), (r + 1, c), (r, c - 1), (r - 1, c):
        if not wall[y][x] and 0 <= y < n and 0 <= x < m and (y, x) not in seen:
            seen.add((y, x))
            queue.append((y, x, steps + 1))
print(answer)
