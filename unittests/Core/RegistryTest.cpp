//===- RegistryTest.cpp ---------------------------------------------------===//

#include "Core/Registry.h"
#include "Core/Snapshot.h"

#include "llvm/ADT/STLExtras.h"

#include "gtest/gtest.h"

#include <random>
#include <set>
#include <thread>
#include <unistd.h>

using namespace jitsight;

namespace {

void ignore(const CodeObject &) {}

/// What the registry should do, done in the plainest way.
struct Model {
  struct Entry {
    uint64_t Start, Size;
    std::string Name, Tier;
    OwnerKey Owner;
    unsigned Object;
  };

  const Entry *find(uint64_t Address) const {
    auto It = llvm::find_if(
        Live, [&](const Entry &E) { return Address - E.Start < E.Size; });
    return It == Live.end() ? nullptr : &*It;
  }

  void add(const std::vector<Entry> &Object) {
    for (const Entry &New : Object) {
      std::vector<unsigned> Reused;
      for (const Entry &Old : Live)
        if (Old.Start < New.Start + New.Size &&
            New.Start < Old.Start + Old.Size)
          Reused.push_back(Old.Object);
      llvm::erase_if(Live, [&](const Entry &E) {
        return llvm::is_contained(Reused, E.Object);
      });
      Lifetime += New.Size;
    }
    llvm::append_range(Live, Object);
  }

  std::vector<Entry> Live;
  uint64_t Lifetime = 0;
};

void add(Registry &R, const std::vector<Model::Entry> &Object) {
  CodeObject Code;
  Code.Tier = Object.front().Tier;
  Code.Name = Code.save("object" + std::to_string(Object.front().Object));
  for (const Model::Entry &E : Object)
    Code.Functions.push_back(
        {E.Name, E.Name, E.Start, static_cast<uint32_t>(E.Size), false});
  R.removeOverlapped(Code, ignore);
  R.add(Object.front().Owner, nullptr, Code, {});
}

void expectSameAnswer(const Registry &R, const Model &M, uint64_t Address) {
  AddressInfo Info;
  const Model::Entry *Expected = M.find(Address);
  ASSERT_EQ(R.findAddress(Address, Info), Expected != nullptr) << Address;
  if (!Expected)
    return;
  EXPECT_EQ(Info.Name, Expected->Name);
  EXPECT_EQ(Info.Tier, Expected->Tier);
  EXPECT_EQ(Info.Start, Expected->Start);
  EXPECT_EQ(Info.Size, Expected->Size);
  EXPECT_EQ(Info.Offset, Address - Expected->Start);
}

Statistics statisticsOf(const Registry &R) {
  Snapshot Now(R);
  Statistics S = {R.totals().first,
                  Now.totals(GroupBy::Tier),
                  Now.totals(GroupBy::JITDylib),
                  Now.totals(GroupBy::Object),
                  {}};
  Now.forEachFunction([&](const FunctionRow &F) { S.Functions.push_back(F); });
  return S;
}

uint64_t bytesOfPages(const Model &M) {
  std::set<uint64_t> Pages;
  for (const Model::Entry &E : M.Live)
    Pages.insert(
        {E.Start / getpagesize(), (E.Start + E.Size - 1) / getpagesize()});
  return Pages.size() * getpagesize();
}

void expectGroupsAddUp(const Registry &R) {
  Statistics S = statisticsOf(R);
  for (const auto *Groups : {&S.Tiers, &S.JITDylibs, &S.Objects}) {
    Totals Sum;
    for (const auto &Group : *Groups)
      Sum += Group.second;
    for (const Counter &C : Counters)
      EXPECT_EQ(Sum.*C.Field, S.Total.*C.Field) << C.Key;
  }
}

} // namespace

TEST(Registry, AgreesWithAModel) {
  for (unsigned Seed = 1; Seed <= 4; ++Seed) {
    SCOPED_TRACE(Seed);
    std::mt19937 Random(Seed);
    Registry R;
    R.keepHistory(Seed % 2);
    Model M;
    uint64_t Space = uint64_t(20000) << Seed, Peak = 0;
    for (unsigned Step = 0; Step < 200; ++Step) {
      OwnerKey Owner = 1 + Random() % 40, Other = 1 + Random() % 40;
      unsigned Action = Random() % 10;
      if (Action < 7) {
        std::vector<Model::Entry> Object;
        std::string Tier = Step % 3 ? "O" + std::to_string(Step % 3) : "";
        uint64_t Address = 1 + Random() % Space;
        for (unsigned N = 1 + Random() % (Step % 8 ? 4 : 200); N; --N) {
          uint64_t Size = 1 + Random() % 40;
          Object.push_back({Address, Size, "f" + std::to_string(Random()), Tier,
                            Owner, Step});
          Address += Size + Random() % 3 * 20;
        }
        add(R, Object);
        M.add(Object);
      } else if (Action < 9) {
        R.remove(Owner, ignore);
        llvm::erase_if(M.Live, [&](const auto &E) { return E.Owner == Owner; });
      } else {
        R.transfer(Other, Owner);
        for (Model::Entry &E : M.Live)
          E.Owner = E.Owner == Owner ? Other : E.Owner;
      }

      for (unsigned Probe = 0; Probe < 4 && !M.Live.empty(); ++Probe) {
        const Model::Entry &E = M.Live[Random() % M.Live.size()];
        for (uint64_t Address : {E.Start - 1, E.Start, E.Start + E.Size - 1,
                                 E.Start + E.Size, Random() % Space})
          expectSameAnswer(R, M, Address);
      }
      ASSERT_EQ(R.totals().first.LiveFunctions, M.Live.size());
      ASSERT_EQ(R.totals().first.CodeBytes, M.Lifetime);
      ASSERT_EQ(R.totals().second.LiveCodePageBytes, bytesOfPages(M));
      Peak = std::max(Peak, bytesOfPages(M));
      ASSERT_EQ(R.totals().second.PeakCodePageBytes, Peak);
    }
    expectGroupsAddUp(R);
  }
}

TEST(Registry, TheEndsOfTheAddressSpaceAreMisses) {
  Registry R;
  add(R, {{0x1000, 16, "f", "", 1, 0}});
  AddressInfo Info;
  EXPECT_FALSE(R.findAddress(0, Info));
  EXPECT_FALSE(R.findAddress(UINT64_MAX, Info));
}

TEST(Registry, CutsLongNamesBetweenCharacters) {
  std::string Name;
  for (int I = 0; I < 200; ++I)
    Name += "\xc3\xa4";
  Registry R;
  add(R, {{0x1000, 16, Name, Name, 1, 0}});
  AddressInfo Info;
  ASSERT_TRUE(R.findAddress(0x1000, Info));
  EXPECT_EQ(Info.Name, Name.substr(0, 254));
  EXPECT_EQ(Info.Tier, Name.substr(0, 62));
  EXPECT_EQ(R.describe(0x1000)->Name, Name);
}

TEST(Registry, ListsRemovedFunctionsOnlyWithAHistory) {
  for (bool History : {false, true}) {
    Registry R;
    R.keepHistory(History);
    add(R, {{0x1000, 16, "small", "", 1, 0}});
    add(R, {{0x2000, 32, "large", "", 2, 1}});
    R.remove(2, ignore);
    Statistics S = statisticsOf(R);
    ASSERT_EQ(S.Functions.size(), History ? 2u : 1u);
    EXPECT_EQ(S.Functions.front().Name, History ? "large" : "small");
    EXPECT_EQ(S.Functions.front().Live, !History);
    EXPECT_EQ(S.Objects["object1"].CodeBytes, 32u);
    EXPECT_EQ(S.Objects["object1"].LiveCodeBytes, 0u);
  }
}

TEST(Registry, BoundsTheNamesOfRemovedObjects) {
  Registry R;
  for (unsigned I = 0; I < Registry::MaxRemovedGroups + 10; ++I) {
    add(R, {{0x1000, 16, "f", "", 1, I}});
    R.remove(1, ignore);
  }
  Statistics S = statisticsOf(R);
  EXPECT_EQ(S.Objects.size(), Registry::MaxRemovedGroups + 1);
  EXPECT_EQ(S.Objects[Registry::OtherGroup].Functions, 10u);
  expectGroupsAddUp(R);
}

TEST(Registry, ReadersSeeWholeAnswersWhileItChanges) {
  Registry R;
  add(R, {{0x100, 16, "stays", "", 100, 0}});
  std::atomic<bool> Done{false};
  std::thread Reader([&] {
    for (uint64_t Address = 0; !Done; Address = (Address + 97) % 0x10000) {
      AddressInfo Info;
      ASSERT_TRUE(R.findAddress(0x100, Info));
      if (R.findAddress(0x1000 + Address, Info)) {
        ASSERT_EQ(Info.Name, std::to_string(Info.Start * Info.Size));
      }
    }
  });
  std::mt19937 Random(1);
  for (unsigned Step = 0; Step < 10000; ++Step) {
    uint64_t Start = 0x1000 + Random() % 0x10000, Size = 1 + Random() % 100;
    add(R, {{Start, Size, std::to_string(Start * Size), "", 1 + Step % 50, 0}});
    if (Step % 40 == 0)
      R.remove(1 + Random() % 50, ignore);
  }
  Done = true;
  Reader.join();
}
