// Does not compile.
console.log(7;
