//===- Draft.h - A profile while its samples are read -----------*- C++ -*-===//

#ifndef JITSIGHT_TOOLS_JITSIGHT_ANALYSIS_DRAFT_H
#define JITSIGHT_TOOLS_JITSIGHT_ANALYSIS_DRAFT_H

#include "Profile/ProfileBuilder.h"
#include "Unwind/DerivedRules.h"
#include "Unwind/Unwinder.h"

#include <deque>

namespace jitsight::tool {

/// What the parts of an analysis share. Frames have no places yet, and times
/// are still perf's.
struct Draft {
  Profile P;
  ProfileBuilder Parts{P};
  const Architecture *Arch = &Architecture::host();

  /// A file that changed after these dates is not the one that was sampled.
  /// Nanoseconds since 1970.
  uint64_t StartDate = UINT64_MAX, EndDate = UINT64_MAX;

  Site &addSite(Profile::Index Function, uint32_t Offset = 0);
  /// The one site of a function that stands for a lack, such as "[kernel]".
  const Site &placeholder(llvm::StringRef Name, bool IsJIT = false);

  /// Gives \p S a rule from the machine code of its function, if that can be.
  void deriveRule(Site &S, llvm::StringRef Code, uint64_t Offset);

private:
  std::deque<Site> Sites;
  llvm::StringMap<const Site *> Placeholders;
  std::optional<std::optional<Disassembler>> Decoder;
  std::map<Profile::Index, DerivedRules> Derived;
};

} // namespace jitsight::tool

#endif // JITSIGHT_TOOLS_JITSIGHT_ANALYSIS_DRAFT_H
