//===- Stacks.cpp - Reads the stack of an interrupted thread --------------===//
//
// The thread may be on a fiber's stack, whose end is not known, and its stack
// pointer may be anything at all. So no read here can fault.
//
//===----------------------------------------------------------------------===//

#include "Sampler/Sampler.h"

#include <algorithm>
#include <cerrno>
#include <sys/uio.h>
#include <utility>

namespace jitsight::sampler {

/// The kernel reads the set before it finds the request invalid.
static bool isReadable(uint64_t Address) {
  return kernel(SYS_rt_sigprocmask, -1, Address, nullptr, 8) == -EINVAL;
}

static bool isOnOwnStack(const Thread &T, uint64_t Address) {
  return T.StackTop - Address <= T.StackSize;
}

/// Returns how many of the \p Count words at \p Address it could copy.
static size_t readWords(const Thread &T, uint64_t Address, uint64_t *Words,
                        size_t Count) {
  bool IsOwnStack = isOnOwnStack(T, Address);
  if (IsOwnStack)
    Count = std::min<size_t>(Count, (T.StackTop - Address) / 8);
  iovec To = {Words, Count * 8};
  iovec From = {reinterpret_cast<void *>(Address), Count * 8};
  long Size = kernel(SYS_process_vm_readv, T.Tid, &To, 1, &From, 1, 0);
  if (Size >= 0)
    return Size / 8;

  // Some containers refuse that call. A look before each page will do only on
  // the thread's own stack, which no other thread unmaps.
  if (!IsOwnStack || Address % 8)
    return 0;
  constexpr uint64_t LeastPageSize = 4096;
  for (size_t I = 0; I < Count; ++I, Address += 8) {
    if ((I == 0 || Address % LeastPageSize == 0) && !isReadable(Address))
      return I;
    Words[I] = *reinterpret_cast<const volatile uint64_t *>(Address);
  }
  return Count;
}

/// Follows them as blindly as the kernel does for perf. The words behind the
/// chain serve as a window on the stack, which saves a call for each frame.
static void followFramePointers(Message &M, const Thread &T) {
  constexpr size_t WindowWords = 1024, MaxDescents = 4;
  static_assert(Message::MaxChain + WindowWords <= Message::MaxWords);
  uint64_t *Window = M.Words + Message::MaxChain;
  uint64_t Start = 0, End = 0;
  size_t Count = 0, Descents = 0;
  M.Words[Count++] = M.Registers[PCIndex];
  for (uint64_t Frame = M.Registers[FPIndex];
       Count < Message::MaxChain && Frame % 8 == 0;) {
    if (Frame < Start || Frame >= End || End - Frame < 16) {
      Start = Frame;
      End = Start + 8 * readWords(T, Start, Window, WindowWords);
      if (End - Start < 16)
        break;
    }
    const uint64_t *Record = Window + (Frame - Start) / 8;
    M.Words[Count++] = Record[1];
    // A chain may go on in another stack, but a wrong one may go in circles.
    if (Record[0] <= Frame && ++Descents > MaxDescents)
      break;
    Frame = Record[0];
  }
  M.NumWords = Count;
}

bool readStack(Message &M, const Thread &T, uint64_t &Frame) {
  if (Box->Stacks == Mailbox::FramePointers)
    followFramePointers(M, T);
  if (Box->Stacks != Mailbox::Copy)
    return false;
  uint64_t SP = M.Registers[SPIndex], Limit = SP + Box->StackBytes;
  uint64_t Start = SP + 8 * uint64_t(M.WordsBefore);
  M.NumWords = readWords(T, Start, M.Words,
                         std::min((Limit - Start) / 8, Message::MaxWords));
  if (M.NumWords < Message::MaxWords)
    return false;

  // More is worth its cost only if the stack can become whole. Behind a fiber's
  // stack there may be any amount of other memory, so frames must lead there.
  uint64_t End = Start + sizeof(M.Words);
  if (isOnOwnStack(T, SP))
    return T.StackTop <= Limit;
  if (!M.WordsBefore)
    Frame = M.Registers[FPIndex];
  for (uint64_t Last = Start - 1; Last < Frame && Frame < End;)
    Last = std::exchange(Frame, M.Words[(Frame - Start) / 8]);
  return End <= Frame && Frame < Limit;
}

} // namespace jitsight::sampler
