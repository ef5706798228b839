//===- PairingTest.cpp ----------------------------------------------------===//

#include "Support/Pairing.h"

#include "gmock/gmock.h"

using namespace jitsight::tool;
using testing::ElementsAre;
using testing::Pair;

namespace {

bool arePaired(const Identity &Old, const Identity &New) {
  return pairUp(Old, New).Count == 1;
}

Identity named(llvm::StringRef Name) { return {Name, "", ""}; }

TEST(Pairing, IgnoresGeneratedCounters) {
  for (auto [Old, New] : {std::pair("julia_f_812", "julia_f_9770"),
                          {"evalexpr_0_1", "evalexpr_12_3"},
                          {"scan.3", "scan.17"},
                          {"julia_#f#2_80", "julia_#f#5_91"},
                          {"query_7(int)", "query_8(int)"},
                          {"loop_0x7f3c2a1b4d50", "loop_0x7fe0c1d2e3f0"},
                          {"f_0x7f3c2a1b4d50B3v14", "f_0x7fe0c1d2e3f0B3v14"},
                          {"fs_3_partial", "fs_4_partial"}})
    EXPECT_TRUE(arePaired(named(Old), named(New))) << Old;
}

TEST(Pairing, KeepsNumbersThatMeanSomething) {
  for (auto [Old, New] : {std::pair("sha256", "sha512"),
                          {"f<int, 4>()", "f<int, 8>()"},
                          {"blur_3x3", "blur_5x5"},
                          {"f_1", "f_"},
                          {"f_1", "g_1"}})
    EXPECT_FALSE(arePaired(named(Old), named(New))) << Old;
  EXPECT_FALSE(arePaired({"read_16", "", "", true}, {"read_32", "", "", true}));
  EXPECT_FALSE(arePaired({"f", "", "q_1"}, {"f", "", "q_2"}));
  EXPECT_FALSE(arePaired({"f_1", "tier_1", ""}, {"f_2", "tier_2", ""}));
}

TEST(Pairing, SumsWhatOnlyACounterTellsApart) {
  Pairing P = pairUp({named("q_1"), named("q_2"), named("f_1")},
                     {named("q_2"), named("q_3"), named("f_2"), named("f_3")});
  EXPECT_THAT(P.Old, ElementsAre(0, 0, 1));
  EXPECT_THAT(P.New, ElementsAre(0, 0, 1, 1));
  EXPECT_THAT(P.SumNames, ElementsAre(Pair(0, "q_*"), Pair(1, "f_*")));
}

Identity sized(llvm::StringRef Name, uint64_t Size) {
  return {Name, "", "", /*IsExact=*/false, Size};
}

TEST(Pairing, ANameCountsOnlyWithASizeOfItsOwn) {
  const Identity Old[] = {sized("f_1", 10), sized("f_2", 20), sized("f_3", 30)};
  Pairing P =
      pairUp(Old, {sized("f_1", 10), sized("f_2", 30), sized("f_3", 20)});
  EXPECT_THAT(P.Old, ElementsAre(0, 1, 1));
  EXPECT_THAT(P.New, ElementsAre(0, 1, 1));
  const Identity Twins[] = {sized("f_1", 10), sized("f_2", 10)};
  EXPECT_EQ(pairUp(Twins, Twins).Count, 1U);
}

TEST(Pairing, SizesAreComparedByNameUnlessNamesHaveMoved) {
  const Identity Old[] = {sized("f_1", 10), sized("f_2", 20)};
  EXPECT_THAT(
      pairUp(Old, {sized("f_1", 20), sized("f_2", 10)}, Proof::AnySign).New,
      ElementsAre(0, 1));
  EXPECT_THAT(
      pairUp(Old, {sized("f_2", 10), sized("f_3", 25)}, Proof::AnySign).New,
      ElementsAre(0, 0));
}

TEST(Pairing, CopiesOfOneNameAreNoAmbiguity) {
  Pairing P = pairUp({named("f_1"), named("f_1")}, {named("f_2")});
  EXPECT_THAT(P.Old, ElementsAre(0, 0));
  EXPECT_THAT(P.New, ElementsAre(0));
}

TEST(Pairing, AFlatNameEqualsItsFields) {
  EXPECT_TRUE(arePaired(named("O2: f [q]"), {"f", "O2", "q"}));
}

} // namespace
