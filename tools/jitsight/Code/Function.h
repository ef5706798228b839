//===- Function.h - What the command knows of any function ------*- C++ -*-===//

#ifndef JITSIGHT_TOOLS_JITSIGHT_CODE_FUNCTION_H
#define JITSIGHT_TOOLS_JITSIGHT_CODE_FUNCTION_H

#include "Model/Names.h"
#include "Model/Statistics.h"

#include "llvm/ADT/Twine.h"

namespace jitsight::tool {

/// The one description of a function, from the file that it is read from to the
/// row that shows it. An index or a profile owns its strings, and adds only
/// where it keeps the function's code.
struct FunctionEntry : FunctionRow {
  /// Native code has no tier, label or size, and its Object is its file.
  bool IsJIT = true;
  bool IsStub = false;
  /// As its author wrote it, if that is not Name. Only a profile knows this.
  llvm::StringRef SourceName;

  llvm::StringRef sourceName() const {
    return SourceName.empty() ? Name : SourceName;
  }

  /// The tier, or what stands for the lack of one.
  llvm::StringRef group() const {
    if (!Tier.empty())
      return Tier;
    return IsJIT ? "[jit]" : "[native]";
  }

  /// "<name> [<label>]", or the name alone.
  std::string labelledName() const {
    return sourceName().str() + (Label.empty() ? "" : " [" + Label.str() + "]");
  }

  /// With tier and label, as profilers show it.
  std::string displayName() const {
    std::string Text;
    appendDisplayName(Text, Tier, sourceName(), Label);
    return Text;
  }

  /// What it adds to the statistics' code bytes.
  uint64_t codeBytes() const { return IsStub ? 0 : Size; }
};

} // namespace jitsight::tool

#endif // JITSIGHT_TOOLS_JITSIGHT_CODE_FUNCTION_H
