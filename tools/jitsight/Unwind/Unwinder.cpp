//===- Unwinder.cpp - From a sample to its callers ------------------------===//

#include "Unwind/Unwinder.h"

#include "llvm/ADT/bit.h"
#include "llvm/BinaryFormat/ELF.h"
#include "llvm/Support/MathExtras.h"

#include <linux/perf_event.h>

using namespace llvm;

namespace jitsight::tool {

namespace {

std::optional<uint64_t> sampledRegister(const perf::Sample &S,
                                        unsigned Number) {
  uint64_t Bit = uint64_t(1) << Number, Mask = S.Of->RegisterMask;
  if (S.Registers.empty() || !(Mask & Bit))
    return std::nullopt;
  return S.Registers[popcount(Mask & (Bit - 1))];
}

struct CallInstruction {
  bool IsPossible = false;
  /// From the return address, if it is a direct call.
  std::optional<int64_t> Distance;
};

CallInstruction callEnding(const Architecture &Arch, StringRef Code) {
  using support::endian::read32le;
  if (Code.empty())
    return {true, std::nullopt};
  if (Arch.Machine == ELF::EM_AARCH64) {
    uint32_t Word = Code.size() < 4 ? 0 : read32le(Code.end() - 4);
    if (Word >> 26 == 0x25)
      return {true, SignExtend64<28>(Word << 2) - 4};
    return {(Word & 0xfeff0000) == 0xd63f0000, std::nullopt};
  }
  if (Code.size() >= 5 && Code.end()[-5] == '\xe8')
    return {true, static_cast<int32_t>(read32le(Code.end() - 4))};
  for (size_t Size : {2, 3, 4, 6, 7})
    if (Code.size() >= Size && *(Code.end() - Size) == '\xff' &&
        (*(Code.end() - Size + 1) & 0x38) == 0x10)
      return {true, std::nullopt};
  return {};
}

/// The rule of the last of \p Sites, or null.
const Rule *lastRule(const Architecture &Arch, ArrayRef<const Site *> Sites) {
  // The vDSO calls nothing outside itself, but a handler returns to it.
  const Site &Last = *Sites.back();
  if (Arch.Machine == ELF::EM_AARCH64 && Last.IsVDSO && Sites.size() > 1)
    if (const Site *Callee = Sites.end()[-2]; Callee && !Callee->IsVDSO)
      return &Rule::ofArmSignalFrame();
  return Last.How ? &*Last.How : nullptr;
}

/// Whether a function can return to just after \p Caller.
bool canReturnTo(const Architecture &Arch, const Site &Caller) {
  return (Caller.How &&
          (Caller.How->IsSignalFrame || Caller.How->IsOutermost)) ||
         (Arch.Machine == ELF::EM_AARCH64 && Caller.IsVDSO) ||
         callEnding(Arch, Caller.CodeUpTo).IsPossible;
}

bool isCopyFull(const perf::Sample &S) {
  if (S.Of->StackBytes == MaxTimerStackBytes)
    return !S.Stack.empty() && S.Stack.size() % TimerStackPart == 0;
  // The kernel shortens the copy until the whole sample fits into a record.
  constexpr uint32_t MaxOtherFields = 2048;
  return S.Stack.size() >=
         std::min(S.Of->StackBytes, MaxStackBytes - MaxOtherFields);
}

/// Unwinds perf's copy of the stack.
class StackWalk {
public:
  StackWalk(const Architecture &Arch, const perf::Sample &S, SiteFinder Find)
      : Arch(Arch), Find(Find), IsCopyFull(isCopyFull(S)) {
    for (auto [Register, Number] : enumerate(Arch.PerfNumbers))
      State.set(Register, sampledRegister(S, Number));
    State.Stack = S.Stack;
    State.StackStart = State.Values[Arch.SP];
  }

  StackCut run(SmallVectorImpl<const Site *> &Sites) {
    // Only a signal frame need not move up, and each takes some room.
    for (size_t Left = State.Stack.size() / 8 + 2; Left; --Left) {
      const Site &Callee = *Sites.back();
      const Rule *How = lastRule(Arch, Sites);
      if (How && How->IsOutermost)
        return StackCut::No;
      bool IsSignal = How && How->IsSignalFrame;
      uint64_t OldSP = State.Values[Arch.SP];
      bool HasTable = IsSignal || (How && !Callee.IsDerived);
      Why = HasTable               ? StackCut::DeadEnd
            : Callee.IsFileMissing ? StackCut::NoFile
                                   : StackCut::NoRule;
      IsGuessing |= !HasTable;
      const Site *Caller = How ? step(*How, State) : guess(Callee);
      if (!Caller)
        return Why;
      IsInterrupted = IsSignal;
      Sites.push_back(Caller);
      // On one stack, only the saved registers lie between the two.
      constexpr uint64_t MaxSignalFrame = 16 << 10;
      if (IsSignal && State.Values[Arch.SP] - OldSP > MaxSignalFrame)
        return StackCut::OtherStack;
    }
    return StackCut::DeadEnd;
  }

private:
  const Site *step(const Rule &How, FrameState &Frame) {
    uint64_t OldSP = Frame.Values[Arch.SP];
    Rule::Outcome Result = How.apply(Arch, Frame);
    // A short copy may also end at the stack's top, where a guess can lead.
    if (Result == Rule::BeyondCopy && (IsCopyFull || !IsGuessing))
      Why = IsCopyFull ? StackCut::StackCopy : StackCut::AbsentPage;
    if (Result != Rule::Done)
      return nullptr;
    if (How.IsSignalFrame)
      return Find(Frame.PC);
    // A leaf on AArch64 needs no stack.
    if (Frame.Values[Arch.SP] < OldSP + !IsInterrupted)
      return nullptr;
    if (Frame.PC == 0 && !IsGuessing)
      Why = StackCut::No;
    const Site *Caller = Find(Frame.PC - 1);
    return Caller && IsGuessing && !canReturnTo(Arch, *Caller) ? nullptr
                                                               : Caller;
  }

  /// Whether \p Caller calls \p Callee, if its instruction tells.
  std::optional<bool> calls(const Site &Caller, uint64_t Return,
                            const Site &Callee) {
    std::optional<int64_t> Distance =
        callEnding(Arch, Caller.CodeUpTo).Distance;
    const Site *Target = Distance ? Find(Return + *Distance) : nullptr;
    if (!Target || (Target->IsStub && Target->Function != Callee.Function))
      return std::nullopt;
    return Target->Function == Callee.Function;
  }

  const Site *guess(const Site &Callee) {
    StackCut Lack = Why;
    FrameState Frame = State;
    const Site *Caller =
        IsInterrupted ? step(Rule::atEntry(Arch), Frame) : nullptr;
    if (!Caller || calls(*Caller, Frame.PC, Callee) != true) {
      // Beyond this the register is hardly a frame pointer.
      constexpr uint64_t MaxFrameSize = 1 << 20;
      Why = Lack;
      Frame = State;
      if (Frame.get(Arch.FP).value_or(0) - Frame.Values[Arch.SP] > MaxFrameSize)
        return nullptr;
      Caller = step(Rule::withFramePointer(Arch), Frame);
      // Otherwise the frame pointer was the true caller's, and has skipped it.
      if (!Caller || calls(*Caller, Frame.PC, Callee) == false)
        return nullptr;
    }
    State = Frame;
    return Caller;
  }

  const Architecture &Arch;
  SiteFinder Find;
  bool IsCopyFull;
  FrameState State;
  StackCut Why = StackCut::NoRule;
  /// The frame is at any instruction, and not at a call.
  bool IsInterrupted = true;
  /// From the first step without a table on, return addresses are checked.
  bool IsGuessing = false;
};

/// The kernel has followed the frame pointer blindly. The rules tell where that
/// was right.
StackCut followChain(const Architecture &Arch, const perf::Sample &S,
                     SiteFinder Find, SmallVectorImpl<const Site *> &Sites) {
  bool HasRoot = false;
  auto End = [&](StackCut Why) { return HasRoot ? StackCut::No : Why; };
  for (size_t Next = 1;; ++Next) {
    const Site &Callee = *Sites.back();
    const Rule *How = lastRule(Arch, Sites);
    if (How && How->IsOutermost)
      return StackCut::No;
    HasRoot |= Callee.IsRoot;
    if (Next >= S.Chain.size())
      return End(Next >= S.Of->MaxFrames ? StackCut::Depth
                                         : StackCut::NoFramePointer);

    // The function that a signal interrupted has left no return address.
    bool Skips = How && (How->IsSignalFrame || !How->saves(Arch.FP));
    bool IsOtherUse = How && !Skips && Arch.Machine == ELF::EM_X86_64 &&
                      How->CFARegister != Arch.FP;
    // Between the push of the frame pointer and its move, it is still intact.
    if (IsOtherUse && Next == 1 && How->CFAOffset <= 16)
      Skips = true;
    else if (IsOtherUse)
      return End(StackCut::NoFramePointer);
    const Site *Caller = Find((S.Chain[Next] & Arch.AddressMask) - 1);
    if (!Caller || !canReturnTo(Arch, *Caller))
      return End(StackCut::NoFramePointer);
    if (Skips)
      Sites.push_back(nullptr);
    Sites.push_back(Caller);
  }
}

StackCut takeUnwoundChain(const perf::Sample &S, SiteFinder Find,
                          SmallVectorImpl<const Site *> &Sites) {
  for (uint64_t Return : S.Chain.drop_front(!S.Chain.empty())) {
    if (Return <= static_cast<uint64_t>(StackCut::Last))
      return static_cast<StackCut>(Return);
    const Site *Caller = Find(Return - 1);
    if (!Caller)
      return StackCut::NoFile;
    Sites.push_back(Caller);
  }
  return StackCut::No;
}

} // namespace

std::optional<uint64_t> userAddress(const Architecture &Arch,
                                    const perf::Sample &S) {
  if (std::optional<uint64_t> PC = sampledRegister(S, Arch.PerfPC))
    return PC;
  if (!S.Chain.empty())
    return S.Chain.front();
  return S.IsInKernel ? std::nullopt : std::optional(S.IP);
}

StackCut unwind(const Architecture &Arch, const perf::Sample &S,
                SiteFinder Find, SmallVectorImpl<const Site *> &Sites) {
  if (S.Of->StackBytes)
    return StackWalk(Arch, S, Find).run(Sites);
  if (S.Of->UnwoundBytes)
    return takeUnwoundChain(S, Find, Sites);
  if (S.Of->SampleType & PERF_SAMPLE_CALLCHAIN)
    return followChain(Arch, S, Find, Sites);
  return StackCut::No;
}

void undoSkid(const Site &Exact, SmallVectorImpl<const Site *> &Sites) {
  // The function is still running, has made a call, or has returned.
  auto End = Sites.begin() + std::min<size_t>(Sites.size(), 3);
  auto Same = std::find_if(Sites.begin(), End, [&](const Site *Each) {
    return Each && Each->Function == Exact.Function;
  });
  if (Same != End)
    Sites.erase(Sites.begin(), Same + 1);
  Sites.insert(Sites.begin(), &Exact);
}

} // namespace jitsight::tool
