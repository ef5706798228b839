//===- Filter.h - A part of a profile ---------------------------*- C++ -*-===//

#ifndef JITSIGHT_TOOLS_JITSIGHT_PROFILE_FILTER_H
#define JITSIGHT_TOOLS_JITSIGHT_PROFILE_FILTER_H

#include "Profile/Profile.h"

#include "llvm/Support/Error.h"

namespace jitsight::tool {

/// A sample is kept if it meets every condition.
struct Filter {
  /// Ids or names, of which one must match. Empty for all.
  std::vector<std::string> Threads, Processes;
  /// From is included, and To is not.
  int64_t From = INT64_MIN, To = INT64_MAX;
  /// Keeps the samples whose innermost frame is JIT code.
  bool JITOnly = false;
  /// A stack must have a frame with one of the first texts, if there are any,
  /// and no frame with one of the second.
  std::vector<std::string> Focus, Ignore;
};

/// Reads "FROM-TO", in seconds or with a unit, of which one may be left out.
llvm::Error parseTimeRange(llvm::StringRef Text, Filter &F);

/// Changes the indices of stacks only. An object that was linked by another
/// thread or at another time loses its compile times. Fails if a thread or
/// process is not in \p P.
llvm::Expected<Profile> applyFilter(Profile P, const Filter &F);

} // namespace jitsight::tool

#endif // JITSIGHT_TOOLS_JITSIGHT_PROFILE_FILTER_H
