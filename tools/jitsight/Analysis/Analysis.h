//===- Analysis.h - From perf.data to a profile -----------------*- C++ -*-===//

#ifndef JITSIGHT_TOOLS_JITSIGHT_ANALYSIS_ANALYSIS_H
#define JITSIGHT_TOOLS_JITSIGHT_ANALYSIS_ANALYSIS_H

#include "Profile/Profile.h"

#include "llvm/Support/Error.h"

#include <memory>

namespace jitsight::tool {

struct Analysed {
  Profile P;
  /// The work for `perf inject`, without which perf's own tools do not see all
  /// JIT code. 0 if they do.
  size_t FunctionsToInject = 0;
};

/// A file that is cut off or damaged gives a warning and the profile so far, or
/// an error if that has no samples. Without \p Event, the profile is of the
/// first event that has samples.
llvm::Expected<Analysed> analyseFile(llvm::StringRef Path,
                                     llvm::StringRef Event = "");

/// Analyses what `perf record -o -` writes, while the processes run. It has a
/// thread of its own, since perf loses samples whenever its output must wait.
class LiveAnalysis {
public:
  LiveAnalysis();
  ~LiveAnalysis();

  void add(llvm::StringRef Bytes);
  llvm::Expected<Analysed> finish();

private:
  struct State;
  std::unique_ptr<State> Now;
};

} // namespace jitsight::tool

#endif // JITSIGHT_TOOLS_JITSIGHT_ANALYSIS_ANALYSIS_H
