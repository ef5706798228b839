//===- NameMatcher.cpp - Finds the function that a user means -------------===//

#include "Code/NameMatcher.h"
#include "Code/InputFile.h"

using namespace llvm;

namespace jitsight::tool {

NameMatcher::NameMatcher(StringRef Given)
    : Typed(Given.trim()), Text(readableName(Typed)),
      Lower(StringRef(Text).lower()),
      Pattern(expectedToOptional(
          GlobPattern::create(Text, /*MaxSubPatterns=*/1024))) {}

NameMatcher::Rating NameMatcher::rate(const FunctionEntry &F) const {
  if (F.SourceName.empty())
    return rateName(F);
  FunctionEntry Written = F, Linked = F;
  Written.Name = std::exchange(Linked.SourceName, "");
  return std::max(rateName(Written), rateName(Linked));
}

NameMatcher::Rating NameMatcher::rateName(const FunctionEntry &F) const {
  std::string Shown = F.displayName();
  if (Text.empty() || Shown == Text || F.Name == Text || F.Symbol == Typed)
    return Exact;
  if (isBareNameIn(Shown))
    return Bare;
  if (Pattern && (Pattern->match(Shown) || Pattern->match(F.Name)))
    return Glob;
  return StringRef(StringRef(Shown).lower()).contains(Lower) ? Part : None;
}

/// Whether \p Name adds only a tier, a scope, parameters or a label.
bool NameMatcher::isBareNameIn(StringRef Name) const {
  for (size_t At = Name.find(Text); At != StringRef::npos;
       At = Name.find(Text, At + 1)) {
    StringRef After = Name.drop_front(At + Text.size());
    if ((At == 0 || Name[At - 1] == ' ' || Name[At - 1] == ':' ||
         Name[At - 1] == '.') &&
        (After.empty() || After.starts_with("(") || After.starts_with(" [")))
      return true;
  }
  return false;
}

} // namespace jitsight::tool
