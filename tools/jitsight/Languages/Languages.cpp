//===- Languages.cpp - What a language's users call things ----------------===//

#include "Languages/Languages.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace jitsight::tool {

StringRef nameOf(Service Of) {
  static constexpr StringLiteral Names[] = {"", "dispatch", "allocation",
                                            "collection", "compiling"};
  return Names[static_cast<size_t>(Of)];
}

std::string writtenNameOfInlined(std::string Name) {
  for (const Language *L : Languages)
    if (L->ReadInlined)
      if (std::optional<std::string> Written = L->ReadInlined(Name))
        return std::move(*Written);
  return Name;
}

bool isLibraryFile(StringRef Path) {
  return any_of(Languages, [&](const Language *L) {
    return L->IsLibraryFile && L->IsLibraryFile(Path);
  });
}

Service serviceOf(StringRef Function) {
  for (const Language *L : Languages)
    for (const Language::Routine &R : L->Routines)
      if (Function.starts_with(R.Prefix))
        return R.Does;
  return Service::None;
}

} // namespace jitsight::tool
