// With -DNAME=f, a library whose f() works. Otherwise a program that opens and
// closes two of them in turn, at the same address.
#include "work.h"

#include <dlfcn.h>

#ifdef NAME
void NAME(long Microseconds) { work(Microseconds); }
#else
static void visit(const char *Path, const char *Name, long Microseconds) {
  void *Library = dlopen(Path, RTLD_NOW);
  ((void (*)(long))dlsym(Library, Name))(Microseconds);
  dlclose(Library);
}

int main(void) {
  for (int I = 0; I < 10; ++I) {
    visit("./first.so", "first", 60000);
    visit("./second.so", "second", 20000);
  }
  return 0;
}
#endif
