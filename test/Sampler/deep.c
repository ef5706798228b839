// The timer copies stacks that are too deep for one of perf's samples.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %clang -O1 -fno-omit-frame-pointer %s -o framed
// RUN: %clang -O1 -fomit-frame-pointer %s -o bare

// These programs run no JIT, for which the status is 1.
// DEFINE: %{record} = not jitsight record --sampler timer
// DEFINE: %{folded} = jitsight report --folded
// DEFINE: %{frames} = %python %S/Inputs/depths.py | FileCheck %s --match-full-lines --implicit-check-not={{.}} --check-prefix

// RUN: %{record} -- ./bare thread 200 large
// RUN: %{folded} | %{frames}=THREAD
// RUN: %{folded} jitsight-recording/perf.data | %{frames}=THREAD
// RUN: not %without-perf --refuse=process_vm_readv jitsight record -- ./bare thread 200 large
// RUN: %{folded} | %{frames}=THREAD
// THREAD: _start: 200

// RUN: %{record} -- ./framed fiber 200 large
// RUN: %{folded} | %{frames}=FIBER
// FIBER: {{__start_?context|\[unknown\]}}: 200

// The fiber stays whole when it goes on to call code without frame pointers.
// RUN: %clang -O1 -fomit-frame-pointer -c %S/Inputs/frameless.c
// RUN: %clang -O1 -fno-omit-frame-pointer %s frameless.o -o mixed
// RUN: %{record} -- ./mixed fiber 200 large
// RUN: %{folded} | grep ';frameless;work '
// RUN: %{folded} | %{frames}=FIBER

// It copies no more than 64 KiB where it cannot tell that the stack goes on, or
// can tell that the stack would still be cut.
// RUN: %{record} -- ./bare fiber 200 large 2>&1 | FileCheck %s --check-prefix=LIMIT
// RUN: %{folded} | %{frames}=CUT
// RUN: %{record} -- ./bare thread 300 large 2>&1 | FileCheck %s --check-prefix=LIMIT
// RUN: %{folded} | %{frames}=CUT
// CUT: [cut: stack copy too small]: 6{{[0-9]}}
// LIMIT: because they are deeper than the timer's copy, which ends after 65536 to 262144 bytes

// RUN: %{record} -- ./framed fiber 300 large
// RUN: %{folded} | %{frames}=FULL
// FULL: [cut: stack copy too small]: 25{{[0-9]}}

// While the command does not read, deep copies leave room for other samples.
// RUN: %{record} -F 100 -- ./bare unread 200 large 2> table.txt
// RUN: not grep 'held up' table.txt
// RUN: %python %S/Inputs/near.py 400 10 --focus work

// A size that was asked for is kept to.
// RUN: %{record} --call-graph dwarf,65528 -- ./bare thread 200 large 2>&1 | FileCheck %s --check-prefix=ASKED
// RUN: %{folded} | %{frames}=CUT
// ASKED: because they are deeper than the 65528 bytes that were copied. Without --call-graph, the timer can copy more

// A chain that is too long for perf.data is marked as cut there.
// RUN: %{record} -- ./bare thread 9000 small
// RUN: %{folded} | %{frames}=MANY
// RUN: %{folded} jitsight-recording/perf.data | %{frames}=CHAIN
// MANY: _start: 9000
// CHAIN: [cut: too long for perf.data]: 7999

#include "Inputs/work.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>
#include <unistd.h>

__attribute__((weak)) void frameless(void) {}

static int Depth, Microseconds = 100000;
static volatile int Sum;

__attribute__((noinline)) static void small(void) {
  --Depth ? small() : work(Microseconds);
  ++Sum;
}

__attribute__((noinline)) static void large(void) {
  volatile char Frame[1000];
  Frame[Sum] = 0;
  --Depth ? large() : (work(Microseconds), frameless());
  Sum += Frame[0];
}

// Takes the kind of stack, the number of frames, and their size.
int main(int Argc, char **Argv) {
  Depth = atoi(Argv[Argc - 2]);
  void (*Descend)(void) = strcmp(Argv[Argc - 1], "large") == 0 ? large : small;
  if (strcmp(Argv[1], "thread") == 0) {
    Descend();
    return 0;
  }
  if (strcmp(Argv[1], "unread") == 0) {
    Microseconds = 400000;
    kill(getppid(), SIGSTOP);
    Descend();
    return kill(getppid(), SIGCONT);
  }
  static char Stacks[2][1 << 19];
  static ucontext_t Home, Fiber;
  getcontext(&Fiber);
  Fiber.uc_stack = (stack_t){.ss_sp = Stacks[0], .ss_size = sizeof(Stacks[0])};
  Fiber.uc_link = &Home;
  makecontext(&Fiber, Descend, 0);
  return swapcontext(&Home, &Fiber);
}
