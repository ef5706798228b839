//===- HostLabel.h - A label from a variable of the host --------*- C++ -*-===//

#ifndef JITSIGHT_LIB_CORE_HOSTLABEL_H
#define JITSIGHT_LIB_CORE_HOSTLABEL_H

#include "llvm/Support/Error.h"

#include <atomic>
#include <mutex>

namespace jitsight {

/// The setting label-from. Any thread may call it.
class HostLabel {
public:
  static constexpr size_t MaxSize = 1024;

  /// An empty name turns it off.
  void setVariable(llvm::StringRef Name);
  bool isOn() const { return IsOn; }

  /// What the `char *` points to now, on one line and cut to MaxSize. Empty if
  /// that cannot be read. This waits for the dynamic loader.
  llvm::Expected<std::string> read();

  /// Held across a fork.
  std::mutex &mutex() { return Mutex; }

private:
  std::atomic<bool> IsOn{false};
  std::mutex Mutex;
  std::string Variable;
  const void *Address = nullptr; ///< Null until it is found.
};

} // namespace jitsight

#endif // JITSIGHT_LIB_CORE_HOSTLABEL_H
