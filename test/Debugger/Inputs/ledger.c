#include <stdlib.h>

struct Entry { int *Amount; };
long Checked = 41;

static inline long amountOf(const struct Entry *E) { return *E->Amount; }

__attribute__((noinline)) long balance(const struct Entry *All, int Count) {
  long Sum = 0;
  for (int I = 0; I < Count; ++I)
    Sum += amountOf(&All[I]);
  return Sum;
}

__attribute__((noinline)) static long audit(int Count) {
  struct Entry *All = calloc(Count, sizeof(*All));
  long Sum = balance(All, Count);
  free(All);
  return Sum + Checked++;
}

volatile int Entries = 1;

int main(void) { return audit(Entries) != 41; }
