//===- Kernel.h - System calls without the C library ------------*- C++ -*-===//
//
// These leave errno alone, are no cancellation points, and pass by whatever a
// host or a sanitizer has put in front of libc.
//
//===----------------------------------------------------------------------===//

#ifndef JITSIGHT_LIB_SAMPLER_KERNEL_H
#define JITSIGHT_LIB_SAMPLER_KERNEL_H

#include <cstdint>
#include <ctime>
#include <sys/syscall.h>
#include <type_traits>

namespace jitsight::sampler {

inline long enterKernel(long Number, long A = 0, long B = 0, long C = 0,
                        long D = 0, long E = 0, long F = 0) {
#if defined(__x86_64__)
  register long R10 asm("r10") = D, R8 asm("r8") = E, R9 asm("r9") = F;
  asm volatile("syscall"
               : "+a"(Number)
               : "D"(A), "S"(B), "d"(C), "r"(R10), "r"(R8), "r"(R9)
               : "rcx", "r11", "memory");
  return Number;
#else
  register long X8 asm("x8") = Number, X0 asm("x0") = A, X1 asm("x1") = B,
                   X2 asm("x2") = C, X3 asm("x3") = D, X4 asm("x4") = E,
                   X5 asm("x5") = F;
  asm volatile("svc #0"
               : "+r"(X0)
               : "r"(X8), "r"(X1), "r"(X2), "r"(X3), "r"(X4), "r"(X5)
               : "memory");
  return X0;
#endif
}

template <typename T> long asWord(T Value) {
  if constexpr (std::is_pointer_v<T> || std::is_null_pointer_v<T>)
    return reinterpret_cast<long>(Value);
  else
    return static_cast<long>(Value);
}

/// Returns minus the error's number if the call fails.
template <typename... Ts> long kernel(long Number, Ts... Arguments) {
  return enterKernel(Number, asWord(Arguments)...);
}

constexpr uint64_t Second = 1000000000;

inline uint64_t readClock(clockid_t Clock) {
  timespec Now = {};
  kernel(SYS_clock_gettime, Clock, &Now);
  return Now.tv_sec * Second + Now.tv_nsec;
}

/// What pthread_getcpuclockid() gives.
inline clockid_t clockOfThread(uint32_t Tid) {
  return static_cast<clockid_t>(~Tid << 3 | 6);
}

inline timespec asTimespec(uint64_t Nanoseconds) {
  return {static_cast<time_t>(Nanoseconds / Second),
          static_cast<long>(Nanoseconds % Second)};
}

} // namespace jitsight::sampler

#endif // JITSIGHT_LIB_SAMPLER_KERNEL_H
