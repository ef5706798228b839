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

static uint64_t startOfCopy(const Message &M) {
  return M.Registers[SPIndex] + 8 * uint64_t(M.WordsBefore);
}

void readStack(Message &M, const Thread &T) {
  if (Box->Stacks == Mailbox::FramePointers)
    followFramePointers(M, T);
  else if (Box->Stacks == Mailbox::Copy)
    M.NumWords = readWords(T, startOfCopy(M), M.Words,
                           std::min<size_t>(Box->StackBytes / 8 - M.WordsBefore,
                                            Message::MaxWords));
}

bool isMoreStackWanted(const Message &M, Thread &T) {
  constexpr uint64_t PartSize = 8 * Message::MaxWords;
  uint64_t Start = startOfCopy(M), End = Start + PartSize;
  uint64_t Limit = M.Registers[SPIndex] + Box->StackBytes;
  if (M.NumWords < Message::MaxWords || End >= Limit)
    return false;
  // A stack that would still be cut is not worth the cost.
  if (isOnOwnStack(T, M.Registers[SPIndex]))
    return T.StackTop <= Limit;

  // Behind a fiber's stack there may be any amount of other memory, so frame
  // pointers must lead there. A step down ends the chain, and a long step up is
  // likely to the stack of the fiber's creator.
  uint64_t Frame = M.WordsBefore ? T.DeepFrame : M.Registers[FPIndex];
  for (uint64_t Lowest = Start; Frame - Lowest < PartSize;) {
    Lowest = Frame + 16;
    if (Lowest > End)
      T.DeepFrame = Frame;
    if (Frame >= End)
      break;
    Frame = M.Words[(Frame - Start) / 8];
  }
  return End < T.DeepFrame + 16 && T.DeepFrame < Limit;
}

} // namespace jitsight::sampler
