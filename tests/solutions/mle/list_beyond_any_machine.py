# An allocation that the system refuses outright.
steps = [1] * 2**46
