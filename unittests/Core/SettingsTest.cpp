//===- SettingsTest.cpp ---------------------------------------------------===//

#include "Core/Settings.h"
#include "Model/CodeObject.h"

#include "gmock/gmock.h"

using namespace jitsight;
using testing::HasSubstr;

/// Returns the message, which is empty on success.
static std::string set(Settings &S, llvm::StringRef Name,
                       llvm::StringRef Value) {
  llvm::Expected<const Setting &> Which = findSetting(Name);
  return toString(Which ? Which->apply(Name, Value, S) : Which.takeError());
}

TEST(Settings, TakesOutputsAsPeopleTypeThem) {
  for (const char *Value :
       {"jitdump,perf-map", "JitDump, PERF_MAP,", " perfmap jitdump ",
        "perf map;jit-dump", "jitdump,,perf-map,jitdump\r"}) {
    Settings S;
    EXPECT_EQ(set(S, "Outputs", Value), "") << Value;
    EXPECT_EQ(S.outputs(),
              (OutputSet{OutputKind::JitDump, OutputKind::PerfMap}))
        << Value;
  }
}

TEST(Settings, NamesAWrongValueAndTheValidOnes) {
  Settings S;
  EXPECT_EQ(set(S, "JITSIGHT", "jitdmup,stats"),
            "JITSIGHT: unknown value 'jitdmup'; the valid values are stats, "
            "jitdump, image, perf-map, gdb, none");
  EXPECT_EQ(S.outputs(), OutputSet{OutputKind::Statistics});
  EXPECT_THAT(set(S, "stacks", "deep"), HasSubstr("full, plain, none"));
  EXPECT_THAT(set(S, "tier_prefix", "maybe"), HasSubstr("are on, off"));
  EXPECT_THAT(set(S, "colour", "red"), HasSubstr("outputs, dir, stats-file"));
  EXPECT_LT(set(S, "keep", std::string(100000, 'x')).size(), 200u);
  EXPECT_THAT(set(S, "dir", std::string(100000, 'x')), HasSubstr("shorter"));
}

TEST(Settings, ReadsSizes) {
  for (auto [Value, Bytes] : {std::pair("4096", uint64_t(4096)),
                              {"2k", 2048},
                              {"1.5 MiB", 3 << 19},
                              {"1GB", 1 << 30},
                              {"1_000", 1000},
                              {"Unlimited", UINT64_MAX}}) {
    Settings S;
    EXPECT_EQ(set(S, "max-bytes", Value), "") << Value;
    EXPECT_EQ(S.MaxBytes, Bytes) << Value;
  }
  for (const char *Value :
       {"", "0", "-1", "1,000", "lots", "4X", "1.2.3", "G", "99999999999T"}) {
    Settings S;
    EXPECT_THAT(set(S, "max-bytes", Value), HasSubstr("not a size")) << Value;
    EXPECT_EQ(S.MaxBytes, Settings().MaxBytes);
  }
}

TEST(Settings, AStatisticsFileImpliesStatisticsUnlessOutputsAreNone) {
  Settings S;
  ASSERT_EQ(set(S, "stats-file", "out.json"), "");
  EXPECT_THAT(S.StatsFile, testing::MatchesRegex("/.*/out\\.json"));
  EXPECT_EQ(S.outputs(), OutputSet{OutputKind::Statistics});
  ASSERT_EQ(set(S, "outputs", "image"), "");
  EXPECT_EQ(S.outputs(),
            (OutputSet{OutputKind::Statistics, OutputKind::Image}));
  ASSERT_EQ(set(S, "outputs", "none"), "");
  EXPECT_EQ(S.outputs(), OutputSet());
}

TEST(Settings, FiltersByNameOrSymbol) {
  Settings S;
  ASSERT_EQ(set(S, "filter", "query_*, ns::*, ! *_cold,"), "");
  EXPECT_TRUE(S.passesFilter("query_1", "query_1"));
  EXPECT_TRUE(S.passesFilter("ns::f()", "_ZN2ns1fEv"));
  EXPECT_FALSE(S.passesFilter("query_cold", "query_cold"));
  EXPECT_FALSE(S.passesFilter("main", "main"));
  ASSERT_EQ(set(S, "filter", "!_ZN*"), "");
  EXPECT_TRUE(S.passesFilter("main", "main"));
  EXPECT_FALSE(S.passesFilter("ns::f()", "_ZN2ns1fEv"));
}
