//===- Sampler.h - What takes the samples -----------------------*- C++ -*-===//

#ifndef JITSIGHT_TOOLS_JITSIGHT_LAUNCH_SAMPLER_H
#define JITSIGHT_TOOLS_JITSIGHT_LAUNCH_SAMPLER_H

#include "Perf/Records.h"

#include <optional>

namespace jitsight::tool {

enum class CallGraph { Dwarf, FramePointers, None };

struct SamplingOptions {
  std::string Event; ///< Empty for CPU time.
  unsigned Frequency = 999;
  CallGraph Stacks = CallGraph::Dwarf;
  /// By default as many as the sampler can copy.
  std::optional<unsigned> StackBytes;
  /// The target runs its own program already, and will not exec one.
  bool IsRunning = false;
};

/// Writes a file in one of perf's formats.
class Sampler {
public:
  virtual ~Sampler() = default;

  /// Finishes the file. Returns what it lacks, as warnings for the profile.
  virtual std::vector<std::string> stop() = 0;
};

} // namespace jitsight::tool

#endif // JITSIGHT_TOOLS_JITSIGHT_LAUNCH_SAMPLER_H
