"""Prints a random 5x5 maze for the seed argv[1]."""

import random
import sys

random.seed(int(sys.argv[1]))
print(5, 5)
for row in range(5):
    print(*(int((row, col) not in ((0, 0), (4, 4)) and random.random() < 0.2) for col in range(5)))
print(1, 1, 5, 5)
