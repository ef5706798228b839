// Code that the program makes for itself has no record, and must not take the
// name of a file that lay at its address before.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %clang -O1 -S -emit-llvm %s -o own.ll
// RUN: jitsight record --top 0 -- lli -jit-kind=mcjit own.ll 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not='.map)' \
// RUN:     --implicit-check-not='.cache)' --implicit-check-not='.ll)'
// CHECK: {{% +}}- [jit] [unnamed JIT code]{{$}}

#include "../Inputs/milliseconds.h"

#include <string.h>
#include <sys/mman.h>

// Refers to nothing outside itself, so a copy of it runs too.
static void spin(volatile int *Count) {
  while (--*Count) {
  }
}

int main(void) {
  enum { Size = 64 };
  char *Code = mmap(NULL, Size, PROT_READ | PROT_WRITE | PROT_EXEC,
                    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  memcpy(Code, (const void *)spin, Size);
  __builtin___clear_cache(Code, Code + Size);
  FOR_MILLISECONDS(100) {
    int Count = 100000;
    ((void (*)(volatile int *))Code)(&Count);
  }
  return 0;
}
