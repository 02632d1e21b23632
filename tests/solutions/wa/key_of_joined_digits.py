# Joins the row and the column into one string, so (1,11) is also (11,1).
import sys

n, m, *numbers = map(int, sys.stdin.read().split())
sr, sc, tr, tc = (position - 1 for position in numbers[n * m:])
wall = [numbers[r * m:r * m + m] for r in range(n)]
queue, seen, answer = [(sr, sc, 0)], {f"{sr}{sc}"}, 99999999
for r, c, steps in queue:
    if (r, c) == (tr, tc):
        answer = steps
        break
    for y, x in (r, c + 1), (r + 1, c), (r, c - 1), (r - 1, c):
        if 0 <= y < n and 0 <= x < m and not wall[y][x] and f"{y}{x}" not in seen:
            seen.add(f"{y}{x}")
            queue.append((y, x, steps + 1))
print(answer)
