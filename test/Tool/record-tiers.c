// A host that links the library, and has one function in two tiers.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %clang -O1 %s -I%source/include -I"$(llvm-config --includedir)" \
// RUN:   -L%build/lib -ljitsight -Wl,-rpath,%build/lib -o host

// RUN: jitsight record -- ./host
// RUN: jitsight report --top 0 | FileCheck %s
// CHECK-DAG: {{% +}}64 baseline {{ *}}spin: fast [query 1]{{$}}
// CHECK-DAG: {{% +}}96 tier 2 {{ *}}spin: fast [query 1]{{$}}

// A host that is killed has described its code all the same.
// RUN: not --crash jitsight record -- ./host kill
// RUN: jitsight report --by tier | FileCheck %s --check-prefix=KILLED
// KILLED: {{% +}}64 baseline{{$}}

// Another program in the host's place gives neither names nor unwind rules.
// RUN: jitsight record -- sh -c './host; cp /bin/sh new; mv new host' 2>&1 \
// RUN:   | FileCheck %s --check-prefix=CHANGED
// CHANGED: warning: {{.*}} they reach 'host', which is gone or has changed

#include "../Inputs/milliseconds.h"
#include "jitsight-c/JITSight.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

// Refers to nothing outside itself, so a copy of it runs too.
__attribute__((no_sanitize_address)) static void spin(volatile int *Count) {
  while (--*Count) {
  }
}

static void run(const char *Tier, size_t Size) {
  char *Code = mmap(NULL, Size, PROT_READ | PROT_WRITE | PROT_EXEC,
                    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  memcpy(Code, (const void *)spin, Size);
  __builtin___clear_cache(Code, Code + Size);
  jitsight_code Info = {.Start = Code,
                        .Size = Size,
                        .Name = "spin: fast",
                        .Tier = Tier,
                        .Label = "query 1"};
  if (jitsight_add_code(&Info))
    abort();
  FOR_MILLISECONDS(100) {
    int Count = 1000000;
    ((void (*)(volatile int *))Code)(&Count);
  }
}

int main(int Argc, char **Argv) {
  run("baseline", 64);
  run("tier 2", 96);
  if (Argc > 1 && strcmp(Argv[1], "kill") == 0)
    raise(SIGKILL);
  return 0;
}
