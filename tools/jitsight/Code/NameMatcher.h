//===- NameMatcher.h - Finds the function that a user means -----*- C++ -*-===//

#ifndef JITSIGHT_TOOLS_JITSIGHT_CODE_NAMEMATCHER_H
#define JITSIGHT_TOOLS_JITSIGHT_CODE_NAMEMATCHER_H

#include "Code/Function.h"

#include "llvm/Support/GlobPattern.h"

#include <optional>
#include <string>

namespace jitsight::tool {

class NameMatcher {
public:
  /// The user means the functions with the best rating.
  enum Rating { None, Part, Glob, Bare, Exact };

  /// An empty \p Typed matches all.
  explicit NameMatcher(llvm::StringRef Typed);
  /// The pattern points into the text.
  NameMatcher(const NameMatcher &) = delete;

  /// Goes by the better of its name and its source name.
  Rating rate(const FunctionEntry &F) const;

private:
  Rating rateName(const FunctionEntry &F) const;
  bool isBareNameIn(llvm::StringRef Name) const;

  std::string Typed, Text, Lower;
  std::optional<llvm::GlobPattern> Pattern;
};

} // namespace jitsight::tool

#endif // JITSIGHT_TOOLS_JITSIGHT_CODE_NAMEMATCHER_H
