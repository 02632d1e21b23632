# Recurses once a step, and meets Python's limit of 1,000 calls.
import sys

n, m, *numbers = map(int, sys.stdin.read().split())
sr, sc, tr, tc = (position - 1 for position in numbers[n * m:])
free = {divmod(index, m) for index in range(n * m) if numbers[index] == 0}
best = {}


def search(r, c, steps):
    if (r, c) in free and steps < best.get((r, c), 99999999):
        best[r, c] = steps
        for y, x in (r, c + 1), (r + 1, c), (r, c - 1), (r - 1, c):
            search(y, x, steps + 1)


search(sr, sc, 0)
print(best.get((tr, tc), 99999999))
