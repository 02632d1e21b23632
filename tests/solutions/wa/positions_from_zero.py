# Takes the ends to count from 0.
import sys

n, m, *numbers = map(int, sys.stdin.read().split())
sr, sc, tr, tc = numbers[n * m:]
wall = [numbers[r * m:r * m + m] for r in range(n)]
queue, seen, answer = [(sr, sc, 0)], {(sr, sc)}, 99999999
for r, c, steps in queue:
    if (r, c) == (tr, tc):
        answer = steps
        break
    for y, x in (r, c + 1), (r + 1, c), (r, c - 1), (r - 1, c):
        if 0 <= y < n and 0 <= x < m and not wall[y][x] and (y, x) not in seen:
            seen.add((y, x))
            queue.append((y, x, steps + 1))
print(answer)
