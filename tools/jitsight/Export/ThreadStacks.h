//===- ThreadStacks.h - Samples summed by stack and thread ------*- C++ -*-===//

#ifndef JITSIGHT_TOOLS_JITSIGHT_EXPORT_THREADSTACKS_H
#define JITSIGHT_TOOLS_JITSIGHT_EXPORT_THREADSTACKS_H

#include "Profile/Profile.h"

namespace jitsight::tool {

struct ThreadStack {
  Profile::Index Stack = 0;
  Profile::Index Thread = Profile::None; ///< None in a recording of version 1.
  uint64_t Count = 0, Weight = 0;
};

/// In the order of the stacks.
std::vector<ThreadStack> sumByThread(const Profile &P);

} // namespace jitsight::tool

#endif // JITSIGHT_TOOLS_JITSIGHT_EXPORT_THREADSTACKS_H
