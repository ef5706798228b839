//===- PerfTool.h - Running Linux perf --------------------------*- C++ -*-===//
//
// perf runs without the user's configuration, build-id cache or debuginfod
// servers, so it behaves alike everywhere and writes only where it is told to.
//
//===----------------------------------------------------------------------===//

#ifndef JITSIGHT_TOOLS_JITSIGHT_LAUNCH_PERFTOOL_H
#define JITSIGHT_TOOLS_JITSIGHT_LAUNCH_PERFTOOL_H

#include "Launch/Sampler.h"
#include "Support/Process.h"

namespace jitsight::tool {

/// A running `perf record`.
struct PerfSampler : Sampler {
  PerfSampler(Process Child, Channel Control, Descriptor Log)
      : Child(std::move(Child)), Control(std::move(Control)),
        Log(std::move(Log)) {}

  std::vector<std::string> stop() override;

  Process Child;
  Channel Control;
  Descriptor Log;
};

class PerfTool {
public:
  /// Finds perf in PATH and checks that it is recent enough.
  static llvm::Expected<PerfTool> find();

  std::string Path, Version;
  bool HasLibunwind = false, HasLibdw = false, HasLibelf = false,
       HasZstd = false;

  /// Returns once \p Targets and their future children are being sampled.
  llvm::Expected<std::unique_ptr<PerfSampler>>
  record(llvm::ArrayRef<pid_t> Targets, const SamplingOptions &Options,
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
