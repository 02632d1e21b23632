// A failed assertion is a crash, not a lack of memory.
#include <assert.h>
int main(void) { assert(0); }
