// The crash of docs/engine.md: the second entry has no amount.
struct Entry {
  const long *Amount;
};

static long amountOf(const struct Entry *E) { return *E->Amount; }

__attribute__((noinline)) long balance(const struct Entry *Entries, int Count) {
  long Sum = 0;
  for (int I = 0; I < Count; ++I)
    Sum += amountOf(&Entries[I]);
  return Sum;
}

int main(void) {
  static const long Rent = 800;
  struct Entry Entries[2] = {{&Rent}};
  return balance(Entries, 2) != Rent;
}
