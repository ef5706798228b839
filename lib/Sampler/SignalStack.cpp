//===- SignalStack.cpp - The stack that our signal is handled on ----------===//
//
// A signal's frame takes several kilobytes, which a fiber's stack may not have.
// So each thread has an alternate stack: the host's, if that has room for our
// frame beside its own, and otherwise ours. The host sees only what it has set.
//
//===----------------------------------------------------------------------===//

#include "jitsight/Export.h"

#include "Sampler/Sampler.h"

#include <algorithm>
#include <cerrno>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/resource.h>

namespace jitsight::sampler {

/// As large as any page.
constexpr size_t GuardSize = 64 << 10;

/// The host's handlers with SA_ONSTACK run on it, where alone they would have
/// the thread's stack. But addresses that are rationed are the host's to use.
static size_t signalStackSize(const Thread &T) {
  constexpr size_t Least = 256 << 10, Most = 8 << 20;
  rlimit Addresses = {};
  kernel(SYS_prlimit64, 0, RLIMIT_AS, nullptr, &Addresses);
  if (Addresses.rlim_cur != RLIM_INFINITY)
    return Least;
  return std::clamp<size_t>(T.StackSize, Least, Most);
}

static bool isRoomy(const stack_t &Stack) {
  constexpr unsigned long FrameSizeKey = 51, UsualFrame = 4096, Slack = 4096;
  int Saved = errno;
  size_t Frame = std::max(getauxval(FrameSizeKey), UsualFrame);
  errno = Saved;
  return !(Stack.ss_flags & SS_DISABLE) && Stack.ss_size >= 2 * Frame + Slack;
}

static long chooseSignalStack(const Thread &T) {
  const stack_t Ours = {T.SignalStack + GuardSize, 0, T.SignalStackSize};
  return kernel(SYS_sigaltstack,
                isRoomy(T.HostsSignalStack) ? &T.HostsSignalStack : &Ours,
                nullptr);
}

bool addSignalStack(Thread &T) {
  // The child of a fork has its parent's.
  if (T.SignalStack)
    return true;
  T.SignalStackSize = signalStackSize(T);
  long Start =
      kernel(SYS_mmap, nullptr, GuardSize + T.SignalStackSize, PROT_NONE,
             MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  if (Start < 0)
    return false;
  T.SignalStack = reinterpret_cast<char *>(Start);
  kernel(SYS_sigaltstack, nullptr, &T.HostsSignalStack);
  if (kernel(SYS_mprotect, Start + GuardSize, T.SignalStackSize,
             PROT_READ | PROT_WRITE) == 0 &&
      chooseSignalStack(T) == 0)
    return true;
  removeSignalStack(T);
  return false;
}

void removeSignalStack(Thread &T) {
  // This fails for a thread that ends in a handler, on that very stack.
  if (!T.SignalStack || kernel(SYS_sigaltstack, &T.HostsSignalStack, nullptr))
    return;
  kernel(SYS_munmap, T.SignalStack, GuardSize + T.SignalStackSize);
  T.SignalStack = nullptr;
}

static long setHostsSignalStack(Thread &T, const stack_t *New, stack_t *Old) {
  // The kernel judges the request. Meanwhile there may be no stack for signals.
  const uint64_t All = UINT64_MAX;
  uint64_t Mask = 0;
  kernel(SYS_rt_sigprocmask, SIG_SETMASK, &All, &Mask, 8);
  stack_t Before = T.HostsSignalStack;
  long Result = kernel(SYS_sigaltstack, New, Old);
  if (!Result && Old && Old->ss_sp == T.SignalStack + GuardSize) {
    if (!(Before.ss_flags & SS_DISABLE))
      Before.ss_flags |= Old->ss_flags & SS_ONSTACK;
    *Old = Before;
  }
  if (!Result && New) {
    kernel(SYS_sigaltstack, nullptr, &T.HostsSignalStack);
    chooseSignalStack(T);
  }
  kernel(SYS_rt_sigprocmask, SIG_SETMASK, &Mask, nullptr, 8);
  return Result;
}

} // namespace jitsight::sampler

extern "C" JITSIGHT_API int sigaltstack(const stack_t *New,
                                        stack_t *Old) noexcept {
  using namespace jitsight::sampler;
  // The child of a vfork() has its parent's variables, but a stack of its own.
  bool IsOurs = Self.SignalStack && Self.Tid == kernel(SYS_gettid);
  long Result = IsOurs ? setHostsSignalStack(Self, New, Old)
                       : kernel(SYS_sigaltstack, New, Old);
  if (Result == 0)
    return 0;
  errno = static_cast<int>(-Result);
  return -1;
}
