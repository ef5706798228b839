//===- KernelLog.h - Where the kernel says a thread died --------*- C++ -*-===//
//
// When a fault has no handler, the kernel of x86-64 logs the instruction. That
// tells where a process died, with no change to how it handles signals.
//
//===----------------------------------------------------------------------===//

#ifndef JITSIGHT_TOOLS_JITSIGHT_SYMBOLIZE_KERNELLOG_H
#define JITSIGHT_TOOLS_JITSIGHT_SYMBOLIZE_KERNELLOG_H

#include "Support/Process.h"

namespace jitsight::tool {

struct LoggedFault {
  pid_t Thread;
  uint64_t Address;
};

/// Nothing if \p Record, from /dev/kmsg, is about something else.
std::optional<LoggedFault> parseFault(llvm::StringRef Record);

class KernelLog {
public:
  /// Begins at the log's end. Many users may not read it, and get no faults.
  KernelLog();

  /// Those since the last call.
  std::vector<LoggedFault> takeFaults();

private:
  Descriptor Log;
};

} // namespace jitsight::tool

#endif // JITSIGHT_TOOLS_JITSIGHT_SYMBOLIZE_KERNELLOG_H
