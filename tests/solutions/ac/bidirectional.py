# Grows a frontier from each end in turn, until they share a cell.
import sys

n, m, *numbers = map(int, sys.stdin.read().split())
sr, sc, tr, tc = (position - 1 for position in numbers[n * m:])
free = {divmod(index, m) for index in range(n * m) if numbers[index] == 0}
near, far, steps = {(sr, sc)}, {(tr, tc)}, 0
while near and not near & far:
    free -= near
    near = free & {(r + y, c + x) for r, c in near for y, x in [(0, 1), (1, 0), (0, -1), (-1, 0)]}
    near, far, steps = (far, near, steps + 1) if near else (near, far, 99999999)
print(steps)
