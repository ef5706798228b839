// RUN: rm -rf %t && mkdir %t && cd %t && cp %s rows.c
// RUN: %clang -O1 -shared -fPIC %inputs/take-samples.c -o sampler.so
// RUN: %clang -O2 -g -fno-unroll-loops -S -emit-llvm rows.c
// RUN: env LD_PRELOAD=%t/sampler.so JITSIGHT_DIR=%t \
// RUN:   lli -load %plugin -jit-linker=jitlink -jitsight=jitdump,image rows.ll

// The hottest function is the default.
// RUN: jitsight annotate perf.data | FileCheck %s
// CHECK:      sum_rows: {{[0-9]+}} bytes at 0x{{[0-9a-f]+}}, 9 samples, 9.0 ms, 100.0% of the profile
// CHECK:      Share ms Samples Offset
// CHECK:      ... {{[0-9]+}} cold instructions
// CHECK:      ; rows.c:{{[0-9]+}} Sum += bucket(Sum, Row);
// CHECK:      ; rows.c:{{[0-9]+}}, inlined bucket {{.*}} return remainder_of
// CHECK:      | ; rows.c:{{[0-9]+}}, inlined remainder_of {{.*}} return A % B
// CHECK:      0x{{[0-9a-f]+}} {{[|>]}} {{u?div}}
// CHECK:      Hottest lines:
// CHECK-NEXT: 100.0% 9.0 9 rows.c:
// CHECK:      Source: {{.*}}rows.c

// RUN: jitsight annotate perf.data SUM_ --all | FileCheck %s --check-prefix=ALL \
// RUN:   --implicit-check-not='cold instructions'
// ALL: sum_rows:
// ALL: 0x{{[0-9a-f]+}} > {{[a-z]}}

// A call has the time of its callee, and a stub has the name of its target.
// RUN: jitsight annotate perf.data main --all \
// RUN:   | FileCheck %s --check-prefix=CALLS
// CALLS-DAG: {{callq|bl}} {{.*}} <sum_rows> [9.0 ms, 100.0% of the profile in sum_rows]
// CALLS-DAG: {{callq|bl}} {{.*}} <{{_*getpid(@plt)?}}>

#include <unistd.h>

volatile unsigned Cell;

static unsigned remainder_of(unsigned A, unsigned B) { return A % B; }
static unsigned bucket(unsigned A, unsigned B) { return remainder_of(~A, B); }

#define TEN(X) X X X X X X X X X X

__attribute__((noinline)) unsigned sum_rows(unsigned Rows) {
  TEN(Cell = Rows;)
  unsigned Sum = 0;
  for (unsigned Row = 1; Row < Rows; ++Row) {
    __builtin_debugtrap();
    Sum += bucket(Sum, Row);
  }
  return Sum;
}

int main(void) {
  Cell = getpid();
  Cell = 10;
  Cell = sum_rows(Cell);
  return 0;
}
