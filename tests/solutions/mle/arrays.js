// Arrays of 800 MB in all.
const all = Array.from({ length: 100 }, () => new Array(1000000).fill(0.5));
console.log(all.length);
