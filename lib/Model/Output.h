//===- Output.h - Where recorded code goes ----------------------*- C++ -*-===//
//
// The one interface of the files for profilers, the statistics, the counters of
// -stats and a host's sinks.
//
//===----------------------------------------------------------------------===//

#ifndef JITSIGHT_LIB_MODEL_OUTPUT_H
#define JITSIGHT_LIB_MODEL_OUTPUT_H

#include "Model/CodeObject.h"

#include "llvm/Support/Error.h"

namespace jitsight {

/// An object's arrival or removal, on its way from one output to the next.
struct Commit {
  const CodeObject &Code;
  uint64_t Time = 0; ///< On perf's clock.

  /// What earlier outputs have made of an arrival.
  bool IsInManifest = false, HasImage = false;
};

/// __jit_debug_descriptor and __jit_debug_register_code, of GDB's JIT
/// interface.
struct DebuggerInterface {
  void *Descriptor;
  void (*Notify)();
};

/// Calls are made under the recorder's output lock. An error is one warning,
/// and stops the output: until reset(), it hears only of removals.
class Output {
public:
  virtual ~Output() = default;

  /// Such an output gets only code that is in this process, stops at the byte
  /// cap, and begins anew in the child of a fork. Any other also gets objects
  /// that are remote or have no functions.
  virtual bool isForProfilers() const { return false; }
  virtual void addNeeds(NeedSet & /*Needs*/) const {}

  /// The registry has the object already. An output that starts late first gets
  /// all live code.
  virtual llvm::Error add(Commit & /*C*/) { return llvm::Error::success(); }

  /// A link begins or has ended, in an LLVM that announces code there.
  virtual void syncDebugger(DebuggerInterface /*Interface*/) {}

  /// These are called also after the output has been switched off.
  virtual llvm::Error remove(const Commit & /*C*/) {
    return llvm::Error::success();
  }
  /// The bytes of the provisional object that begins at \p Address are final,
  /// and other listeners have had their turn.
  virtual llvm::Error refreshCode(uint64_t /*Address*/) {
    return llvm::Error::success();
  }
  /// The process is ending.
  virtual llvm::Error finish() { return llvm::Error::success(); }

  /// In place of remove(), if the object that was added last could never run.
  virtual llvm::Error withdraw(const Commit &C) { return remove(C); }
  /// It has failed, or another output has reached the byte cap.
  virtual void stop(llvm::StringRef /*Cause*/) {}
  /// Forgets its files, in a forked child or for a new start after a failure.
  virtual void reset() {}
  /// The removed object that began at \p Address will run no more. This alone
  /// is called without the lock: a memory manager may hold one of its own.
  virtual void releaseMemory(uint64_t /*Address*/) {}
};

} // namespace jitsight

#endif // JITSIGHT_LIB_MODEL_OUTPUT_H
