//===- Target.h - The program or process that is recorded -------*- C++ -*-===//

#ifndef JITSIGHT_TOOLS_JITSIGHT_LAUNCH_TARGET_H
#define JITSIGHT_TOOLS_JITSIGHT_LAUNCH_TARGET_H

#include "Launch/TimerSampler.h"
#include "Support/Process.h"

namespace jitsight::tool {

/// In the plugin's folder: its warnings about JITs that it could not reach.
constexpr llvm::StringLiteral UnreachedFile = "/.unreached";

/// A command that runs with the plugin loaded. It is our own child, and perf
/// attaches to it: as perf's child it would lose its environment, signals and
/// status.
class Launch {
public:
  struct Options {
    bool AddsIR = false;    ///< IR becomes the source.
    bool AddsLines = false; ///< Hosts are asked for theirs.
    std::string LabelFrom;
  };

  /// \p Library is the preload library.
  Launch(std::vector<std::string> Arguments, std::string Library,
         Options Asked);
  Launch(const Launch &) = delete;
  ~Launch();

  /// The plugin will write below \p JITFolder. \p Timer is null for perf.
  llvm::Expected<Process> hold(const std::string &JITFolder,
                               const TimerSampler *Timer);

  /// Removes what only the running command needed from \p JITFolder.
  static void tidyUp(const std::string &JITFolder);

  /// Fails, with the likely cause, if the command has left no JIT code.
  /// \p Cause is one that its recording shows, or empty.
  llvm::Error checkForCode(const std::string &JITFolder, int WaitStatus,
                           llvm::StringRef Cause) const;

private:
  llvm::Expected<std::string> preloadName(llvm::StringRef Path);

  std::vector<std::string> Arguments;
  std::string Library, Temporary;
  Options Asked;
};

/// Tells, before anything is written, if \p Name cannot be run.
std::error_code checkProgram(llvm::StringRef Name);
llvm::Error cannotRun(llvm::StringRef Name, std::error_code EC);

/// Returns the command line of the running process \p Pid. Fails if that cannot
/// be expected to describe its JIT code.
llvm::Expected<std::string> checkRunningProcess(pid_t Pid);

/// \p Pid, and the processes below it that this user may look into.
std::vector<pid_t> withDescendants(pid_t Pid);

} // namespace jitsight::tool

#endif // JITSIGHT_TOOLS_JITSIGHT_LAUNCH_TARGET_H
