// Frames of several shapes, and lines in several files and far apart.

#include "sample.h"

unsigned use(void *);
void release(unsigned *);
__attribute__((cold)) void complain(unsigned);

__attribute__((noinline)) static unsigned frameless(unsigned X) {
  return mix(X) / 7;
}

unsigned large_frame(unsigned Count) {
  char Buffer[70000];
  unsigned Sum = 0;
  for (unsigned I = 0; I < Count; ++I)
    Sum += frameless(use(Buffer)) ^ mix(Sum);
  return Sum;
}

unsigned variable_frame(unsigned Size) {
  if (!Size)
    return 0;
  char Buffer[Size];
#line 70000 "generated/query.sql"
  return use(Buffer) + 1;
#line 28 "/absolute/sample.c"
}

unsigned with_cleanup(unsigned X) {
  __attribute__((cleanup(release))) unsigned Held = X;
  if (use(&Held) > 9)
    complain(Held);
  return mix(Held);
}
