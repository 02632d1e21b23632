// The compiler eats memory reading this.
#include "/dev/zero"
