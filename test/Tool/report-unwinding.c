// Stacks are right, or say why they are cut.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %clang -O1 -shared -fPIC %inputs/take-samples.c -o sampler.so

// DEFINE: %{compile} = %clang -O1 -fno-optimize-sibling-calls -c -emit-llvm %s -o p.bc
// DEFINE: %{bare} = -fno-asynchronous-unwind-tables -fno-unwind-tables
// DEFINE: %{lli} = env LD_PRELOAD=%t/sampler.so JITSIGHT_DIR=%t lli -load %plugin
// DEFINE: %{check} = jitsight report perf.data --folded 2>&1 \
// DEFINE:   | FileCheck %s --match-full-lines --implicit-check-not={{.}} --check-prefix

// With no unwind tables, the frame pointer leads on.
// RUN: %{compile} %{bare} -fno-omit-frame-pointer -mno-omit-leaf-frame-pointer
// RUN: %{lli} p.bc plain && %{check}=PLAIN
// PLAIN: _start;{{.*}};main_[j];plain_[j];work_[j];leaf_[j] 1000000

// A leaf that sets up no frame does not hide its caller.
// RUN: %{compile} %{bare} -fno-omit-frame-pointer -momit-leaf-frame-pointer
// RUN: %{lli} p.bc plain && %{check}=PLAIN

// On x86-64 the machine code alone is enough.
// RUN: %if x86_64 %{ %{compile} %{bare} -fomit-frame-pointer %}
// RUN: %{lli} -jit-kind=mcjit p.bc plain && %{check}=PLAIN

// The return address of a call that ends a function lies outside of it.
// RUN: %{compile} -fomit-frame-pointer
// RUN: %{lli} p.bc last && %{check}=LAST
// LAST: _start;{{.*}};main_[j];last_[j];leave_[j];work_[j];leaf_[j] 1000000

// RUN: %{lli} p.bc signal && %{check}=SIGNAL
// SIGNAL: _start;{{.*}};main_[j];{{.*}}raise{{.*}};handle_[j];work_[j];leaf_[j] 1000000

// RUN: %{lli} p.bc other-stack && %{check}=OTHER
// OTHER: [cut: on another stack];{{.*}};handle_[j];work_[j];leaf_[j] 1000000
// OTHER: jitsight: warning: 100.0% of the stacks are cut, because a signal handler ran on a stack of its own, and a sample has a copy of only one stack

// RUN: %{lli} p.bc fiber && %{check}=FIBER
// FIBER: {{__start_?context|\[unknown\]}};plain_[j];work_[j];leaf_[j] 1000000

// RUN: %{lli} p.bc 1500 && jitsight report perf.data --folded \
// RUN:   | grep ^_start | grep -o descend_ | test $(wc -l) = 1501

// RUN: env SAMPLE_BYTES=32768 %{lli} p.bc big && %{check}=CUT
// CUT: [cut: stack copy too small];big_[j];work_[j];leaf_[j] 1000000
// CUT: jitsight: warning: 100.0% of the stacks are cut, because they are deeper than the 32768 bytes that were copied. Record with --call-graph dwarf,65528

// RUN: %{lli} p.bc big && %{check}=BIG
// BIG: _start;{{.*}};main_[j];big_[j];work_[j];leaf_[j] 1000000

// The largest copy is a little short, and frame pointers end sooner still.
// RUN: %{lli} p.bc 5000 && %{check}=LIMIT
// LIMIT: [cut: stack copy too small];descend_[j];{{.*}};work_[j];leaf_[j] 1000000
// LIMIT: jitsight: warning: 100.0% of the stacks are cut, because they are deeper than the 65528 bytes that were copied, which is the limit

// Every stack in the compiler, the linkers and JITSight is whole, too.
// DEFINE: %{whole} = jitsight report perf.data --folded > stacks 2> errors \
// DEFINE:   && count 0 < errors && not grep -v '^_start;' stacks \
// DEFINE:   && grep -q 'SelectionDAGISel' stacks
// RUN: env SAMPLE_MALLOC=97 %{lli} -jit-linker=jitlink p.bc plain && %{whole}
// RUN: env SAMPLE_MALLOC=97 %{lli} -jit-kind=mcjit p.bc plain && %{whole}
// RUN: env SAMPLE_MALLOC=97 %{lli} -jit-linker=jitlink -jitsight=image p.bc plain && %{whole}
// RUN: env SAMPLE_MALLOC=97 %{lli} -jit-kind=orc-lazy p.bc plain && %{whole}
// RUN: grep -q '@stub_.j.;.*SelectionDAGISel' stacks
// RUN: rm perf.data

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

#define NOINLINE __attribute__((noinline))

volatile int Value;
static char OtherStack[1 << 17];

#ifdef __x86_64__
// The trap's long form, since the short one passes for the end of a function.
NOINLINE void leaf(void) { __asm__ volatile(".byte 0xcd, 3"); }
#else
NOINLINE void leaf(void) { __builtin_debugtrap(); }
#endif

NOINLINE void work(void) { leaf(); }

NOINLINE void plain(void) { work(); }

NOINLINE _Noreturn void leave(void) {
  work();
  exit(0);
}

NOINLINE void last(void) { leave(); }

NOINLINE void handle(int Signal) { work(); }

NOINLINE void descend(int Depth) {
  Depth ? descend(Depth - 1) : work();
  Value = 0;
}

NOINLINE void big(void) {
  volatile char Frame[40000];
  for (int I = 0; I < 40000; ++I)
    Frame[I] = 0;
  work();
}

int main(int Argc, char **Argv) {
  const char *What = Argv[Argc - 1];
  stack_t Stack = {.ss_sp = OtherStack, .ss_size = sizeof(OtherStack)};
  if (strcmp(What, "plain") == 0)
    plain();
  if (strcmp(What, "last") == 0)
    last();
  if (atoi(What))
    descend(atoi(What));
  if (strcmp(What, "big") == 0)
    big();
  int Flags = strcmp(What, "other-stack") == 0 ? SA_ONSTACK : 0;
  if (Flags || strcmp(What, "signal") == 0) {
    sigaltstack(&Stack, NULL);
    sigaction(SIGUSR1,
              &(struct sigaction){.sa_handler = handle, .sa_flags = Flags}, NULL);
    raise(SIGUSR1);
  }
  if (strcmp(What, "fiber") == 0) {
    static ucontext_t Home, Fiber;
    getcontext(&Fiber);
    Fiber.uc_stack = Stack;
    Fiber.uc_link = &Home;
    makecontext(&Fiber, plain, 0);
    swapcontext(&Home, &Fiber);
  }
  return 0;
}
