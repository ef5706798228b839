// Much of this program's time goes to the stubs of a lazy JIT.
// REQUIRES: x86_64
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %clang -O2 -S -emit-llvm %s -o lazy.ll
// RUN: %clang -O2 -fPIC -shared %inputs/hold-stub.c -o hold.so

// An inherited filter has no effect, and '--' can be left out.
// RUN: env JITSIGHT_FILTER=main jitsight record -o linked --top=0 -F999 \
// RUN:   lli -O0 -jit-kind=orc-lazy -jit-linker=jitlink -dlopen=./hold.so \
// RUN:   lazy.ll 2>&1 | FileCheck %s --check-prefix=NAMED
// NAMED-DAG: {{% +}}- [jit] next@stub{{$}}
// NAMED-DAG: {{% +[0-9]+}} [jit] next{{$}}
// RUN: jitsight size linked | FileCheck %s --check-prefix=SIZE \
// RUN:   --implicit-check-not=@stub
// SIZE: next

// RUN: jitsight record --top 0 -- \
// RUN:   lli -O0 -jit-kind=orc-lazy -jit-linker=rtdyld -dlopen=./hold.so \
// RUN:   lazy.ll 2>&1 | FileCheck %s --check-prefix=NAMED

#include "../Inputs/milliseconds.h"

void hold(const void *Stub);

volatile int Value;

__attribute__((noinline)) void next(void) {
  FOR_MILLISECONDS(50)
    for (int I = 0; I < 100000; ++I)
      Value = I;
}

int main(void) {
  hold(next);
  next();
  return 0;
}
