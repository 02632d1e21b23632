// Uses no CPU time at all.
#include <unistd.h>
int main(void) { sleep(60); }
