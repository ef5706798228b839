//===- Signal.cpp - The timers and their signal ---------------------------===//
//
// The signal is one that glibc keeps for itself, to make all threads change
// their user id. glibc lets no program handle, reset, block or wait for it, so
// it is in no host's way, and no function for signals needs replacing. Should
// glibc's own handler take the place of ours, it ignores a timer's signal.
//
//===----------------------------------------------------------------------===//

#include "Sampler/Sampler.h"

#include <algorithm>
#include <sys/time.h>
#include <ucontext.h>

#if defined(__x86_64__)
// These very bytes are how an unwinder knows a signal frame.
asm(".pushsection .text\n"
    "  nop\n"
    "jitsight_return_from_signal:\n"
    "  movq $15, %rax\n"
    "  syscall\n"
    ".popsection");
extern "C" __attribute__((visibility("hidden"))) void
jitsight_return_from_signal();
#endif

namespace jitsight::sampler {

std::atomic<bool> HasSamples{false}, HasThreads{false}, HasNewSamples{false};

namespace {

constexpr int TimerSignal = 33;
constexpr uint64_t TimerSignalBit = uint64_t(1) << (TimerSignal - 1);

using Handler = void(int, siginfo_t *, void *);

/// The kernel's struct sigaction.
struct Action {
  Handler *Function;
  unsigned long Flags;
  void (*Restorer)();
  uint64_t Mask;
};

/// glibc's, or SIG_DFL or SIG_IGN.
std::atomic<Handler *> Displaced{nullptr};

void passOn(siginfo_t *Info, void *Context) {
  Handler *Function = Displaced;
  if (asWord(Function) == asWord(SIG_IGN))
    return;
  if (Function)
    return Function(TimerSignal, Info, Context);
  const Action Default = {};
  kernel(SYS_rt_sigaction, TimerSignal, &Default, nullptr, 8);
  kernel(SYS_tkill, kernel(SYS_gettid), TimerSignal);
}

void setTimer(const Thread &T, uint64_t First, uint64_t Period) {
  const itimerspec Times = {asTimespec(Period), asTimespec(First)};
  kernel(SYS_timer_settime, T.Timer, 0, &Times, nullptr);
}

/// A host's SIGPROF comes at the same tick as our signal, and while we handle
/// ours, Linux hands that to another thread, even an idle one. So as not to
/// falsify the host's profile, we then come seldom.
void giveWayToHostsProfiler(Thread &T) {
  constexpr uint64_t ThinnedPeriod = Second / 4;
  bool IsProfiling = false;
  for (int Which : {ITIMER_PROF, ITIMER_VIRTUAL}) {
    itimerval Hosts = {};
    kernel(SYS_getitimer, Which, &Hosts);
    IsProfiling |= Hosts.it_interval.tv_sec || Hosts.it_interval.tv_usec;
  }
  if (IsProfiling == T.IsThinned)
    return;
  T.IsThinned = IsProfiling;
  uint64_t Period = std::max(Box->Period, IsProfiling ? ThinnedPeriod : 0);
  setTimer(T, Period, Period);
  Box->Troubles |= HostProfiler;
}

void copyRegisters(Message &M, const mcontext_t &Context) {
  uint64_t *Next = M.Registers;
#if defined(__x86_64__)
  static constexpr uint8_t Order[NumRegisters] = {
      REG_RAX, REG_RBX, REG_RCX, REG_RDX, REG_RSI, REG_RDI,
      REG_RBP, REG_RSP, REG_RIP, REG_R8,  REG_R9,  REG_R10,
      REG_R11, REG_R12, REG_R13, REG_R14, REG_R15};
  for (uint8_t Register : Order)
    *Next++ = Context.gregs[Register];
#else
  for (uint64_t Value : Context.regs)
    *Next++ = Value;
  M.Registers[SPIndex] = Context.sp;
  M.Registers[PCIndex] = Context.pc;
#endif
}

void postSample(Message::KindType Kind, Thread &T, const void *Context) {
  for (uint32_t Sent = 0; Message *M = beginMessage(Kind, T);
       Sent += Message::MaxWords) {
    copyRegisters(*M, static_cast<const ucontext_t *>(Context)->uc_mcontext);
    M->WordsBefore = Sent;
    readStack(*M, T);
    if (!isMoreStackWanted(*M, T) || !hasSpareRoom(*M)) {
      HasNewSamples = true;
      // However soon the process ends, its first mappings are then known.
      return post(*M, /*AwaitsReading=*/!HasSamples.exchange(true));
    }
    M->Kind = Message::StackPart;
    post(*M, /*AwaitsReading=*/false);
  }
}

void onSignal(int, siginfo_t *Info, void *Context) {
  if (Info->si_code != SI_TIMER)
    return passOn(Info, Context);
  // Not Self, since a host may borrow the thread pointer.
  Thread &T = *static_cast<Thread *>(Info->si_value.sival_ptr);
  if (!T.Tid)
    return;
  if (Box->IsClosed)
    return setTimer(T, 0, 0);
  // The timer counts our time too. However slow a sample is, most of the time
  // must be the host's, or it would never get on.
  uint64_t Start = readClock(CLOCK_THREAD_CPUTIME_ID);
  if (Start < T.RestsUntil)
    return;
  postSample(Message::Sample, T, Context);
  if (HasThreads)
    giveWayToHostsProfiler(T);
  adoptStrangers();
  T.RestsUntil = Start + 5 * (readClock(CLOCK_THREAD_CPUTIME_ID) - Start);
}

Handler *currentHandler() {
  Action Now = {};
  kernel(SYS_rt_sigaction, TimerSignal, nullptr, &Now, 8);
  return Now.Function;
}

} // namespace

void takeSignal() {
  Handler *Now = currentHandler();
  if (Now == onSignal)
    return;
  Displaced = Now;
  // No handler of the host's is to see itself interrupt ours.
  Action Ours = {onSignal, SA_SIGINFO | SA_RESTART | SA_ONSTACK, nullptr,
                 UINT64_MAX};
#if defined(__x86_64__)
  constexpr unsigned long HasRestorer = 0x04000000;
  Ours.Flags |= HasRestorer;
  Ours.Restorer = jitsight_return_from_signal;
#endif
  kernel(SYS_rt_sigaction, TimerSignal, &Ours, nullptr, 8);
}

void unblockSignal() {
  kernel(SYS_rt_sigprocmask, SIG_UNBLOCK, &TimerSignalBit, nullptr, 8);
}

bool checkSignal() {
  uint64_t HeldUp = 0;
  kernel(SYS_rt_sigpending, &HeldUp, 8);
  if (currentHandler() == onSignal && !(HeldUp & TimerSignalBit))
    return true;
  Box->Troubles |= NoSignal;
  return false;
}

bool startTimer(Thread &T) {
  sigevent Event = {};
  Event.sigev_notify = SIGEV_THREAD_ID;
  Event.sigev_signo = TimerSignal;
  Event.sigev_value.sival_ptr = &T;
  Event._sigev_un._tid = static_cast<pid_t>(T.Tid);
  if (kernel(SYS_timer_create, clockOfThread(T.Tid), &Event, &T.Timer))
    return false;
  T.IsThinned = false;
  T.RestsUntil = 0;

  // A thread that lives for less than a period is to have its chance of a
  // sample. The scheduler's tick, at which timers fire, gives it one if the
  // period is shorter than that.
  constexpr uint64_t Soon = 20000, ShortestTick = Second / 1000;
  uint64_t Phase = Box->Period > 2 * ShortestTick
                       ? readClock(CLOCK_MONOTONIC) * 2654435761 % Box->Period
                       : 0;
  setTimer(T, Soon + Phase, Box->Period);
  return true;
}

void stopTimer(const Thread &T) { kernel(SYS_timer_delete, T.Timer); }

void loadingTheProgram(Thread &T) {
  // Static, since the stack that is copied is to hold little but the callers.
  static ucontext_t Context;
  getcontext(&Context);
  postSample(Message::Exec, T, &Context);
  asm volatile(""); // The frame must stay until it has been copied.
}

} // namespace jitsight::sampler
