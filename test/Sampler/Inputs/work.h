#ifndef JITSIGHT_TEST_SAMPLER_INPUTS_WORK_H
#define JITSIGHT_TEST_SAMPLER_INPUTS_WORK_H

#include <time.h>

static inline long threadMicroseconds(void) {
  struct timespec Now;
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &Now);
  return Now.tv_sec * 1000000 + Now.tv_nsec / 1000;
}

// Uses so much of this thread's CPU time, nearly all of it in this function.
__attribute__((noinline)) static void work(long Microseconds) {
  for (long End = threadMicroseconds() + Microseconds;
       threadMicroseconds() < End;)
    for (volatile int I = 0; I < 30000; ++I) {
    }
}

#endif // JITSIGHT_TEST_SAMPLER_INPUTS_WORK_H
