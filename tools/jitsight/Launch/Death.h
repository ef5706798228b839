//===- Death.h - Where a recorded command died ------------------*- C++ -*-===//

#ifndef JITSIGHT_TOOLS_JITSIGHT_LAUNCH_DEATH_H
#define JITSIGHT_TOOLS_JITSIGHT_LAUNCH_DEATH_H

#include "Symbolize/KernelLog.h"

#include <map>

namespace jitsight::tool {

struct Ending {
  pid_t Pid = 0;
  int WaitStatus = 0;
  /// Of any process, while the command ran.
  std::vector<LoggedFault> Faults;
};

/// For a command that a signal has ended: which, and in what JIT code.
std::string describeDeath(const Ending &End,
                          const std::map<uint32_t, uint32_t> &ProcessOfThread,
                          const std::string &JITFolder);

} // namespace jitsight::tool

#endif // JITSIGHT_TOOLS_JITSIGHT_LAUNCH_DEATH_H
