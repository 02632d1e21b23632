# A list of 800 MB.
steps = [1] * 100_000_000
