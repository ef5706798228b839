//===- PerfTool.h - Running Linux perf --------------------------*- C++ -*-===//
//
// perf runs without the user's configuration, build-id cache or debuginfod
// servers, so it behaves alike everywhere and writes only where it is told to.
//
//===----------------------------------------------------------------------===//

#ifndef JITSIGHT_TOOLS_JITSIGHT_LAUNCH_PERFTOOL_H
#define JITSIGHT_TOOLS_JITSIGHT_LAUNCH_PERFTOOL_H

#include "Perf/Records.h"
#include "Support/Process.h"

namespace jitsight::tool {

enum class CallGraph { Dwarf, FramePointers, None };

struct SamplingOptions {
  std::string Event; ///< Empty for the best that the machine has.
  unsigned Frequency = 999;
  CallGraph Stacks = CallGraph::Dwarf;
  /// lli's main alone has a frame of nearly the 8 KiB that perf would copy.
  unsigned StackBytes = 32768;
  /// The target runs its own program already, and will not exec one.
  bool IsRunning = false;
};

/// A running `perf record`.
struct Sampler {
  Process Child;
  Channel Control, Output;
  Descriptor Log;
  std::string EarlyOutput;

  /// For the output "-": passes on what perf writes, until perf has ended.
  void drain(llvm::function_ref<void(llvm::StringRef)> OnBytes) const;

  /// Makes perf finish its file.
  llvm::Error stop();
};

class PerfTool {
public:
  /// Finds perf in PATH and checks that it is recent enough.
  static llvm::Expected<PerfTool> find();

  std::string Path, Version;
  bool HasLibunwind = false, HasLibdw = false, HasLibelf = false;

  /// Returns once \p Targets and their future children are being sampled.
  llvm::Expected<Sampler> record(llvm::ArrayRef<pid_t> Targets,
                                 const SamplingOptions &Options,
                                 llvm::StringRef Output) const;

  /// Tells whether record() would work. Writes nothing.
  llvm::Error probe(const SamplingOptions &Options) const;

  /// Merges the jitdumps into \p Data, by way of the file \p Scratch.
  llvm::Error inject(llvm::StringRef Data, llvm::StringRef Scratch) const;

private:
  /// Returns what `perf <Arguments>` prints. Calls \p Tick now and then.
  llvm::Expected<std::string> run(
      const std::vector<std::string> &Arguments,
      llvm::function_ref<void()> Tick = [] {}) const;
  llvm::Expected<Process> start(const std::vector<std::string> &Arguments,
                                int Input, int Output, int Log) const;
};

} // namespace jitsight::tool

#endif // JITSIGHT_TOOLS_JITSIGHT_LAUNCH_PERFTOOL_H
