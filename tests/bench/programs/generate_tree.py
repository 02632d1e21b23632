"""Prints a random weighted tree of 200,000 vertices with CYaRon."""

from cyaron import Graph

print(200_000)
print(Graph.tree(200_000, weight_limit=10**9))
