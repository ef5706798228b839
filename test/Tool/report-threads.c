// Threads and forked processes are one profile, and can be taken apart again.
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %clang -O1 -shared -fPIC %inputs/take-samples.c -o sampler.so
// RUN: %clang -O1 -fno-optimize-sibling-calls -c -emit-llvm %s -o p.bc
// RUN: env LD_PRELOAD=%t/sampler.so JITSIGHT_DIR=%t \
// RUN:   lli -load %plugin -jit-kind=orc-lazy p.bc

// RUN: jitsight report perf.data --by thread | FileCheck %s --match-full-lines
// CHECK:      6 samples of cpu-clock, 100.0% in JIT code, 6.0 ms in all
// CHECK:      3.0 50.0% 50.0% [[#]] [[#]] backend
// CHECK-NEXT: 2.0 33.3% 33.3% [[#PARENT:]] [[#]] sorter
// CHECK-NEXT: 1.0 16.7% 16.7% [[#PARENT]] [[#]] scanner

// DEFINE: %{only} = FileCheck %s --match-full-lines --implicit-check-not={{.}} --check-prefix
// RUN: jitsight report perf.data --folded --thread Scanner | %{only}=SCAN
// SCAN: {{.*}};run_scan_[j];spin_[j] 1000000

// The child has code from its parent, and code of its own.
// RUN: jitsight report perf.data --folded --process backend | %{only}=CHILD
// CHILD: _start;{{.*}};main_[j];run_child_[j];spin_[j] 3000000

#include <pthread.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

__attribute__((noinline)) void spin(const char *Name, int Samples) {
  prctl(PR_SET_NAME, Name);
  while (Samples--)
    __builtin_debugtrap();
}

void *run_scan(void *Unused) { return spin("scanner", 1), NULL; }
void *run_sort(void *Unused) { return spin("sorter", 2), NULL; }
__attribute__((noinline)) void run_child(void) { spin("backend", 3), _exit(0); }

int main(void) {
  pthread_t Thread;
  pthread_create(&Thread, NULL, run_scan, NULL);
  pthread_join(Thread, NULL);
  pthread_create(&Thread, NULL, run_sort, NULL);
  pthread_join(Thread, NULL);
  if (fork() == 0)
    run_child();
  wait(NULL);
  return 0;
}
