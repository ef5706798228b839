// What only the kernel can show: where it ends a copy, and what it skips.
// REQUIRES: sampling
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %clang -O1 -fno-optimize-sibling-calls -fno-omit-frame-pointer \
// RUN:   -momit-leaf-frame-pointer -c -emit-llvm %s -o p.bc

// RUN: jitsight record --call-graph 'DWARF, 65528' -- lli p.bc deep 2>&1 \
// RUN:   | FileCheck %s --check-prefix=DEEP
// DEEP: warning: {{.*}} deeper than the 65528 bytes that were copied, which is the limit{{$}}

// A larger copy would not help here.
// RUN: jitsight record -- lli p.bc hollow 2>&1 | FileCheck %s --check-prefix=HOLLOW
// HOLLOW: warning: {{.*}} a page that the program has not touched, and the frame of 'hollow' has one

// The kernel follows frame pointers blindly, and here skips work().
// RUN: jitsight record --call-graph fp -- lli p.bc plain
// RUN: jitsight report --folded | FileCheck %s --check-prefix=SKIP
// SKIP: main_[j];descend_[j];[skipped caller];spin_[j]
// RUN: rm jitsight-recording/perf.data

#include "../Inputs/milliseconds.h"

#include <string.h>

#define NOINLINE __attribute__((noinline))

volatile int Value;

NOINLINE void spin(void) {
  for (int I = 0; I < 500000; ++I)
    Value = I;
}

NOINLINE void work(void) {
  FOR_MILLISECONDS(100) { spin(); }
}

NOINLINE void descend(int Depth) {
  Depth ? descend(Depth - 1) : work();
  Value = 0;
}

NOINLINE void hollow(void) {
  volatile char Frame[2000000];
  Frame[Value] = 0;
  work();
}

int main(int Argc, char **Argv) {
  if (strcmp(Argv[Argc - 1], "hollow") == 0)
    hollow();
  else
    descend(strcmp(Argv[Argc - 1], "deep") == 0 ? 5000 : 0);
  return 0;
}
