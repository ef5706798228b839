//===- Analysis.h - From perf.data to a profile -----------------*- C++ -*-===//

#ifndef JITSIGHT_TOOLS_JITSIGHT_ANALYSIS_ANALYSIS_H
#define JITSIGHT_TOOLS_JITSIGHT_ANALYSIS_ANALYSIS_H

#include "Perf/Records.h"
#include "Profile/Profile.h"

#include "llvm/Support/Error.h"

namespace jitsight::tool {

struct Analysed {
  Profile P;
  /// The work for `perf inject`, without which perf's own tools do not see all
  /// JIT code. 0 if they do.
  size_t FunctionsToInject = 0;
  /// What the file says of itself, and which of its events the profile is of.
  perf::Session Session;
  size_t Event = 0;
};

/// A file that is cut off or damaged gives a warning and the profile so far, or
/// an error if that has no samples. Without \p Event, the profile is of the
/// first event that has samples.
///
/// \p Observe gets the records of that profile. A sample with a copy of the
/// stack then has a chain too, as Event::UnwoundBytes describes it.
llvm::Expected<Analysed>
analyseFile(llvm::StringRef Path, llvm::StringRef Event = "",
            llvm::function_ref<void(const perf::Record &)> Observe = nullptr);

} // namespace jitsight::tool

#endif // JITSIGHT_TOOLS_JITSIGHT_ANALYSIS_ANALYSIS_H
