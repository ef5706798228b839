//===- Pairing.cpp - The same function in two runs ------------------------===//

#include "Support/Pairing.h"

#include "Model/Names.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"

#include <map>
#include <optional>

using namespace llvm;

namespace jitsight::tool {

/// A counter is a word of digits behind a separator, or an address. That leaves
/// out "sha256" and "array<int, 4>", whose numbers mean something.
static std::string withoutCounters(StringRef Name) {
  std::string Stem;
  while (!Name.empty()) {
    char C = Name.front();
    Stem += C;
    Name = Name.drop_front();
    if (!StringRef("_.#$").contains(C))
      continue;
    StringRef Word = Name.take_while(isAlnum);
    // In a mangled name, a capital follows.
    StringRef Hex = Word.substr(2).take_while(
        [](char Digit) { return isHexDigit(Digit) && !isUpper(Digit); });
    bool IsAddress = Word.starts_with("0x") && Hex.size() >= 8;
    if (IsAddress)
      Word = Word.take_front(2 + Hex.size());
    if (IsAddress || (!Word.empty() && all_of(Word, isDigit))) {
      Stem += '*';
      Name = Name.drop_front(Word.size());
    }
  }
  return Stem;
}

/// As a profiler shows it, which is all that another producer's dump tells.
static std::string flatten(const Identity &Item, StringRef Name) {
  std::string Text;
  appendDisplayName(Text, Item.Tier, Name, Item.Label);
  return Text;
}

namespace {

/// The items of one list that have one name.
struct Member {
  uint64_t Size = 0;
  std::optional<size_t> *Number = nullptr; ///< Its own, or its family's.
  std::optional<size_t> OwnNumber;
};

/// The names that differ only in counters, in the old and in the new list.
struct Family {
  std::string Stem;
  StringMap<Member> Sides[2];
  std::optional<size_t> Number; ///< Of those that are summed.
  size_t Pairs = 0;             ///< Of those that are not.

  void findPairs(Proof Needed);
};

} // namespace

void Family::findPairs(Proof Needed) {
  std::map<uint64_t, size_t> OfSize;
  for (StringMap<Member> &Side : Sides)
    for (auto &Entry : Side) {
      ++OfSize[Entry.second.Size];
      Entry.second.Number = &Number;
    }
  bool HaveSameNames = Sides[0].size() == Sides[1].size() &&
                       all_of(Sides[0].keys(), [&](StringRef Name) {
                         return Sides[1].contains(Name);
                       });
  for (auto &Entry : Sides[0]) {
    Member &Old = Entry.second;
    auto New = Sides[1].find(Entry.first());
    if (New == Sides[1].end())
      continue;
    bool HasSameSize = Old.Size && Old.Size == New->second.Size;
    if (Needed == Proof::OwnSize ? HasSameSize && OfSize[Old.Size] == 2
                                 : HasSameSize || HaveSameNames) {
      Old.Number = New->second.Number = &Old.OwnNumber;
      ++Pairs;
    }
  }
}

Pairing pairUp(ArrayRef<Identity> Old, ArrayRef<Identity> New, Proof Needed) {
  StringMap<Family> Families;
  std::vector<Member *> MemberOf;
  for (unsigned Side : {0, 1})
    for (const Identity &Item : Side ? New : Old) {
      std::string Stem =
          Item.IsExact ? Item.Name.str() : withoutCounters(Item.Name);
      Family &Relatives = Families[flatten(Item, Stem)];
      Relatives.Stem = std::move(Stem);
      Member &M = Relatives.Sides[Side][flatten(Item, Item.Name)];
      M.Size = std::max(M.Size, Item.Size);
      MemberOf.push_back(&M);
    }
  for (auto &Relatives : Families)
    Relatives.second.findPairs(Needed);

  Pairing Result;
  for (Member *M : MemberOf) {
    if (!*M->Number)
      *M->Number = Result.Count++;
    (Result.Old.size() < Old.size() ? Result.Old : Result.New)
        .push_back(M->Number->value_or(0));
  }
  for (const auto &Entry : Families)
    if (const Family &F = Entry.second;
        F.Number &&
        std::max(F.Sides[0].size(), F.Sides[1].size()) > F.Pairs + 1)
      Result.SumNames[*F.Number] = F.Stem;
  return Result;
}

} // namespace jitsight::tool
