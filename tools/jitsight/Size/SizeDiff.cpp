//===- SizeDiff.cpp - What grew and what shrank ---------------------------===//

#include "Size/SizeDiff.h"
#include "Support/Pairing.h"

#include "Model/Names.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

using namespace llvm;

namespace jitsight::tool {
namespace {

using Change = SizeDiff::Change;

constexpr const char *RowFormat = "{0,10} {1,9} {2,10} {3,10}  {4}\n";

std::vector<Identity> identify(const Statistics &S) {
  std::vector<Identity> Items;
  Items.reserve(S.Functions.size());
  for (const FunctionRow &F : S.Functions)
    Items.push_back({F.Name, F.Tier, F.Label, /*IsExact=*/false, F.Size});
  return Items;
}

uint64_t magnitude(const Change &C) {
  uint64_t Old = C.Old.value_or(0), New = C.New.value_or(0);
  return std::max(Old, New) - std::min(Old, New);
}

void printRow(const Change &C, raw_ostream &OS) {
  const char *Sign = C.delta() > 0 ? "+" : C.delta() < 0 ? "-" : "";
  std::string Share = "-";
  if (!C.Old)
    Share = "new";
  else if (!C.New)
    Share = "gone";
  else if (*C.Old)
    Share = formatv("{0}{1:P1}", Sign, double(magnitude(C)) / double(*C.Old));
  OS << formatv(RowFormat, Sign + std::to_string(magnitude(C)), Share,
                C.Old.value_or(0), C.New.value_or(0),
                C.OldName.empty() ? C.Name
                                  : C.Name + "  (was " + C.OldName + ")");
}

void writeSizes(const Change &C, json::OStream &J) {
  J.attribute("old_size", C.Old);
  J.attribute("new_size", C.New);
  J.attribute("delta", C.delta());
}

} // namespace

SizeDiff::SizeDiff(const Statistics &Old, const Statistics &New)
    : Total{"total", "", Old.Total.CodeBytes, New.Total.CodeBytes} {
  Pairing Pairs = pairUp(identify(Old), identify(New), Proof::AnySign);
  Changes.resize(Pairs.Count);
  auto Add = [&](const FunctionRow &F, size_t Number,
                 std::optional<uint64_t> &Size) {
    Change &C = Changes[Number];
    Size = Size.value_or(0) + F.Size;
    auto Sum = Pairs.SumNames.find(Number);
    std::string Name;
    appendDisplayName(Name, F.Tier,
                      Sum == Pairs.SumNames.end() ? F.Name : Sum->second,
                      F.Label);
    if (Name != C.Name)
      C.OldName = std::exchange(C.Name, Name);
  };
  for (auto [F, Number] : zip(Old.Functions, Pairs.Old))
    Add(F, Number, Changes[Number].Old);
  for (auto [F, Number] : zip(New.Functions, Pairs.New))
    Add(F, Number, Changes[Number].New);
  erase_if(Changes, [](const Change &C) { return C.Old == C.New; });
  sort(Changes, [](const Change &A, const Change &B) {
    return magnitude(A) != magnitude(B) ? magnitude(A) > magnitude(B)
                                        : A.Name < B.Name;
  });
}

void SizeDiff::sortByName() {
  sort(Changes,
       [](const Change &A, const Change &B) { return A.Name < B.Name; });
}

void SizeDiff::print(StatisticsFormat Format, size_t Limit,
                     raw_ostream &OS) const {
  ArrayRef<Change> Shown = ArrayRef(Changes).take_front(Limit);
  if (Format == StatisticsFormat::JSON) {
    json::OStream J(OS, /*IndentSize=*/1);
    J.object([&] {
      J.attribute("schema", StatisticsSchema);
      J.attributeObject("totals", [&] { writeSizes(Total, J); });
      J.attributeArray("changes", [&] {
        for (const Change &C : Shown)
          J.object([&] {
            J.attribute("name", C.Name);
            if (!C.OldName.empty())
              J.attribute("old_name", C.OldName);
            writeSizes(C, J);
          });
      });
    });
    OS << '\n';
    return;
  }

  OS << formatv(RowFormat, "Change", "%", "Old", "New", "Function");
  Change Rest{"(all others)", "", Total.Old, Total.New};
  for (const Change &C : Shown) {
    printRow(C, OS);
    *Rest.Old -= std::min(*Rest.Old, C.Old.value_or(0));
    *Rest.New -= std::min(*Rest.New, C.New.value_or(0));
  }
  if (*Rest.Old || *Rest.New)
    printRow(Rest, OS);
  printRow(Total, OS);
}

} // namespace jitsight::tool
