//===- Strangers.cpp - Threads that started behind our back ---------------===//
//
// A library that is opened with RTLD_DEEPBIND, as a BLAS may be, calls glibc's
// pthread_create and not ours. The command finds such threads in /proc, and the
// next thread of their process that takes a sample makes their timers. They
// need nothing in their own storage, so they may have none.
//
//===----------------------------------------------------------------------===//

#include "Sampler/Sampler.h"

#include <cerrno>
#include <iterator>

namespace jitsight::sampler {

static Thread Adopted[1024];
static size_t NumAdopted = 0;
/// Guards those two. Nobody waits for it.
static std::atomic<bool> IsAdopting{false};

/// Nothing tells of such a thread's end, so its place is freed only on demand.
static Thread *findPlace(uint32_t Pid) {
  for (size_t I = 0; I < NumAdopted; ++I) {
    Thread &T = Adopted[I];
    if (T.Tid && kernel(SYS_tgkill, Pid, T.Tid, 0) != -ESRCH)
      continue;
    if (T.Tid)
      stopTimer(T);
    return &T;
  }
  return NumAdopted < std::size(Adopted) ? &Adopted[NumAdopted++] : nullptr;
}

static void adopt(uint32_t Pid, uint32_t Tid) {
  for (size_t I = 0; I < NumAdopted; ++I)
    if (Adopted[I].Tid == Tid)
      return;
  Thread *T = findPlace(Pid);
  if (!T)
    return;
  T->Tid = Tid;
  Message *M = beginMessage(Message::ThreadStart, *T);
  if (M)
    post(*M, /*AwaitsReading=*/false);
  if (!M || !startTimer(*T))
    T->Tid = 0;
}

void adoptStrangers() {
  uint32_t Pid = 0;
  for (std::atomic<uint64_t> &Entry : Box->Strangers) {
    uint64_t Ids = Entry.load(std::memory_order_relaxed);
    if (Ids && !Pid)
      Pid = kernel(SYS_getpid);
    if (!Ids || Ids >> 32 != Pid || IsAdopting.exchange(true))
      continue;
    if (Entry.compare_exchange_strong(Ids, 0))
      adopt(Pid, static_cast<uint32_t>(Ids));
    IsAdopting = false;
  }
}

void forgetStrangers() {
  NumAdopted = 0;
  IsAdopting = false;
}

} // namespace jitsight::sampler
