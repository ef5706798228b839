//===- Warnings.h - What a profile lacks ------------------------*- C++ -*-===//

#ifndef JITSIGHT_TOOLS_JITSIGHT_PROFILE_WARNINGS_H
#define JITSIGHT_TOOLS_JITSIGHT_PROFILE_WARNINGS_H

#include "Profile/Profile.h"

namespace jitsight::tool {

/// The warning for samples in a program or library that could not be read.
std::string describeMissingFile(llvm::StringRef Name);

/// The stored warnings, and one if more than 1% of the stacks are cut.
std::vector<std::string> gapsOf(const Profile &P);

/// The same for one profile, or for an old and a new one.
std::vector<std::string> gapsOf(llvm::ArrayRef<const Profile *> Runs);

/// The gaps, and the filter if there was one: empty for a complete profile.
std::vector<std::string> warningsOf(llvm::ArrayRef<const Profile *> Runs);

/// Prints the gaps on stderr.
void printWarnings(const Profile &P);

/// Prints a line that names the filter, if there was one.
void printSelection(const Profile &P, llvm::raw_ostream &OS);

} // namespace jitsight::tool

#endif // JITSIGHT_TOOLS_JITSIGHT_PROFILE_WARNINGS_H
