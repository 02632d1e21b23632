// Prints for ever.
for (;;) console.log(7);
