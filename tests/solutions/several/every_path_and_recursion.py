# Tries every simple path, and meets Python's limit of 1,000 calls.
import sys

n, m, *rest = map(int, sys.stdin.read().split())
free = {(i // m + 1, i % m + 1) for i in range(n * m) if rest[i] == 0}
start, target = tuple(rest[-4:-2]), tuple(rest[-2:])


def search(cell):
    if cell == target:
        return 0
    r, c = cell
    free.remove(cell)
    steps = [search(to) for to in [(r, c + 1), (r + 1, c), (r, c - 1), (r - 1, c)] if to in free]
    free.add(cell)
    return min(steps, default=99999998) + 1


print(search(start))
