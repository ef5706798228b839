//===- SourceNames.h - Functions as they were written -----------*- C++ -*-===//

#ifndef JITSIGHT_TOOLS_JITSIGHT_PROFILE_SOURCENAMES_H
#define JITSIGHT_TOOLS_JITSIGHT_PROFILE_SOURCENAMES_H

#include "Profile/Profile.h"

namespace jitsight::tool {

bool isPresent(const Language &L, const Profile &P);

/// Gives each function its source name and its author, and may do so again. A
/// name gets the types of its arguments where they tell it from another that
/// is on a stack of any of \p Runs. Interpreted functions cease to be JIT code.
void nameFunctions(llvm::ArrayRef<Profile *> Runs);

} // namespace jitsight::tool

#endif // JITSIGHT_TOOLS_JITSIGHT_PROFILE_SOURCENAMES_H
