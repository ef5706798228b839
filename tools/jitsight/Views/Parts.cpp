//===- Parts.cpp - The tiers, labels or objects of a profile --------------===//

#include "Views/Table.h"

#include "llvm/ADT/STLExtras.h"

#include <set>

using namespace llvm;

namespace jitsight::tool {

/// Some hosts call all their modules the same. Returns for each object its
/// largest function if that tells it from a namesake, or else None.
static std::vector<Profile::Index> tellObjectsApart(const Profile &P) {
  std::vector<Profile::Index> Largest(P.Objects.size(), Profile::None);
  for (auto [I, F] : enumerate(P.Functions))
    if (F.Owner != Profile::None && F.codeBytes())
      if (Profile::Index &Best = Largest[F.Owner];
          Best == Profile::None || F.Size > P.Functions[Best].Size)
        Best = I;
  std::map<std::tuple<StringRef, StringRef, StringRef>, std::set<StringRef>>
      Namesakes;
  for (auto [O, F] : zip(P.Objects, Largest))
    if (F != Profile::None)
      Namesakes[{O.Name, O.Tier, O.Label}].insert(P.Functions[F].Name);
  for (auto [O, F] : zip(P.Objects, Largest))
    if (Namesakes[{O.Name, O.Tier, O.Label}].size() < 2)
      F = Profile::None;
  return Largest;
}

std::vector<size_t> PartList::add(const Profile &P) {
  std::vector<Profile::Index> Largest = tellObjectsApart(P);
  std::vector<size_t> RowOf;
  for (const Profile::Function &F : P.Functions) {
    Table::Row R;
    R.IsJIT = F.IsJIT;
    if (!F.IsJIT || By == Grouping::Tier) {
      R.Name = R.Tier = F.group();
    } else if (By == Grouping::Label) {
      R.Label = F.Label;
      R.Name = F.Label.empty() ? "[no label]" : F.Label;
    } else {
      R.Tier = F.group();
      R.Label = F.Label;
      R.Object = F.Object;
      R.Name = F.Object.empty() ? "[no object]" : F.Object;
      R.Largest = F.Owner == Profile::None ? F.Owner : Largest[F.Owner];
      auto With = [&](StringRef Name) {
        return P.save(F.Object + (F.Object.empty() ? "(" : " (") + Name + ")");
      };
      if (R.Largest != Profile::None) {
        const FunctionEntry &Main = P.Functions[R.Largest];
        R.Name = With(Main.Name);
        if (!Main.SourceName.empty())
          R.SourceName = With(Main.SourceName);
      }
    }
    auto [It, IsNew] = Known.try_emplace(
        {R.IsJIT, R.Tier, R.Label, R.sourceName()}, Rows.size());
    RowOf.push_back(It->second);
    if (!IsNew)
      continue;
    R.Text = By == Grouping::Object ? R.labelledName() : R.Name.str();
    Rows.push_back(std::move(R));
  }
  return RowOf;
}

} // namespace jitsight::tool
