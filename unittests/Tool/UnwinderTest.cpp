//===- UnwinderTest.cpp ---------------------------------------------------===//

#include "Unwind/Unwinder.h"
#include "Tool/PerfData.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/BinaryFormat/Dwarf.h"

#include <map>

#include "gmock/gmock.h"

using namespace llvm;
using namespace jitsight::tool;
using namespace jitsight::test;

namespace {

/// Function N has the addresses from N * 0x100 on, and one site for them all.
class Unwinding : public testing::Test {
protected:
  static constexpr uint64_t Top = 0x7000;

  Site &function(uint32_t Number, std::optional<Rule> How) {
    Site &S = Code[Number];
    S.Function = Number;
    S.How = std::move(How);
    return S;
  }

  Rule frameOf(int64_t Size) {
    Rule R;
    R.CFARegister = Arch->SP;
    R.CFAOffset = Size;
    R.Slots = {{Arch->ReturnAddress, -8}};
    return R;
  }

  static Rule outermost() {
    Rule R;
    R.IsOutermost = true;
    return R;
  }

  /// The functions from the innermost on, and "?" for a skipped one.
  std::string walk(perf::Sample S) {
    S.Of = &Event;
    auto Find = [&](uint64_t Address) -> const Site * {
      auto It = Code.find(Address >> 8);
      return It == Code.end() ? nullptr : &It->second;
    };
    SmallVector<const Site *> Sites = {Find(userAddress(*Arch, S).value_or(0))};
    Cut = unwind(*Arch, S, Find, Sites);
    if (S.IP)
      undoSkid(*Find(S.IP), Sites);
    return join(map_range(Sites,
                          [](const Site *Each) {
                            return Each ? utostr(Each->Function) : "?";
                          }),
                " ");
  }

  /// The stack pointer is at Top.
  std::string fromCopy(uint64_t PC, ArrayRef<uint64_t> Stack, uint64_t FP = 0) {
    std::vector<support::ulittle64_t> Registers(33, support::ulittle64_t(0));
    Registers[Arch->PerfNumbers[Arch->SP]] = Top;
    Registers[Arch->PerfNumbers[Arch->FP]] = FP;
    Registers[Arch->PerfPC] = PC;
    Event.RegisterMask = (uint64_t(1) << 33) - 1;
    std::string Bytes = asWords(Stack);
    perf::Sample S;
    S.Registers = Registers;
    S.Stack = Bytes;
    return walk(S);
  }

  std::string fromChain(ArrayRef<uint64_t> Chain, uint64_t Exact = 0) {
    std::vector<support::ulittle64_t> Words(Chain.begin(), Chain.end());
    Event.StackBytes = 0;
    Event.SampleType = PERF_SAMPLE_CALLCHAIN;
    Event.MaxFrames = 4;
    perf::Sample S;
    S.Chain = Words;
    S.IP = Exact;
    return walk(S);
  }

  void SetUp() override {
    Event.StackBytes = 4096;
    function(9, outermost());
  }

  const Architecture *Arch = Architecture::named("x86_64");
  perf::Event Event;
  std::map<uint64_t, Site> Code;
  StackCut Cut = StackCut::No;
};

TEST_F(Unwinding, FindsACallerByItsCallAndNotItsReturnAddress) {
  function(1, frameOf(16));
  function(2, frameOf(8));
  function(3, frameOf(64));
  EXPECT_EQ(fromCopy(0x110, {0xbad, 0x300, 0x910}), "1 2 9");
  EXPECT_EQ(Cut, StackCut::No);
}

TEST_F(Unwinding, TellsAFullCopyFromAnAbsentPage) {
  function(1, frameOf(1 << 20));
  auto CutWith = [&](uint32_t Asked, size_t Copied) {
    Event.StackBytes = Asked;
    fromCopy(0x110, std::vector<uint64_t>(Copied / 8));
    return Cut;
  };
  EXPECT_EQ(CutWith(8192, 8192), StackCut::StackCopy);
  EXPECT_EQ(CutWith(8192, 8184), StackCut::AbsentPage);
  // A record has no room for the largest copy beside the registers.
  EXPECT_EQ(CutWith(MaxStackBytes, 65288), StackCut::StackCopy);
  EXPECT_EQ(CutWith(MaxStackBytes, 61440), StackCut::AbsentPage);
  // The timer may stop after any of its parts.
  EXPECT_EQ(CutWith(MaxTimerStackBytes, TimerStackPart), StackCut::StackCopy);
  EXPECT_EQ(CutWith(MaxTimerStackBytes, 69632), StackCut::AbsentPage);
}

TEST_F(Unwinding, TrustsAFramePointerOnlyIfItLeadsToACall) {
  function(1, std::nullopt);
  Site &Caller = function(2, frameOf(8));
  Caller.CodeUpTo = "\x90\xff\xd0"; // callq *%rax
  EXPECT_EQ(fromCopy(0x110, {0, 0, 0x210, 0x910}, Top + 8), "1 2 9");
  EXPECT_EQ(Cut, StackCut::No);

  Caller.CodeUpTo = "\x90\x90\x90";
  EXPECT_EQ(fromCopy(0x110, {0, 0, 0x210, 0x910}, Top + 8), "1");
  EXPECT_EQ(Cut, StackCut::NoRule);
  Code[1].IsFileMissing = true;
  fromCopy(0x110, {0, 0, 0x210, 0x910}, Top + 8);
  EXPECT_EQ(Cut, StackCut::NoFile);
}

TEST_F(Unwinding, EndsWhereTheStackDoesNotMoveUp) {
  function(1, Rule::withFramePointer(*Arch));
  EXPECT_EQ(fromCopy(0x110, {Top, 0x110}, Top), "1 1");
  EXPECT_EQ(Cut, StackCut::DeadEnd);
}

TEST_F(Unwinding, DoesNotSayThatCodeWithARuleHasNone) {
  function(1, frameOf(8));
  Site &Caller = function(2, frameOf(8));
  EXPECT_EQ(fromCopy(0x110, {0x210, 0xbad0}), "1 2");
  EXPECT_EQ(Cut, StackCut::DeadEnd);
  Caller.IsDerived = true;
  EXPECT_EQ(fromCopy(0x110, {0x210, 0xbad0}), "1 2");
  EXPECT_EQ(Cut, StackCut::NoRule);
}

TEST_F(Unwinding, CrossesASignalFrameOnAArch64WithoutATable) {
  Arch = Architecture::named("aarch64");
  function(1, frameOf(16));
  function(2, std::nullopt).IsVDSO = true;
  function(3, Rule::atEntry(*Arch));
  // After the handler's frame: siginfo_t, the start of ucontext_t, and the
  // fault address. The interrupted leaf has its caller in x30.
  std::vector<uint64_t> Stack(100);
  uint64_t *Saved = &Stack[2 + 16 + 22 + 1];
  Stack[1] = 0x210;
  Saved[30] = 0x910;
  Saved[31] = Top + 4800;
  Saved[32] = 0x300;
  EXPECT_EQ(fromCopy(0x110, Stack), "1 2 3 9");
  EXPECT_EQ(Cut, StackCut::No);

  for (uint64_t Elsewhere : {Top - 0x1000, Top + 0x100000}) {
    Saved[31] = Elsewhere;
    EXPECT_EQ(fromCopy(0x110, Stack), "1 2 3");
    EXPECT_EQ(Cut, StackCut::OtherStack);
  }
}

TEST_F(Unwinding, ChecksTheKernelsChainAgainstTheRules) {
  function(1, Rule::atEntry(*Arch));
  function(2, Rule::withFramePointer(*Arch));
  function(3, frameOf(32)).How->Slots.push_back({Arch->FP, -16});
  EXPECT_EQ(fromChain({0x110, 0x210, 0x910}), "1 ? 2 9");
  EXPECT_EQ(Cut, StackCut::No);
  // This one uses the register for something else.
  EXPECT_EQ(fromChain({0x210, 0x310, 0x910}), "2 3");
  EXPECT_EQ(Cut, StackCut::NoFramePointer);
  EXPECT_EQ(fromChain({0x210, 0x210, 0x210, 0x210}), "2 2 2 2");
  EXPECT_EQ(Cut, StackCut::Depth);
}

TEST_F(Unwinding, UndoesSkidAcrossACallOrAReturn) {
  for (uint32_t Number : {1, 2, 3})
    function(Number, Rule::withFramePointer(*Arch));
  EXPECT_EQ(fromChain({0x120, 0x210, 0x910}, 0x110), "1 2 9");
  EXPECT_EQ(fromChain({0x100, 0x210, 0x910}, 0x208), "2 9");
  EXPECT_EQ(fromChain({0x120, 0x210, 0x910}, 0x3f0), "3 1 2 9");
}

} // namespace
