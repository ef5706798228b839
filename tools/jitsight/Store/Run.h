//===- Run.h - What is known of a run beside its samples --------*- C++ -*-===//

#ifndef JITSIGHT_TOOLS_JITSIGHT_STORE_RUN_H
#define JITSIGHT_TOOLS_JITSIGHT_STORE_RUN_H

#include "Perf/Records.h"
#include "Profile/Profile.h"

#include "llvm/Support/raw_ostream.h"

namespace jitsight::tool {

/// Is kept beside the samples, for whoever turns them into a profile.
struct Run {
  std::string CommandLine;
  bool AskedForIR = false, AskedForLines = false;
  bool IsCompact = false, UsesTimer = false;
  /// Whether `record` started the command, and whether it saw the end.
  bool IsLaunched = false, HasEnded = false;
  /// What the samples should add up to, in nanoseconds. 0 if it is not known.
  uint64_t CPUTime = 0;
  std::vector<std::string> Warnings;

  /// All but the command line. What is missing or damaged stays as it is.
  void write(llvm::raw_ostream &OS) const;
  void read(llvm::StringRef Text);
};

/// Finds what a profile lacks because of how its command ran.
class RunCheck {
public:
  /// Takes each record of the samples' file.
  void see(const perf::Record &R);

  /// \p Unreached is the text of the plugin's warnings. Returns why JIT code
  /// may have gone unseen, or nothing if no cause is known.
  std::string addWarnings(Profile &P, const Run &Of, llvm::StringRef Unreached);

  std::map<uint32_t, uint32_t> ProcessOfThread;

private:
  struct Program {
    std::string Name;
    uint64_t Weight = 0;
    bool IsDynamic = false, HasPlugin = false;
  };

  /// Describes the busiest program without the plugin, if it has \p Least.
  std::string findDroppedPlugin(uint64_t Least, bool CountsStatic) const;

  /// Describes a program that was at work when the samples ended, if any.
  std::string findSurvivor() const;

  std::deque<Program> Programs;
  /// The time of the last sample: of any process, and of each that lives.
  uint64_t LastSample = 0;
  std::map<uint32_t, uint64_t> LastSampleOfPid;
  std::map<uint32_t, Program *> ProgramOfPid;
  bool HasLosses = false;
};

} // namespace jitsight::tool

#endif // JITSIGHT_TOOLS_JITSIGHT_STORE_RUN_H
