// Uses the frame pointer's register for something else, as libc does.

#include "work.h"

void frameless(void) {
#ifdef __x86_64__
  __asm__ volatile("xorl %%ebp, %%ebp" ::: "rbp");
#else
  __asm__ volatile("mov x29, xzr" ::: "x29");
#endif
  work(100000);
  __asm__ volatile(""); // No tail call, which would restore the register.
}
