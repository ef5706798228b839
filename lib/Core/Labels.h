//===- Labels.h - Tiers and labels, until code takes them -------*- C++ -*-===//

#ifndef JITSIGHT_LIB_CORE_LABELS_H
#define JITSIGHT_LIB_CORE_LABELS_H

#include "Model/CodeObject.h"

#include "llvm/ADT/DenseMap.h"

#include <atomic>
#include <mutex>

namespace jitsight {

/// By the address of a tracker or a JITDylib. It has a lock of its own, and is
/// safe to use under ORC's.
class Labels {
public:
  struct Texts {
    std::string Tier, Label;
  };

  /// Returns whether \p Key had either text before.
  bool set(OwnerKey Key, std::string Texts::*Which, llvm::StringRef Text);

  /// Those of the tracker, and where it has none, those of the JITDylib.
  Texts use(OwnerKey Tracker, OwnerKey JITDylib);

  void remove(OwnerKey Key);
  /// The same for a tracker whose code has gone to another.
  void release(OwnerKey Key);

  /// Whether a tracker was released before its texts were used, since the last
  /// call.
  bool takeLoss() { return HasLoss.load() && HasLoss.exchange(false); }

  /// Held across a fork.
  std::mutex &mutex() { return Mutex; }

private:
  struct Entry : Texts {
    bool WasUsed = false;
  };

  std::mutex Mutex;
  llvm::DenseMap<OwnerKey, Entry> Entries;
  std::atomic<bool> HasLoss{false};
  /// Most hosts never set one, and their links need not take the lock.
  std::atomic<bool> WasEverSet{false};
};

} // namespace jitsight

#endif // JITSIGHT_LIB_CORE_LABELS_H
