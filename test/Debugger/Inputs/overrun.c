#include <stdlib.h>
#include <string.h>

__attribute__((noinline)) int blank(char *Row, int Size) {
  memset(Row, ' ', Size + 1);
  return Row[0];
}

volatile int Width = 24;

int main(void) { return blank(malloc(Width), Width) != ' '; }
