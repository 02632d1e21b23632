# An uncaught exception.
print([][1])
