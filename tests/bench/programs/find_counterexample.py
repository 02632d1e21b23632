"""Uses Hypothesis to find and shrink an array on which the outputs of ./wrong and ./correct differ."""

import subprocess

from hypothesis import find, settings
from hypothesis import strategies as st


def outputs_differ(numbers: list[int]) -> bool:
    text = f"{len(numbers)}\n{' '.join(map(str, numbers))}\n".encode()
    actual, expected = (subprocess.check_output(name, input=text) for name in ("./wrong", "./correct"))
    return actual != expected


arrays = st.lists(st.integers(-(10**9), 10**9), min_size=1, max_size=200_000)
print("counterexample", find(arrays, outputs_differ, settings=settings(database=None, max_examples=5000)))
