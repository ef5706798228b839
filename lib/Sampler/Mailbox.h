//===- Mailbox.h - What the sampler and the command share -------*- C++ -*-===//
//
// `jitsight record` makes one System V shared memory segment, into which all
// recorded processes post. That takes no descriptor that a host could close, no
// file that a full disk could turn into a SIGBUS, and leaves nothing behind.
//
// Each message has a slot of its own, so a process that is killed while it
// writes holds up no other.
//
//===----------------------------------------------------------------------===//

#ifndef JITSIGHT_LIB_SAMPLER_MAILBOX_H
#define JITSIGHT_LIB_SAMPLER_MAILBOX_H

#include <atomic>
#include <cstddef>
#include <cstdint>

namespace jitsight::sampler {

/// Holds "<segment id>:<key>".
constexpr const char *MailboxVariable = "JITSIGHT_SAMPLER_MAILBOX";

/// The registers of a sample, as a mask of perf's numbers and in their order.
#if defined(__x86_64__)
constexpr uint64_t RegisterMask = 0xff01ff;
constexpr unsigned NumRegisters = 17, FPIndex = 6, SPIndex = 7, PCIndex = 8;
#elif defined(__aarch64__)
constexpr uint64_t RegisterMask = 0x1ffffffff;
constexpr unsigned NumRegisters = 33, FPIndex = 29, SPIndex = 31, PCIndex = 32;
#else
#error "The sampler knows only x86-64 and AArch64"
#endif

struct Message {
  enum KindType : uint32_t {
    Exec,      ///< A program has started. It is also a sample, of its loading.
    Fork,      ///< From the child.
    Sample,    ///< A timer has fired.
    StackPart, ///< The start of a deep copy, which a sample is to finish.
    ThreadStart, ///< Its CPU time so far is in no sample.
    ThreadEnd,
    ProcessEnd, ///< Samples of the last destructors may follow.
    Closing,    ///< A library is about to go, and another may take its place.
  };
  static constexpr size_t MaxWords = 8192, MaxChain = 4096;

  KindType Kind;
  /// The sender waits until its mappings have been read.
  uint32_t IsAwaited;
  uint32_t Pid, Tid, ParentPid, ParentTid;
  /// Where the sender has the mailbox. It tells a program from the next one
  /// that has its process id.
  uint64_t MailboxAddress;
  uint64_t Time;    ///< CLOCK_MONOTONIC.
  uint64_t CPUTime; ///< Of the thread, since its start.
  char ThreadName[16];
  uint64_t Registers[NumRegisters];
  /// A copy of the stack, or the addresses that frame pointers lead to.
  /// Its first WordsBefore words have come in the thread's last messages.
  uint32_t WordsBefore, NumWords;
  uint64_t Words[MaxWords];
};

/// What the command is to say that the profile lacks.
enum Trouble : uint32_t {
  OtherNamespace = 1, ///< A process has other ids or another clock.
  NoTimer = 2,        ///< The system refused a thread its timer or stack.
  HostProfiler = 4,   ///< Samples were thinned out for the host's own.
  Unread = 8,         ///< A sample found no free slot.
  NoSignal = 16,      ///< The signal was blocked, or had another handler.
};

/// Is followed by its messages. The processes that are recorded can write all
/// of it, so the command relies on none of it.
struct alignas(4096) Mailbox {
  static constexpr uint32_t MaxSlots = 4096, MaxStrangers = 64;
  /// A state above these is the ticket of a message that is ready.
  enum : uint32_t { Free, Writing, FirstTicket };
  enum StackMethod : uint32_t { Copy, FramePointers, NoStack };

  /// The id of a segment can be another's by the time that a late child looks.
  uint64_t Key;
  uint64_t Period; ///< In nanoseconds.
  uint64_t PidNamespace, TimeNamespace;
  StackMethod Stacks;
  uint32_t StackBytes, NumSlots;

  /// Messages are in the order of their tickets.
  std::atomic<uint32_t> NextTicket;
  /// A futex, which wakes the command before its time.
  std::atomic<uint32_t> Bell;
  /// Set by a sender that has waited in vain, so that no other does. The
  /// command clears it, unless it has been killed.
  std::atomic<uint32_t> IsUnattended;
  /// The command has lately found it more than half full.
  std::atomic<uint32_t> IsCrowded;
  std::atomic<uint32_t> IsClosed;
  std::atomic<uint32_t> Troubles;
  /// Threads that the command has found without a timer, as pid << 32 | tid.
  std::atomic<uint64_t> Strangers[MaxStrangers];
  /// Each is a futex, for a sender that waits.
  std::atomic<uint32_t> States[MaxSlots];

  static constexpr size_t sizeWith(uint32_t Slots) {
    return sizeof(Mailbox) + Slots * sizeof(Message);
  }
  Message &message(uint32_t Slot) {
    return reinterpret_cast<Message *>(this + 1)[Slot];
  }
};

} // namespace jitsight::sampler

#endif // JITSIGHT_LIB_SAMPLER_MAILBOX_H
