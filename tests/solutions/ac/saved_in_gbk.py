# -*- coding: gbk -*-
# Saved in GBK, and ends with exit(). 解救小哈
n, m = map(int, input().split())
空地 = {(r + 1, c + 1) for r in range(n) for c, cell in enumerate(input().split()) if cell == "0"}
a, b, p, q = map(int, input().split())
front, steps = {(a, b)}, 0
while front:
    if (p, q) in front:
        print(steps)
        exit()
    空地 -= front
    front = {cell for r, c in front for cell in [(r, c + 1), (r + 1, c), (r, c - 1), (r - 1, c)]} & 空地
    steps += 1
print(99999999)
