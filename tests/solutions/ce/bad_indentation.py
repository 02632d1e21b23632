# Does not compile.
if True:
print(7)
