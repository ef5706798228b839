//===- Comparison.cpp - An old profile against a new one ------------------===//

#include "Views/Comparison.h"
#include "Profile/SourceNames.h"
#include "Support/Messages.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace jitsight::tool {

Error checkComparable(const Profile &Old, const Profile &New) {
  if (Old.Event == New.Event || (Old.isTimed() && New.isTimed()))
    return Error::success();
  return fail("the old recording counts " + Old.Event + " and the new one " +
              New.Event +
              ", which cannot be compared. Record both with one -e");
}

static bool isNameless(const Profile::Function &F) {
  return !F.IsJIT && F.Name == "[unknown]";
}

static std::vector<Identity> identifyFunctions(const Profile &P) {
  std::vector<Identity> Items;
  Items.reserve(P.Functions.size());
  // Two builds of a host often have different file names, so the file counts
  // only for code that has no other name.
  for (const Profile::Function &F : P.Functions)
    Items.push_back({F.sourceName(), F.group(),
                     isNameless(F) ? F.Object : F.Label,
                     /*IsExact=*/!F.IsJIT || !F.SourceName.empty(), F.Size});
  return Items;
}

Pairing pairFunctions(const Profile &Old, const Profile &New) {
  return pairUp(identifyFunctions(Old), identifyFunctions(New));
}

void nameForComparison(Profile &Old, Profile &New) {
  nameFunctions({&Old, &New});
  Pairing Pairs = pairFunctions(Old, New);
  for (auto [P, Numbers] : {std::tie(Old, Pairs.Old), std::tie(New, Pairs.New)})
    for (auto [F, Number] : zip(P.Functions, Numbers))
      if (auto Sum = Pairs.SumNames.find(Number); Sum != Pairs.SumNames.end())
        F.SourceName = P.save(Sum->second);
}

/// Makes alike the functions that have one number. Summing their rows would
/// count a stack twice if one of them called another.
static Table makeJoinedTable(Profile P, ArrayRef<size_t> Numbers, Grouping By) {
  std::map<size_t, StringRef> Names;
  for (auto [F, Number] : zip(P.Functions, Numbers)) {
    F.Name = Names.try_emplace(Number, F.Name).first->second;
    F.Size = 0;
    if (!isNameless(F))
      F.Object = "";
  }
  return makeTable(P, By);
}

static Pairing pairCodeRows(const Profile &Old, const Table &OldTable,
                            const Profile &New, const Table &NewTable,
                            const Pairing &Functions) {
  std::map<Table::CodeKey, size_t> Known;
  auto Number = [&](const Profile &P, const Table::Row &R, size_t Function) {
    Table::CodeKey Key =
        codeKey(P, OldTable.By, R, Function, withoutFolder(P.Places[R.Place]));
    return Known.try_emplace(std::move(Key), Known.size()).first->second;
  };
  Pairing Rows;
  for (const Table::Row &R : OldTable.Rows)
    Rows.Old.push_back(Number(Old, R, Functions.Old[R.Function]));
  for (const Table::Row &R : NewTable.Rows)
    Rows.New.push_back(Number(New, R, Functions.New[R.Function]));
  Rows.Count = Known.size();
  return Rows;
}

static std::vector<Identity> identifyRows(const Table &T) {
  std::vector<Identity> Items;
  Items.reserve(T.Rows.size());
  for (const Table::Row &R : T.Rows)
    Items.push_back({R.sourceName(), R.Tier, R.Label,
                     /*IsExact=*/T.By != Grouping::Object, R.Size});
  return Items;
}

static void addRow(Table::Row &&Part, std::optional<Table::Row> &Sum) {
  if (!Sum) {
    Sum = std::move(Part);
    return;
  }
  for (Comparison::Measure Of : {&Table::Row::Samples, &Table::Row::Self,
                                 &Table::Row::Total, &Table::Row::Compile})
    (*Sum).*Of += Part.*Of;
}

StringRef Comparison::Row::oldName() const {
  return Old && New && Old->Name != New->Name ? Old->Name : "";
}

StringRef Comparison::Row::oldSourceName() const {
  return Old && New && Old->sourceName() != New->sourceName()
             ? Old->sourceName()
             : "";
}

int64_t Comparison::Row::change(Measure Of) const {
  return static_cast<int64_t>((New ? (*New).*Of : 0) - (Old ? (*Old).*Of : 0));
}

Comparison compare(const Profile &Old, const Profile &New, Grouping By,
                   RowOrder Order) {
  bool IsCode = By == Grouping::Function || By == Grouping::Line;
  Pairing Functions = IsCode ? pairFunctions(Old, New) : Pairing();
  Table Before =
      IsCode ? makeJoinedTable(Old, Functions.Old, By) : makeTable(Old, By);
  Table After =
      IsCode ? makeJoinedTable(New, Functions.New, By) : makeTable(New, By);
  Pairing Pairs = IsCode ? pairCodeRows(Old, Before, New, After, Functions)
                         : pairUp(identifyRows(Before), identifyRows(After));

  Comparison C;
  C.By = By;
  C.OldWhole = Before.Whole;
  C.NewWhole = After.Whole;
  C.Rows.resize(Pairs.Count);
  for (auto [R, Number] : zip(Before.Rows, Pairs.Old))
    addRow(std::move(R), C.Rows[Number].Old);
  for (auto [R, Number] : zip(After.Rows, Pairs.New))
    addRow(std::move(R), C.Rows[Number].New);
  for (const auto &[Number, Name] : Pairs.SumNames)
    for (auto *Side : {&C.Rows[Number].Old, &C.Rows[Number].New})
      if (*Side) {
        (*Side)->SourceName = New.save(Name);
        (*Side)->Text = (*Side)->labelledName();
      }

  if (Order == RowOrder::Compile)
    C.Key = &Table::Row::Compile;
  else if (Order == RowOrder::Total || (Order == RowOrder::Usual && !IsCode))
    C.Key = &Table::Row::Total;
  if (By != Grouping::Phase || Order != RowOrder::Usual)
    stable_sort(C.Rows, [&](const auto &A, const auto &B) {
      return std::abs(A.change(C.Key)) > std::abs(B.change(C.Key));
    });
  return C;
}

} // namespace jitsight::tool
