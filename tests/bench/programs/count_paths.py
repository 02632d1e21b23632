"""Counts the paths across an open 12x12 grid with graphillion, edges in row order."""

from graphillion import GraphSet, Universe


def count_paths(side_length: int) -> int:
    edges: list[tuple[int, int]] = []
    for cell in range(side_length * side_length):
        if cell % side_length < side_length - 1:
            edges.append((cell, cell + 1))
        if cell // side_length < side_length - 1:
            edges.append((cell, cell + side_length))
    Universe.set_universe(edges, traversal="as-is")
    return int(GraphSet.paths(0, side_length * side_length - 1).len())


print(count_paths(12))
