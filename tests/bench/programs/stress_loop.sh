#!/bin/sh
# A typical hand-written stress test. Usage: stress_loop.sh PYTHON
for seed in $(seq 1000); do
    "$1" generate_small_maze.py "$seed" > input.txt
    "$1" bfs.py < input.txt > expected.txt
    ./static < input.txt > actual.txt
    diff -w expected.txt actual.txt || exit 1
done
echo all outputs match
