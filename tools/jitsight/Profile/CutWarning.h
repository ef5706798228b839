//===- CutWarning.h - Explains stacks that are not whole --------*- C++ -*-===//

#ifndef JITSIGHT_TOOLS_JITSIGHT_PROFILE_CUTWARNING_H
#define JITSIGHT_TOOLS_JITSIGHT_PROFILE_CUTWARNING_H

#include "Profile/Profile.h"

namespace jitsight::tool {

/// Warns if more than 1% of the stacks are cut, with the cause and the remedy.
void warnOfCutStacks(const Profile &P);

} // namespace jitsight::tool

#endif // JITSIGHT_TOOLS_JITSIGHT_PROFILE_CUTWARNING_H
