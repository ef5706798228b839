//===- Comparison.cpp - An old profile against a new one ------------------===//

#include "Views/Comparison.h"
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
    Items.push_back({F.Name, F.group(), isNameless(F) ? F.Object : F.Label,
                     /*IsExact=*/!F.IsJIT, F.Size});
  return Items;
}

Pairing pairFunctions(const Profile &Old, const Profile &New) {
  return pairUp(identifyFunctions(Old), identifyFunctions(New));
}

/// Makes alike the functions that pairFunctions() takes for one. Summing their
/// rows would count a stack twice if one of them called another.
static Table makeJoinedTable(Profile P, Grouping By) {
  for (Profile::Function &F : P.Functions) {
    F.Size = 0;
    if (!isNameless(F))
      F.Object = "";
  }
  return makeTable(P, By);
}

static Pairing pairCodeRows(const Profile &Old, const Table &OldTable,
                            const Profile &New, const Table &NewTable) {
  Pairing Functions = pairFunctions(Old, New), Rows;
  std::map<std::pair<size_t, SourcePlace>, size_t> Known;
  auto Number = [&](size_t Function, const SourcePlace &Where) {
    return Known.try_emplace({Function, withoutFolder(Where)}, Known.size())
        .first->second;
  };
  for (const Table::Row &R : OldTable.Rows)
    Rows.Old.push_back(Number(Functions.Old[R.Function], Old.Places[R.Place]));
  for (const Table::Row &R : NewTable.Rows)
    Rows.New.push_back(Number(Functions.New[R.Function], New.Places[R.Place]));
  Rows.Count = Known.size();
  return Rows;
}

static std::vector<Identity> identifyRows(const Table &T) {
  std::vector<Identity> Items;
  Items.reserve(T.Rows.size());
  for (const Table::Row &R : T.Rows)
    Items.push_back(
        {R.Name, R.Tier, R.Label, /*IsExact=*/T.By != Grouping::Object});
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

int64_t Comparison::Row::change(Measure Of) const {
  return static_cast<int64_t>((New ? (*New).*Of : 0) - (Old ? (*Old).*Of : 0));
}

Comparison compare(const Profile &Old, const Profile &New, Grouping By,
                   RowOrder Order) {
  bool IsCode = By == Grouping::Function || By == Grouping::Line;
  Table Before = IsCode ? makeJoinedTable(Old, By) : makeTable(Old, By);
  Table After = IsCode ? makeJoinedTable(New, By) : makeTable(New, By);
  Pairing Pairs = IsCode ? pairCodeRows(Old, Before, New, After)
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
