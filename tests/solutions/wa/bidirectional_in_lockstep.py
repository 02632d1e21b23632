# Grows both frontiers before it compares them, so they can pass each other.
import sys

n, m, *numbers = map(int, sys.stdin.read().split())
sr, sc, tr, tc = (position - 1 for position in numbers[n * m:])
free = {divmod(index, m) for index in range(n * m) if numbers[index] == 0}


def grown(cells):
    ways = [(0, 1), (1, 0), (0, -1), (-1, 0)]
    return cells | free & {(r + y, c + x) for r, c in cells for y, x in ways}


near, far, steps = {(sr, sc)}, {(tr, tc)}, 0
while not near & far and steps < n * m:
    near, far, steps = grown(near), grown(far), steps + 2
print(steps if near & far else 99999999)
