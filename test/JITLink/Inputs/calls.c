// Has a local function, one that nothing needs, a call through a stub, and one
// through the GOT that the linker can make direct.

#include <stdio.h>

__attribute__((noinline)) static int twice(int X) { return X + X; }
__attribute__((noinline)) int quadruple(int X) { return twice(twice(X)); }
int spare(int X) { return X * 7; }

volatile int Input = 3;
int (*volatile Chosen)(int);

int main(void) {
  Chosen = quadruple;
  printf("result %d\n", Chosen(Input));
  return 0;
}
