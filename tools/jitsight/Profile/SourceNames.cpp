//===- SourceNames.cpp - Functions as they were written -------------------===//

#include "Profile/SourceNames.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Path.h"

#include <set>

using namespace llvm;

namespace jitsight::tool {

bool isPresent(const Language &L, const Profile &P) {
  return L.IsShownBy && any_of(P.Functions, [&](const FunctionEntry &F) {
           return L.IsShownBy(F.Name, F.Object);
         });
}

static std::optional<WrittenName> readName(ArrayRef<const Language *> Present,
                                           const FunctionEntry &F) {
  for (const Language *L : Present)
    if (std::optional<WrittenName> Written = L->Read(F.Name, F.IsJIT))
      return Written;
  return std::nullopt;
}

/// Returns the types of each function's arguments.
static std::vector<std::string> readNames(Profile &P) {
  SmallVector<const Language *> Present;
  for (const Language *L : Languages)
    if (isPresent(*L, P))
      Present.push_back(L);

  std::vector<std::string> Types(P.Functions.size());
  for (auto [F, Own] : zip(P.Functions, Types)) {
    // Nothing tells whose the code is that nobody announced.
    F.By = F.IsJIT && F.codeBytes() ? Author::User : Author::Host;
    std::optional<WrittenName> Written =
        F.IsStub ? std::nullopt : readName(Present, F);
    if (!Written)
      continue;
    F.SourceName = P.save(Written->Name);
    F.By = Written->By;
    Own = Written->Types.empty() ? F.Types : std::move(Written->Types);
    if (Written->InterpretedFile) {
      F.IsJIT = false;
      F.Size = 0;
      F.Object = P.save(sys::path::filename(*Written->InterpretedFile));
    }
  }
  return Types;
}

void nameFunctions(ArrayRef<Profile *> Runs) {
  std::vector<std::vector<std::string>> Types;
  StringMap<std::set<StringRef>> Variants;
  for (Profile *P : Runs) {
    const std::vector<std::string> &Own = Types.emplace_back(readNames(*P));
    for (const Profile::Frame &Frame : P->Frames)
      if (StringRef Name = P->Functions[Frame.Owner].SourceName; !Name.empty())
        Variants[Name].insert(Own[Frame.Owner]);
  }
  for (auto [P, OfRun] : zip(Runs, Types))
    for (auto [F, Own] : zip(P->Functions, OfRun))
      if (auto It = Variants.find(F.SourceName); It != Variants.end() &&
                                                 It->second.size() > 1 &&
                                                 !It->second.count(""))
        F.SourceName = P->save(F.SourceName + Own);
}

} // namespace jitsight::tool
