"""Writes 1,000 random 50x50 inputs with CYaRon to the directory argv[1]."""

import sys
from random import random

from cyaron import IO


def main(output_directory: str) -> None:
    for index in range(1000):
        with IO(f"{output_directory}/{index}.in", disable_output=True) as case:
            case.input_writeln(50, 50)
            for _ in range(50):
                case.input_writeln([int(random() < 0.3) for _ in range(50)])
            case.input_writeln(1, 1, 50, 50)


main(sys.argv[1])
