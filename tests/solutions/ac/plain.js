// Breadth-first search in JavaScript, reading /dev/stdin as most solutions do.
const [n, m, ...rest] = require("fs").readFileSync("/dev/stdin", "utf8").trim().split(/\s+/).map(Number);
const [a, b, p, q] = rest.slice(n * m).map((x) => x - 1);
const steps = new Map([[a * m + b, 0]]);
for (const [at, count] of steps) {
  const [r, c] = [Math.floor(at / m), at % m];
  for (const [y, x] of [[r, c + 1], [r + 1, c], [r, c - 1], [r - 1, c]]) {
    const next = y * m + x;
    if (y >= 0 && y < n && x >= 0 && x < m && !rest[next] && !steps.has(next)) steps.set(next, count + 1);
  }
}
console.log(steps.get(p * m + q) ?? 99999999);
