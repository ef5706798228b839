//===- ShownObject.h - An object as profilers are to see it -----*- C++ -*-===//

#ifndef JITSIGHT_LIB_OUTPUT_SHOWNOBJECT_H
#define JITSIGHT_LIB_OUTPUT_SHOWNOBJECT_H

#include "Core/Settings.h"
#include "Model/CodeObject.h"
#include "Model/Names.h"

#include "llvm/ADT/STLExtras.h"

namespace jitsight {

/// Applies the filter and the tier prefix.
class ShownObject {
public:
  ShownObject(const CodeObject &Code, const Settings &Options)
      : Code(Code), Options(Options),
        Tier(Options.TierPrefix ? Code.Tier : llvm::StringRef()) {}

  const CodeObject &Code;

  bool shows(const Function &F) const {
    return !Options.hasFilter() || Options.passesFilter(F.Name, F.Symbol);
  }

  bool showsAny() const {
    return llvm::any_of(Code.Functions,
                        [&](const Function &F) { return shows(F); });
  }

  /// Valid until the next call.
  llvm::StringRef name(const Function &F) const {
    if (Tier.empty() && Code.Label.empty() && F.Name.size() <= MaxDisplayName &&
        isPlain(F.Name))
      return F.Name;
    Name.clear();
    appendDisplayName(Name, Tier, F.Name, Code.Label);
    return Name;
  }

  /// The same for an ELF symbol table, whose readers demangle for themselves.
  llvm::StringRef symbol(const Function &F) const {
    if (!Tier.empty() || !Code.Label.empty() || F.IsStub ||
        F.Symbol.size() > MaxDisplayName)
      return name(F);
    Name = printable(undecorate(F.Symbol).Name);
    return Name;
  }

private:
  const Settings &Options;
  llvm::StringRef Tier;
  mutable std::string Name;
};

} // namespace jitsight

#endif // JITSIGHT_LIB_OUTPUT_SHOWNOBJECT_H
