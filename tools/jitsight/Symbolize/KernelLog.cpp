//===- KernelLog.cpp - Where the kernel says a thread died ----------------===//

#include "Symbolize/KernelLog.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Regex.h"

#include <fcntl.h>
#include <unistd.h>

using namespace llvm;

namespace jitsight::tool {

std::optional<LoggedFault> parseFault(StringRef Record) {
  // A facility of 0, the kernel's, leaves one digit for the priority.
  static const Regex Form("^[0-7],[^;]*;.*\\[([0-9]+)\\]"
                          "(: segfault at [0-9a-f]+ ip |"
                          " (trap|general protection)[a-z0-9 ]* ip:)"
                          "([0-9a-f]+) sp");
  SmallVector<StringRef, 5> Parts;
  LoggedFault Fault = {};
  if (!Form.match(Record, &Parts) || Parts[1].getAsInteger(10, Fault.Thread) ||
      Parts[4].getAsInteger(16, Fault.Address))
    return std::nullopt;
  return Fault;
}

KernelLog::KernelLog()
    : Log(open("/dev/kmsg", O_RDONLY | O_NONBLOCK | O_CLOEXEC)) {
  lseek(Log.get(), 0, SEEK_END);
}

std::vector<LoggedFault> KernelLog::takeFaults() {
  std::vector<LoggedFault> Faults;
  std::vector<char> Record(8192);
  // EPIPE says that records were overwritten, and that the rest follow.
  for (ssize_t Size;
       (Size = read(Log.get(), Record.data(), Record.size())) > 0 ||
       (Size < 0 && errno == EPIPE);)
    if (Size > 0)
      for (StringRef Line : split(StringRef(Record.data(), Size), '\n'))
        if (auto Fault = parseFault(Line))
          Faults.push_back(*Fault);
  return Faults;
}

} // namespace jitsight::tool
