//===- AnalysisTest.cpp ---------------------------------------------------===//

#include "Analysis/Analysis.h"
#include "Code/LinkedELF.h"
#include "Profile/Warnings.h"
#include "Support/Files.h"
#include "Tool/PerfData.h"
#include "Views/Advice.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "gmock/gmock.h"

using namespace llvm;
using namespace jitsight::tool;
using namespace jitsight::test;
using testing::ElementsAre;
using testing::EndsWith;
using testing::HasSubstr;

namespace {

/// Follows processes and their code through a made-up perf.data and jitdumps.
class Analysing : public testing::Test {
protected:
  void SetUp() override {
    ASSERT_FALSE(sys::fs::current_path(Home));
    Home += "/analysis-XXXXXX";
    Home.c_str();
    ASSERT_TRUE(mkdtemp(Home.data()));
  }
  void TearDown() override { EXPECT_FALSE(sys::fs::remove_directories(Home)); }

  std::string dumpPath() const {
    std::string Pid = utostr(File.Pid);
    return (Home + Below + "/jitted-" + Pid + "-x/jit-" + Pid + ".dump").str();
  }

  void mapDump() {
    File.map(0x900000 + File.Pid % 16 * 0x1000, 0x1000, dumpPath());
  }

  /// Adds a function of 0x100 bytes to the dump of the current process.
  void load(StringRef Name, uint64_t Address) {
    std::string &Dump = Dumps[dumpPath()];
    if (Dump.empty())
      Dump = asWords({asPair(0x4a695444, 1), asPair(40, ELF::EM_X86_64),
                      asPair(0, File.Pid), 1, 0});
    std::string Rest = Name.str() + '\0' + std::string(0x100, '\x90');
    Dump += asWords({asPair(0, 56 + Rest.size()), File.Time += 10,
                     asPair(File.Pid, File.Tid), Address, Address, 0x100,
                     Dump.size()}) +
            Rest;
  }

  Expected<Analysed> tryAnalysis(StringRef Event = "") {
    Dumps[(Home + "/perf.data").str()] = File.Bytes; // It is written last.
    for (const auto &Each : Dumps) {
      EXPECT_FALSE(
          sys::fs::create_directories(sys::path::parent_path(Each.first)));
      cantFail(
          writeFile(Each.first, [&](raw_ostream &OS) { OS << Each.second; }));
    }
    return analyseFile((Home + "/perf.data").str(), Event);
  }

  /// The function of each sample, with "*" before JIT code.
  std::vector<std::string> leaves(StringRef Event = "") {
    P = cantFail(tryAnalysis(Event)).P;
    std::vector<std::string> Names;
    for (const Profile::Sample &S : P.Samples) {
      const FunctionEntry &F = P.Functions[P.leafOf(P.Stacks[S.Stack]).Owner];
      Names.push_back(((F.IsJIT ? "*" : "") + F.Name).str());
    }
    return Names;
  }

  SmallString<128> Home;
  StringRef Below = "/jit"; ///< Where in Home the processes have their folders.
  PerfData File;
  std::map<std::string, std::string> Dumps;
  Profile P;
};

TEST_F(Analysing, NamesAnAddressByWhatWasThereAtTheTime) {
  mapDump();
  File.map(0x10000, 0x1000, "//anon");
  File.sample(0x10010);
  load("first", 0x10000);
  File.sample(0x10010);
  load("second", 0x10080);
  File.sample(0x10010);
  File.sample(0x10090);
  File.sample(0x10180);
  EXPECT_THAT(leaves(), ElementsAre("*[unnamed JIT code]", "*first", "*first",
                                    "*second", "*[unnamed JIT code]"));
  EXPECT_THAT(P.Warnings, ElementsAre());
}

TEST_F(Analysing, AChildHasItsParentsCodeUpToTheForkAndUntilItsExec) {
  uint32_t Parent = File.Pid;
  mapDump();
  File.map(0x10000, 0x1000, "//anon");
  load("shared", 0x10000);
  File.fork(Parent + 1, Parent + 1);
  mapDump();
  load("child", 0x10100);
  File.Pid = File.Tid = Parent;
  load("parent", 0x10000);
  File.sample(0x10010);
  File.sample(0x10110);
  File.Pid = File.Tid = Parent + 1;
  File.sample(0x10010);
  File.sample(0x10110);
  File.name("other", /*IsExec=*/true);
  File.sample(0x10010);
  EXPECT_THAT(leaves(), ElementsAre("*parent", "*[unnamed JIT code]", "*shared",
                                    "*child", "[unknown]"));
}

TEST_F(Analysing, AThreadsIdIsAnotherThreadsOnceItHasEnded) {
  uint32_t Main = File.Pid;
  File.name("host");
  for (StringRef Name : {"scanner", ""}) {
    File.Tid = Main;
    File.fork(Main, Main + 1);
    if (!Name.empty())
      File.name(Name);
    File.sample(0x10010);
    File.exit();
  }
  ASSERT_EQ(leaves().size(), 2U);
  EXPECT_EQ(P.Threads[P.Samples[0].Thread].Name, "scanner");
  EXPECT_EQ(P.Threads[P.Samples[1].Thread].Name, "host");
}

TEST_F(Analysing, CallsNothingJITCodeWithoutAMapping) {
  File.map(0x10000, 0x1000, "//anon");
  File.sample(0x20000);
  File.sample(0);
  File.sample(0xffffffff81000000);
  File.sample(0xffffffff81000000, {PERF_CONTEXT_USER, 0x10010});
  EXPECT_THAT(leaves(),
              ElementsAre("[unknown]", "[unknown]", "[kernel]", "[kernel]"));
  EXPECT_EQ(P.Stacks[P.Samples[0].Stack].Cause, StackCut::NoMapping);
  EXPECT_THAT(
      P.Warnings,
      ElementsAre("2 of 4 samples are at addresses for which the "
                  "recording has no mapping, so their code is [unknown]"));
}

TEST_F(Analysing, FindsADumpWhoseMappingWasLost) {
  load("early", 0x10000);
  File.change(PERF_RECORD_LOST, asWords({0, 3}));
  File.sample(0x10010);
  load("late", 0x10000);
  File.sample(0x10010);
  // perf ends a file with the sum of the losses.
  File.change(PERF_RECORD_LOST_SAMPLES, asWords({3}));
  EXPECT_THAT(leaves(), ElementsAre("*early", "*late"));
  EXPECT_THAT(P.Warnings, ElementsAre("perf lost 3 records and kept 2 samples. "
                                      "Record at a lower frequency, with -F"));
}

TEST_F(Analysing, TakesALostDumpFromElsewhereOnlyIfItIsOfThisRun) {
  Below = "";
  auto NameIfStarted = [&](std::chrono::hours FromNow) {
    File = PerfData();
    File.startAt(
        std::chrono::nanoseconds(
            std::chrono::system_clock::now().time_since_epoch() + FromNow)
            .count());
    Dumps.clear();
    load("scan", 0x10000);
    File.change(PERF_RECORD_LOST, asWords({0, 3}));
    File.sample(0x10010);
    return leaves().front();
  };
  EXPECT_EQ(NameIfStarted(std::chrono::hours(-1)), "*scan");
  EXPECT_EQ(NameIfStarted(std::chrono::hours(1)), "[unknown]");
}

TEST_F(Analysing, WarnsOfADumpThatItsWriterDidNotFinish) {
  mapDump();
  File.map(0x10000, 0x1000, "//anon");
  load("flushed", 0x10000);
  load("buffered", 0x10100);
  File.sample(0x10010);
  File.sample(0x10110);
  Dumps[dumpPath()].pop_back();
  EXPECT_THAT(leaves(), ElementsAre("*flushed", "*[unnamed JIT code]"));
  EXPECT_THAT(P.Warnings, ElementsAre(HasSubstr("is cut off, so its last")));
  Dumps[dumpPath()].clear();
  leaves();
  EXPECT_THAT(P.Warnings, ElementsAre(HasSubstr("is cut off, so its last")));
}

TEST_F(Analysing, WarnsOfACutDumpWhoseLostCodeHasAnEarlierName) {
  mapDump();
  File.map(0x10000, 0x1000, "//anon");
  load("freed", 0x10000);
  load("lost", 0x10000);
  File.sample(0x10010);
  Dumps[dumpPath()].pop_back();
  EXPECT_THAT(leaves(), ElementsAre("*freed"));
  EXPECT_THAT(P.Warnings, ElementsAre(HasSubstr("those of earlier code")));
}

TEST_F(Analysing, AsksOnlyForTheTimesThatAreMissing) {
  mapDump();
  load("first", 0x10000);
  load("second", 0x10000);
  File.sample(0x10010);
  // The flag for stamps from the processor's counter.
  Dumps[dumpPath()][32] = 1;
  EXPECT_THAT(leaves(), ElementsAre("*second"));
  EXPECT_THAT(P.Warnings, ElementsAre(EndsWith("processor's counter")));
}

TEST_F(Analysing, DoesNotCallAMissingFileStripped) {
  File = PerfData({"cpu-clock"}, /*MoreFields=*/0);
  File.map(0x10000, 0x1000, (Home + "/libgone.so").str());
  File.sampleWith(0x10010, "");
  EXPECT_THAT(leaves(), ElementsAre("[unknown]"));
  EXPECT_THAT(gapsOf(P),
              ElementsAre(HasSubstr("'libgone.so' is gone or has changed")));
  EXPECT_EQ(howToGetNames(P, P.Functions.front()), "");
  P.Warnings.clear();
  EXPECT_THAT(howToGetNames(P, P.Functions.front()), HasSubstr("symbols"));
}

TEST_F(Analysing, CountsAnEventOnceThatWasAskedForTwice) {
  File = PerfData({"cycles:k", "cycles:u", "cycles/period=9/"});
  for (File.Event = 0; File.Event < 3; ++File.Event)
    File.sample(File.Event ? 0x10010 : 0xffffffff81000000);
  EXPECT_THAT(leaves(), ElementsAre("[kernel]", "[unknown]"));
  EXPECT_THAT(P.Warnings.front(), HasSubstr("has cycles more than once"));
}

TEST_F(Analysing, WarnsOfADumpThatIsGone) {
  mapDump();
  File.map(0x10000, 0x1000, "//anon");
  File.sample(0x10010);
  EXPECT_THAT(leaves(), ElementsAre("*[unnamed JIT code]"));
  EXPECT_THAT(
      P.Warnings,
      ElementsAre(EndsWith("this jitdump is gone, so its code has no names")));
}

TEST_F(Analysing, TakesThePreciseAddress) {
  mapDump();
  load("scan", 0x10000);
  File.sample(0x10010, {PERF_CONTEXT_USER, 0x10018});
  EXPECT_THAT(leaves(), ElementsAre("*scan"));
  EXPECT_EQ(P.leafOf(P.Stacks[0]).Offset, 0x10U);
}

TEST_F(Analysing, TakesTheFirstEventWithSamplesFromAllKindsOfCore) {
  File = PerfData({"faults", "apple_icestorm_pmu/cycles/",
                   "apple_firestorm_pmu/cycles/", "branches:u"});
  File.map(0x10000, 0x1000, "//anon");
  for (File.Event = 3; File.Event; --File.Event)
    File.sample(0x10010);
  EXPECT_EQ(leaves().size(), 2U);
  EXPECT_EQ(P.Event, "cycles");
  EXPECT_THAT(P.Warnings,
              ElementsAre("this is the profile of cycles alone, without "
                          "branches. --event chooses one in a perf.data"));
  EXPECT_EQ(leaves("Branches").size(), 1U);
  EXPECT_EQ(leaves("faults").size(), 0U);
  EXPECT_THAT(toString(tryAnalysis("misses").takeError()),
              EndsWith("it has no event 'misses'. It has: branches, "
                       "cycles, faults"));
}

/// This very program stands for one that was replaced while it runs.
TEST_F(Analysing, ReadsAReplacedProgramOnlyFromItsOwnFile) {
  std::unique_ptr<LinkedELF> Self = LinkedELF::open("/proc/self/exe");
  ASSERT_TRUE(Self);
  uint64_t Offset = 0;
  while (Self->codeAddress(Offset).value_or(0) < Self->entry())
    Offset += 4;
  struct stat Status = {};
  ASSERT_EQ(stat("/proc/self/exe", &Status), 0);
  auto NameWith = [&](const std::string &Identity, uint16_t Flags) {
    File = PerfData();
    File.Pid = File.Tid = getpid();
    File.Flags |= Flags;
    File.map(0x10000, Offset + 0x100, (Home + "/host (deleted)").str(),
             Identity);
    File.sample(0x10000 + Offset);
    return leaves().front();
  };
  EXPECT_EQ(NameWith(asWords({0, Status.st_ino, 0}), 0), "_start");
  EXPECT_EQ(NameWith(asWords({0, Status.st_ino + 1, 0}), 0), "[unknown]");

  std::string Id = std::string("\24\0\0\0", 4) + Self->buildId().str();
  Id.resize(24);
  if (!Self->buildId().empty()) {
    EXPECT_EQ(NameWith(Id, PERF_RECORD_MISC_MMAP_BUILD_ID), "_start");
  }
  Id[4] ^= 1;
  EXPECT_EQ(NameWith(Id, PERF_RECORD_MISC_MMAP_BUILD_ID), "[unknown]");
}

} // namespace
