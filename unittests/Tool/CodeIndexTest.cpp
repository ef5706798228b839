//===- CodeIndexTest.cpp - Joining a manifest and a dump ------------------===//

#include "Code/CodeIndex.h"
#include "Code/InputCode.h"

#include "Format/JitDumpWriter.h"

#include "llvm/Support/FileSystem.h"

#include "gmock/gmock.h"

#include <fstream>
#include <random>

using namespace llvm;
using namespace jitsight;
using namespace jitsight::tool;
using manifest::Carrier;
using testing::ElementsAre;
using testing::HasSubstr;

namespace {

class CodeIndexTest : public testing::Test {
protected:
  static constexpr jitdump::Stamp Writer = {7, 7, 1};

  void SetUp() override {
    SmallString<128> Here;
    ASSERT_FALSE(sys::fs::current_path(Here));
    ASSERT_FALSE(sys::fs::createUniqueDirectory(Here + "/index", Folder));
    start(Carrier::File);
  }
  /// With the manifest beside the dump, as release 0.2 had it, or in it.
  void start(Carrier Where, const manifest::Stop &Stopped = {}) {
    In = Where;
    Manifest.clear();
    Dump.clear();
    manifest::appendMagic(Manifest);
    jitdump::appendHeader(Dump, HostMachine, Writer);
    manifest::appendProcess(records(), In, {Writer.Pid, 0, Stopped, "/src"});
  }
  Buffer &records() { return In == Carrier::Dump ? Dump : Manifest; }
  void TearDown() override {
    EXPECT_FALSE(sys::fs::remove_directories(Folder));
  }

  /// The size of a function is that of its \p Code.
  void dump(uint64_t Index, uint64_t Address, StringRef Name, StringRef Code) {
    jitdump::FunctionRecords F;
    F.Index = Index;
    F.Address = Address;
    F.Name = Name;
    F.Code = {Code.bytes_begin(), Code.size()};
    jitdump::appendFunction(Dump, F, Writer);
  }

  /// An object of one function, whose name would mislead a guess.
  void link(uint64_t Id, uint64_t Address, StringRef Code) {
    CodeObject Object;
    Object.Id = Object.FirstFunctionId = Id;
    Object.Tier = "tier one";
    Object.Functions.push_back(
        {"f", "a: f@plt", Address, static_cast<uint32_t>(Code.size())});
    manifest::appendAddition(records(), In, Id, Writer.Tid, Object,
                             [](const jitsight::Function &) { return true; });
    dump(Id, Address, "tier one: a: f@plt", Code);
  }

  void write(StringRef Name, ArrayRef<char> Bytes) {
    std::ofstream((Folder + "/" + Name).str(), std::ios::app)
        << std::string_view(Bytes.data(), Bytes.size());
  }

  static std::vector<std::string> describe(const CodeIndex &Index) {
    std::vector<std::string> Rows;
    for (const CodeIndex::Function &F : Index.functions())
      Rows.push_back((F.Owner->Tier + "|" + F.Name + "|" +
                      (F.IsStub ? "stub|" : "") +
                      (F.InDump ? F.InDump->Code : "none"))
                         .str());
    return Rows;
  }

  SmallString<128> Folder;
  Carrier In = Carrier::File;
  SmallVector<char, 0> Manifest, Dump;
};

TEST_F(CodeIndexTest, ADumpMayGrowInAnySteps) {
  start(Carrier::Dump);
  std::vector<std::string> Linked;
  for (uint64_t Id = 1; Id <= 40; ++Id) {
    link(Id, Id << 8, std::to_string(Id));
    manifest::appendRemoval(Dump, In, {Id, Id});
    Linked.push_back("tier one|a: f@plt|" + std::to_string(Id));
  }
  CodeIndex Index(Folder);
  std::mt19937 Random(1);
  for (ArrayRef<char> Rest = Dump; !Rest.empty();) {
    ArrayRef<char> Piece = Rest.take_front(Random() % 100);
    write("jit-7.dump", Piece);
    Rest = Rest.drop_front(Piece.size());
    ASSERT_EQ(toString(Index.update()), "");
  }
  EXPECT_EQ(toString(Index.checkWhole()), "");
  EXPECT_EQ(describe(Index), Linked);
  EXPECT_EQ(describe(InputCode(Folder).index()), Linked);
  EXPECT_EQ(Index.workingFolder(), "/src");
  ASSERT_EQ(Index.changes().size(), 80u);
  for (auto [I, C] : enumerate(Index.changes())) {
    EXPECT_EQ(C.First, I / 2);
    EXPECT_EQ(C.Kind, I % 2 ? C.Remove : C.Add);
  }
}

TEST_F(CodeIndexTest, NoNameIsLostToAManifestThatIsCutAnywhere) {
  for (uint64_t Id = 1; Id <= 3; ++Id)
    link(Id, Id << 8, std::to_string(Id));
  write("jit-7.dump", Dump);
  for (char Byte : Manifest) {
    CodeIndex Index(Folder);
    ASSERT_EQ(toString(Index.update()), "");
    ASSERT_EQ(Index.functions().size(), 3u);
    for (const CodeIndex::Function &F : Index.functions()) {
      EXPECT_EQ(F.displayName(), "tier one: a: f@plt");
      EXPECT_EQ(Index.code(F), std::to_string(F.Address >> 8));
    }
    write(manifest::FileName, Byte);
  }
}

TEST_F(CodeIndexTest, AManifestOfAnotherRunIsNotUsed) {
  link(1, 0x100, "code");
  link(2, 0x200, "code");
  write(manifest::FileName, Manifest);
  start(Carrier::File);
  dump(1, 0x100, "other", "code");
  write("jit-7.dump", Dump);
  CodeIndex Index(Folder);
  ASSERT_EQ(toString(Index.update()), "");
  EXPECT_THAT(describe(Index), ElementsAre("|other|code"));
  EXPECT_THAT(Index.gaps(), ElementsAre(HasSubstr("belongs to another dump")));
}

TEST_F(CodeIndexTest, JoinsADumpAndTheManifestOfLaterImages) {
  start(Carrier::Dump);
  link(1, 0x100, "first");
  write("jit-7.dump", Dump);
  In = Carrier::File;
  manifest::appendProcess(Manifest, In, {Writer.Pid, 2, {}, ""});
  manifest::appendRemoval(Manifest, In, {2, 1});
  link(3, 0x100, "second");
  write(manifest::FileName, Manifest);
  CodeIndex Index(Folder);
  ASSERT_EQ(toString(Index.update()), "");
  std::vector<std::pair<uint64_t, uint64_t>> Order;
  for (const CodeIndex::Change &C : Index.changes())
    Order.emplace_back(C.Time, Index.functions()[C.First].Owner->Id);
  EXPECT_THAT(Order,
              ElementsAre(std::pair(1, 1), std::pair(2, 1), std::pair(3, 3)));
}

TEST_F(CodeIndexTest, NoticesAStopThoughTheDumpDoesNotGrow) {
  start(Carrier::Dump);
  write("jit-7.dump", Dump);
  CodeIndex Index(Folder);
  ASSERT_EQ(toString(Index.update()), "");
  EXPECT_THAT(Index.gaps(), ElementsAre());

  constexpr uint64_t Stopped = 1500000000, Freed = Stopped + 10;
  size_t Size = Dump.size();
  start(Carrier::Dump, {Stopped, "no room", {{Freed, 0x100, 0x200}}});
  ASSERT_EQ(Dump.size(), Size);
  ASSERT_FALSE(sys::fs::remove(Folder + "/jit-7.dump"));
  write("jit-7.dump", Dump);
  ASSERT_EQ(toString(Index.update()), "");
  EXPECT_THAT(Index.gaps(),
              ElementsAre(HasSubstr("1.50 s after it began: no room")));
  EXPECT_TRUE(Index.mayBeStale(0x100, 1, Freed));
  EXPECT_FALSE(Index.mayBeStale(0x100, 1, Freed - 1));
  EXPECT_FALSE(Index.mayBeStale(0x200, 1, Freed));
  EXPECT_FALSE(Index.mayBeStale(0x100, Stopped + 1, Freed));
}

TEST(Stop, CoversAllThatWasFreedInAFewRanges) {
  std::mt19937 Random(1);
  manifest::Stop S;
  std::vector<manifest::Stop::Range> Freed;
  // At first in one area, and much later all over.
  constexpr uint64_t Area = 1 << 20, Later = 10000;
  for (uint64_t Step = 1; Step < 400; ++Step) {
    bool IsLate = Step > 200;
    uint64_t Time = Step + IsLate * Later;
    uint64_t Start = Random() % (IsLate ? 100 * Area : Area);
    Freed.push_back({Time, Start, Start + 300});
    S.addStale(Time, Start, Start + 300);
    ASSERT_LE(S.Stale.size(), S.MaxRanges);
    for (manifest::Stop::Range R : Freed)
      ASSERT_TRUE(S.isStale(R.Time, R.Start, R.End));
  }
  EXPECT_FALSE(S.isStale(Later, 2 * Area, 2 * Area + 1));
}

TEST_F(CodeIndexTest, GuessesAlikeForAllCommands) {
  dump(0, 0x100, "O2: _Z1fv", "one");
  dump(0, 0x100, "O2: _Z1fv", "one"); // A replay.
  dump(0, 0x100, "O2: _Z1fv", "two");
  dump(0, 0x200, "O2: puts@plt [a: b]", "jump");
  dump(0, 0x300, "g [x@plt] [a: b]", "three");
  write("jit-7.dump", Dump);
  CodeIndex Followed(Folder);
  ASSERT_EQ(toString(Followed.update()), "");
  EXPECT_THAT(describe(Followed), ElementsAre("O2|f()|one", "O2|f()|two",
                                              "O2|puts@plt [a: b]|stub|jump",
                                              "|g [x@plt] [a: b]|three"));
  EXPECT_EQ(describe(InputCode(Folder).index()), describe(Followed));
}

TEST_F(CodeIndexTest, WhatAManifestLacksIsGuessed) {
  link(1, 0x100, "listed");
  dump(1, 0x200, "other", "same index");
  dump(2, 0x300, "last", "cut off");
  write(manifest::FileName, Manifest);
  write("jit-7.dump", ArrayRef(Dump).drop_back(4));
  InputCode Whole(Folder);
  EXPECT_THAT(describe(Whole.index()),
              ElementsAre("tier one|a: f@plt|listed", "|other|same index"));
  EXPECT_THAT(toString(Whole.takeDamage()), HasSubstr("cut off at byte"));
}

TEST_F(CodeIndexTest, AReusedAddressNamesWhatWasLinkedNearest) {
  uint64_t Index = 0;
  for (uint64_t Address : {0x500, 0x100, 0x600, 0x700, 0x100, 0x800})
    dump(Index++, Address, "f", "code");
  write("jit-7.dump", Dump);
  InputCode Whole(Folder);
  std::vector<size_t> Found;
  for (const CodeIndex::Function *Near : Whole.functions()) {
    Found.push_back(Whole.index().functionAt(0x103, *Near)->Number);
    EXPECT_FALSE(Whole.index().functionAt(0x104, *Near));
    EXPECT_FALSE(Whole.index().functionAt(0xff, *Near));
  }
  EXPECT_THAT(Found, ElementsAre(1, 1, 1, 4, 4, 4));
}

} // namespace
