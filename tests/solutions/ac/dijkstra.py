# Dijkstra's algorithm over the set of free cells.
import heapq
import sys

n, m, *numbers = map(int, sys.stdin.read().split())
sr, sc, tr, tc = (position - 1 for position in numbers[n * m:])
free = {divmod(index, m) for index in range(n * m) if numbers[index] == 0}
heap, best = [(0, sr, sc)], {}
while heap:
    steps, r, c = heapq.heappop(heap)
    if (r, c) not in best:
        best[r, c] = steps
        for cell in free & {(r, c + 1), (r + 1, c), (r, c - 1), (r - 1, c)}:
            heapq.heappush(heap, (steps + 1, *cell))
print(best.get((tr, tc), 99999999))
