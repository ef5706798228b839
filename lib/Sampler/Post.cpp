//===- Post.cpp - The sender's side of the mailbox ------------------------===//

#include "Sampler/Sampler.h"

#include <cstdlib>
#include <fcntl.h>
#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/shm.h>
#include <sys/stat.h>

namespace jitsight::sampler {

Mailbox *Box = nullptr;

/// The longest that a host waits for a command that is stopped or gone.
constexpr uint64_t Patience = Second / 2;

void openMailbox(const char *Address) {
  char *Rest = nullptr;
  long Id = strtol(Address, &Rest, 10);
  if (*Rest != ':')
    return;
  long Start = kernel(SYS_shmat, Id, nullptr, 0);
  if (Start < 0)
    return;
  auto *Found = reinterpret_cast<Mailbox *>(Start);
  if (Found->Key != strtoull(Rest + 1, nullptr, 10) || Found->IsClosed) {
    kernel(SYS_shmdt, Start);
    return;
  }
  // It holds other processes' stacks.
  kernel(SYS_madvise, Start, Mailbox::sizeWith(Found->NumSlots), MADV_DONTDUMP);
  Box = Found;
}

static bool isOtherNamespace(const char *Path, uint64_t Commands) {
  struct stat Status;
  return Commands && kernel(SYS_newfstatat, AT_FDCWD, Path, &Status, 0) == 0 &&
         Status.st_ino != Commands;
}

void checkNamespaces() {
  if (isOtherNamespace("/proc/self/ns/pid", Box->PidNamespace) ||
      isOtherNamespace("/proc/self/ns/time", Box->TimeNamespace)) {
    Box->Troubles |= OtherNamespace;
    Box = nullptr;
  }
}

static void ringBell() {
  if (!Box->Bell.exchange(1))
    kernel(SYS_futex, &Box->Bell, FUTEX_WAKE, 1);
}

/// Has the command read the mailbox, and waits until \p IsDone, for which a
/// change of \p State is the cue.
template <typename Test>
static bool awaitCommand(std::atomic<uint32_t> &State, Test IsDone) {
  const timespec Step = asTimespec(Patience / 100);
  for (unsigned Steps = 0; Steps < 100; ++Steps) {
    uint32_t Seen = State;
    if (IsDone())
      return true;
    if (Box->IsUnattended || Box->IsClosed)
      return false;
    ringBell();
    kernel(SYS_futex, &State, FUTEX_WAIT, Seen, &Step);
  }
  Box->IsUnattended = true;
  return false;
}

/// Takes the first that is free, so that few pages are ever touched.
static Message *claimSlot() {
  for (uint32_t Slot = 0; Slot < Box->NumSlots; ++Slot) {
    uint32_t State = Box->States[Slot].load(std::memory_order_relaxed);
    if (State != Mailbox::Free ||
        !Box->States[Slot].compare_exchange_strong(State, Mailbox::Writing))
      continue;
    if (Slot >= Box->NumSlots / 2)
      ringBell();
    return &Box->message(Slot);
  }
  return nullptr;
}

Message *beginMessage(Message::KindType Kind, const Thread &T) {
  Message *M = claimSlot();
  if (!M && !awaitCommand(Box->States[0], [&] { return (M = claimSlot()); })) {
    Box->Troubles |= Unread;
    return nullptr;
  }
  M->Kind = Kind;
  M->Pid = kernel(SYS_getpid);
  M->Tid = T.Tid;
  M->MailboxAddress = reinterpret_cast<uintptr_t>(Box);
  M->Time = readClock(CLOCK_MONOTONIC);
  M->CPUTime = readClock(clockOfThread(T.Tid));
  kernel(SYS_prctl, PR_GET_NAME, &M->ThreadName);
  M->WordsBefore = M->NumWords = 0;
  return M;
}

bool hasSpareRoom(const Message &M) {
  size_t Slot = &M - &Box->message(0);
  if (Slot >= Box->NumSlots / 8)
    ringBell();
  return Slot < Box->NumSlots / 2 && !Box->IsCrowded;
}

void post(Message &M, bool AwaitsReading) {
  std::atomic<uint32_t> &State = Box->States[&M - &Box->message(0)];
  M.IsAwaited = AwaitsReading;
  uint32_t Ticket = 0;
  while (Ticket < Mailbox::FirstTicket)
    Ticket = Box->NextTicket++;
  State = Ticket;
  if (AwaitsReading)
    awaitCommand(State, [&] { return State != Ticket; });
}

} // namespace jitsight::sampler
