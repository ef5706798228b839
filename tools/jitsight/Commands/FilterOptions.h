//===- FilterOptions.h - The flags that select samples ----------*- C++ -*-===//

#ifndef JITSIGHT_TOOLS_JITSIGHT_COMMANDS_FILTEROPTIONS_H
#define JITSIGHT_TOOLS_JITSIGHT_COMMANDS_FILTEROPTIONS_H

#include "Commands/Command.h"
#include "Profile/Profile.h"

namespace jitsight::tool {

/// Whether \p Path is a folder or a perf.data.
bool looksLikeRecording(llvm::StringRef Path);

/// Gives a subcommand the flags that select samples, and --my-code.
class FilterOptions {
public:
  explicit FilterOptions(Command &Cmd);

  /// Loads a recording or a perf.data, and keeps what the flags select.
  llvm::Expected<Profile> load(llvm::StringRef Path) const;

private:
  llvm::cl::list<std::string> Threads, Processes, Focus, Ignore;
  llvm::cl::opt<std::string> Time, Event;
  llvm::cl::opt<bool> JITOnly, MyCode;
};

} // namespace jitsight::tool

#endif // JITSIGHT_TOOLS_JITSIGHT_COMMANDS_FILTEROPTIONS_H
