# Keeps only the 40 cells of each layer that are nearest to the target.
import sys

n, m, *rest = map(int, sys.stdin.read().split())
sr, sc, tr, tc = rest[n * m:]
free = {(i // m + 1, i % m + 1) for i in range(n * m) if rest[i] == 0} - {(sr, sc)}
layer, steps = [(sr, sc)], 0
while layer and (tr, tc) not in layer:
    beside = {(r + y, c + x) for r, c in layer for y, x in [(0, 1), (1, 0), (0, -1), (-1, 0)]} & free
    free -= beside
    layer = sorted(beside, key=lambda cell: (abs(cell[0] - tr) + abs(cell[1] - tc), cell))[:40]
    steps += 1
print(steps if layer else 99999999)
