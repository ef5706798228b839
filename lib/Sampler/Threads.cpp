//===- Threads.cpp - Follows the starts and ends of threads ---------------===//

#include "jitsight/Export.h"

#include "Sampler/Sampler.h"

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <dlfcn.h>
#include <pthread.h>
#include <sys/resource.h>
#include <threads.h>
#include <unistd.h>

// NOLINTNEXTLINE(bugprone-reserved-identifier): the dynamic loader's.
extern "C" void *__libc_stack_end;

namespace jitsight::sampler {

__thread Thread Self __attribute__((tls_model("initial-exec")));

namespace {

using Routine = void *(void *);

/// What a new thread is to run. These are static, where LeakSanitizer finds the
/// argument, and where no thread needs an arena of malloc's for our sake.
struct Errand {
  std::atomic<Routine *> Function;
  void *Argument;
  size_t StackSize;
};
Errand Errands[4096];

pthread_key_t EndKey;
/// The process that the variables are of. After a vfork() it is another.
uint32_t OwnPid = 0;
std::atomic<void (*)(int)> NextExit{nullptr};

template <typename F> F *findNext(std::atomic<F *> &Known, const char *Name) {
  if (!Known)
    Known = reinterpret_cast<F *>(dlsym(RTLD_NEXT, Name));
  return Known;
}

void startSampling() {
  unblockSignal();
  if (addSignalStack(Self) && startTimer(Self))
    return;
  Box->Troubles |= NoTimer;
  removeSignalStack(Self);
  Self.Tid = 0;
}

bool isSampled() { return Box && Self.Tid == kernel(SYS_gettid); }

void postEnd(Message::KindType Kind, bool AwaitsReading) {
  bool WasReached = checkSignal();
  Message *M = beginMessage(Kind, Self);
  if (!M)
    return;
  // The last sample stands for the rest only if another could have come.
  if (!WasReached)
    M->CPUTime = 0;
  post(*M, AwaitsReading);
}

void endThread(void *) {
  if (!isSampled())
    return;
  stopTimer(Self);
  postEnd(Message::ThreadEnd, /*AwaitsReading=*/false);
  removeSignalStack(Self);
  Self.Tid = 0;
}

void onFork() {
  if (!Box)
    return;
  uint32_t ParentTid = Self.Tid ? Self.Tid : OwnPid, ParentPid = OwnPid;
  Self.Tid = OwnPid = kernel(SYS_getpid);
  HasSamples = HasThreads = false;
  forgetStrangers();
  checkNamespaces();
  if (!Box)
    return;
  if (Message *M = beginMessage(Message::Fork, Self)) {
    M->ParentPid = ParentPid;
    M->ParentTid = ParentTid;
    post(*M, /*AwaitsReading=*/false);
  }
  startSampling();
}

/// A library's constructor may start a thread before this one has run.
__attribute__((constructor)) void startProcess() {
  static std::atomic<bool> HasRun{false};
  // A sanitizer starts its own before there is an environment.
  if (!environ || HasRun.exchange(true))
    return;
  int Saved = errno;
  findNext(NextExit, "_exit");
  if (const char *Address = getenv(MailboxVariable))
    openMailbox(Address);
  if (Box)
    checkNamespaces();
  if (Box && (pthread_key_create(&EndKey, endThread) ||
              pthread_atfork(nullptr, nullptr, onFork)))
    Box = nullptr;
  errno = Saved;
  if (!Box)
    return;

  OwnPid = kernel(SYS_getpid);
  Self.Tid = kernel(SYS_gettid);
  if (Self.Tid == OwnPid) {
    // With no limit, other mappings may come this near.
    constexpr uint64_t LeastGap = 128 << 20;
    rlimit Limit = {};
    kernel(SYS_prlimit64, 0, RLIMIT_STACK, nullptr, &Limit);
    Self.StackTop = reinterpret_cast<uintptr_t>(__libc_stack_end) + 64;
    Self.StackSize = std::min<uint64_t>(Limit.rlim_cur, LeastGap);
  }
  loadingTheProgram(Self);
  takeSignal();
  startSampling();
}

/// The command is to see the libraries that were opened last.
__attribute__((destructor)) void endProcess() {
  if (isSampled())
    postEnd(Message::ProcessEnd, /*AwaitsReading=*/HasSamples);
}

void *runThread(void *Given) {
  // The callers are glibc's and perhaps a sanitizer's. Above them is the
  // thread's descriptor, which is larger than this.
  constexpr uint64_t CallersFrames = 1024;
  Errand &E = *static_cast<Errand *>(Given);
  Routine *Function = E.Function;
  void *Argument = E.Argument;
  Self.StackTop =
      reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) + CallersFrames;
  Self.StackSize = E.StackSize;
  E.Argument = nullptr;
  E.Function = nullptr;

  Self.Tid = kernel(SYS_gettid);
  takeSignal(); // Its creator may not have got to that yet.
  if (Message *M = beginMessage(Message::ThreadStart, Self)) {
    M->CPUTime = 0;
    post(*M, /*AwaitsReading=*/false);
  }
  if (pthread_setspecific(EndKey, &Self) == 0)
    startSampling();
  else
    Self.Tid = 0;
  return Function(Argument);
}

/// Returns null if the thread is to run without us.
Errand *makeErrand(Routine *Function, void *Argument,
                   const pthread_attr_t *Attributes) {
  startProcess();
  if (!Box || !Function || OwnPid != kernel(SYS_getpid))
    return nullptr;
  // A first thread that was not ours has cost us the signal until now.
  if (!HasThreads)
    checkSignal();
  for (Errand &E : Errands) {
    if (Routine *None = nullptr;
        !E.Function.compare_exchange_strong(None, Function))
      continue;
    pthread_attr_t Default;
    pthread_attr_init(&Default);
    pthread_attr_getstacksize(Attributes ? Attributes : &Default, &E.StackSize);
    pthread_attr_destroy(&Default);
    E.Argument = Argument;
    return &E;
  }
  Box->Troubles |= NoTimer;
  return nullptr;
}

void afterCreating(Errand &E, bool HasStarted) {
  if (!HasStarted)
    E.Function = nullptr;
  // glibc installs its handler with the first thread.
  if (!HasStarted || !HasThreads.exchange(true))
    takeSignal();
}

} // namespace

} // namespace jitsight::sampler

using namespace jitsight::sampler;

extern "C" JITSIGHT_API int pthread_create(pthread_t *Id,
                                           const pthread_attr_t *Attributes,
                                           Routine *Function,
                                           void *Argument) noexcept {
  using Create = int(pthread_t *, const pthread_attr_t *, Routine *, void *);
  static std::atomic<Create *> Known{nullptr};
  auto *Next = findNext(Known, "pthread_create");
  Errand *E = makeErrand(Function, Argument, Attributes);
  if (!E)
    return Next(Id, Attributes, Function, Argument);
  int Result = Next(Id, Attributes, runThread, E);
  afterCreating(*E, Result == 0);
  return Result;
}

/// Its routine returns an int, in the same register as a pointer.
extern "C" JITSIGHT_API int thrd_create(thrd_t *Id, thrd_start_t Function,
                                        void *Argument) {
  static std::atomic<decltype(&thrd_create)> Known{nullptr};
  auto *Next = findNext(Known, "thrd_create");
  Errand *E = makeErrand(reinterpret_cast<Routine *>(asWord(Function)),
                         Argument, nullptr);
  if (!E)
    return Next(Id, Function, Argument);
  int Result = Next(Id, reinterpret_cast<thrd_start_t>(asWord(runThread)), E);
  afterCreating(*E, Result == thrd_success);
  return Result;
}

/// The command must see a library while it is there, or its samples would go to
/// the next one at its address.
extern "C" JITSIGHT_API int dlclose(void *Library) noexcept {
  static std::atomic<int (*)(void *)> Known{nullptr};
  if (isSampled() && HasNewSamples.exchange(false))
    if (Message *M = beginMessage(Message::Closing, Self))
      post(*M, /*AwaitsReading=*/true);
  return findNext(Known, "dlclose")(Library);
}

/// This is how most forked children end.
// NOLINTNEXTLINE(bugprone-reserved-identifier)
extern "C" JITSIGHT_API void _exit(int Status) {
  endProcess();
  if (auto *Next = NextExit.load())
    Next(Status);
  while (true)
    kernel(SYS_exit_group, Status);
}
