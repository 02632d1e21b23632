# Prints for ever.
while True:
    print(7)
