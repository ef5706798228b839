//===- PerfReaderTest.cpp -------------------------------------------------===//

#include "Perf/Format.h"
#include "Perf/Reader.h"
#include "Tool/PerfData.h"

#include "llvm/ADT/StringExtras.h"

#include "gmock/gmock.h"

using namespace llvm;
using namespace jitsight::tool;
using namespace jitsight::test;
using testing::ElementsAre;

namespace {

constexpr uint64_t DeferredMark = -640, InKernel = 0xffffffff81000000;
constexpr uint32_t DeferredRecord = 22;

/// A line for each sample and each change of name, and for an error.
std::vector<std::string> recordsIn(StringRef Bytes) {
  std::vector<std::string> Lines;
  perf::Reader Reader([&](const perf::Record &R) {
    if (const auto *N = std::get_if<perf::Naming>(&R.Body))
      Lines.push_back(N->Name.str());
    if (const auto *S = std::get_if<perf::Sample>(&R.Body)) {
      Lines.push_back(utohexstr(S->IP & 0xffff) + ":");
      for (uint64_t Address : S->Chain)
        Lines.back() += " " + utohexstr(Address);
      for (uint64_t Value : S->Registers)
        Lines.back() += " r" + utostr(Value);
      Lines.back() += S->Stack;
    }
  });
  std::string Damage = toString(Reader.readFile(Bytes));
  Reader.finish();
  if (!Damage.empty())
    Lines.push_back(Damage);
  return Lines;
}

TEST(PerfReader, OrdersRecordsAcrossOneRound) {
  PerfData File;
  File.Time = 500;
  File.sample(0x1);
  File.endRound();
  File.Time = 200;
  File.name("early");
  File.Time = 600;
  File.sample(0x2);
  File.endRound();
  File.Time = 550;
  File.name("late");
  EXPECT_THAT(recordsIn(File.Bytes),
              ElementsAre("early", "1: 1", "late", "2: 2"));
}

TEST(PerfReader, KeepsTheUsersPartOfAChain) {
  PerfData File;
  File.sample(InKernel,
              {PERF_CONTEXT_KERNEL, InKernel, PERF_CONTEXT_USER, 0xa, 0xb});
  File.sample(InKernel, {PERF_CONTEXT_KERNEL, InKernel});
  EXPECT_THAT(recordsIn(File.Bytes), ElementsAre("0: A B", "0:"));
}

TEST(PerfReader, FindsRegistersAndStackBehindOtherFields) {
  PerfData File({"cycles"}, PERF_SAMPLE_CPU | PERF_SAMPLE_READ |
                                PERF_SAMPLE_RAW | PERF_SAMPLE_BRANCH_STACK |
                                PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER);
  std::string Before = asWords({1, 99, asPair(4, 0), 1, 0, 0, 0});
  File.sampleWith(0x1, Before +
                           asWords({PERF_SAMPLE_REGS_ABI_64, 6, 7, 8, 16}) +
                           " copied.not this" + asWords({8}));
  // A thread of the kernel has neither.
  File.sampleWith(0x2, Before + asWords({PERF_SAMPLE_REGS_ABI_NONE, 0}));
  EXPECT_THAT(recordsIn(File.Bytes), ElementsAre("1: r6 r7 r8 copied.", "2:"));
}

TEST(PerfReader, TakesTheSizeOfALongRecordFromBeforeIt) {
  PerfData File({"cycles"}, PERF_SAMPLE_STACK_USER);
  size_t Start = File.Bytes.size();
  std::string Stack(MaxTimerStackBytes, 'x');
  File.sampleWith(0x1,
                  asWords({Stack.size()}) + Stack + asWords({Stack.size()}));
  auto WithSize = [&](uint32_t Size) {
    return std::string(File.Bytes)
        .insert(Start, asWords({asPair(perf::LongSizeRecord, Size)}));
  };
  uint32_t Size = File.Bytes.size() - Start;
  EXPECT_THAT(recordsIn(WithSize(Size)), ElementsAre("1:" + Stack));
  EXPECT_THAT(recordsIn(WithSize(Size + 8)), ElementsAre("it is cut off"));
  for (uint32_t Wrong : {0u, Size - 8, UINT32_MAX})
    EXPECT_THAT(recordsIn(WithSize(Wrong)),
                ElementsAre("it has a damaged record"));
}

TEST(PerfReader, JoinsDeferredChainsByThreadAndCookie) {
  PerfData File;
  File.sample(0x1, {PERF_CONTEXT_KERNEL, InKernel, DeferredMark, 7});
  File.sample(0x2, {DeferredMark, 7});
  ++File.Tid;
  File.sample(0x3, {DeferredMark, 7});
  File.change(DeferredRecord, asWords({7, 1, 0xc}));
  --File.Tid;
  File.change(DeferredRecord, asWords({7, 2, 0xa, 0xb}));
  EXPECT_THAT(recordsIn(File.Bytes), ElementsAre("3: C", "1: A B", "2: A B"));
}

TEST(PerfReader, KeepsASampleWhoseChainNeverComes) {
  PerfData File;
  File.sample(0x1, {DeferredMark, 7});
  File.sample(0x2, {DeferredMark, 8});
  File.change(DeferredRecord, asWords({9, 1, 0xa}));
  File.sample(0x3, {DeferredMark, 10});
  File.name("next", /*IsExec=*/true);
  File.sample(0x4, {DeferredMark, 11});
  EXPECT_THAT(recordsIn(File.Bytes),
              ElementsAre("1:", "2:", "3:", "next", "4:"));
}

TEST(PerfReader, DeliversWhatCameBeforeACutOrDamage) {
  PerfData File;
  File.sample(0x1);
  size_t Whole = File.Bytes.size();
  File.sample(0x2);
  for (size_t Size = Whole + 1; Size < File.Bytes.size(); ++Size)
    EXPECT_THAT(recordsIn(File.Bytes.substr(0, Size)),
                ElementsAre("1: 1", "it is cut off"));

  File.sampleWith(0x3, asWords({UINT64_MAX / 8 + 2, 0}));
  EXPECT_THAT(recordsIn(File.Bytes),
              ElementsAre("1: 1", "2: 2", "it has a damaged record"));
}

TEST(PerfReader, NamesEventsWithoutTheirUnitOrTerms) {
  for (StringRef Name :
       {"cycles", "cycles:Pu", "cpu-cycles:u", "cpu_atom/cycles/u",
        "apple_icestorm_pmu/cycles/", "armv8_cortex_a53/cycles:P/",
        "cycles/period=9/u", "cycles/no-inherit/", "any/cycles,freq=99/"})
    EXPECT_EQ(perf::plainEventName(Name), "cycles") << Name.str();
  EXPECT_EQ(perf::plainEventName("sched:sched_switch"), "sched:sched_switch");
  EXPECT_EQ(perf::plainEventName("cpu/period=9,event=0x3c,umask=1/"),
            "event=0x3c,umask=1");
}

} // namespace
