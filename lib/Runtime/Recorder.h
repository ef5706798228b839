//===- Recorder.h - From captured code to the outputs -----------*- C++ -*-===//
//
// Takes code from every JIT, keeps it in the registry, and hands it to the
// outputs, one object at a time under the output lock. That lock is held while
// files are written and sinks run, so nothing that waits for it may hold ORC's
// session lock. Queries, labels and transfers do without it.
//
// For this folder only. All others use Runtime.h.
//
//===----------------------------------------------------------------------===//

#ifndef JITSIGHT_LIB_RUNTIME_RECORDER_H
#define JITSIGHT_LIB_RUNTIME_RECORDER_H

#include "Core/CodegenTimes.h"
#include "Core/HostLabel.h"
#include "Core/Labels.h"
#include "Core/Observers.h"
#include "Model/Namer.h"
#include "Output/Outputs.h"
#include "Support/ProcessMutex.h"

namespace jitsight {

class Recorder {
public:
  /// These have locks of their own.
  const Registry &registry() const { return Live; }
  Labels &labels() { return PendingLabels; }
  Observers &observers() { return KnownObservers; }
  CodegenTimes &codegenTimes() { return PendingTimes; }
  AdditionSet additions() const { return Additions; }

  /// The output lock. It is recursive, and methods take it as they need it.
  using Lock = std::unique_lock<ProcessMutex>;
  Lock lock() { return Lock(Mutex); }
  ProcessMutex &mutex() { return Mutex; }

  /// Use these under the output lock.
  const Settings &settings() const { return Options; }
  Warnings &warnings() { return Warn; }

  /// Replaces the settings, and starts or stops outputs to match.
  void configure(Settings New);
  /// From now on, names are demangled whatever the outputs want.
  void requireNames();
  /// Does nothing if \p Id has an output. \p O first gets all live code.
  void addOutput(const void *Id, std::unique_ptr<Output> O);
  void removeOutput(const void *Id);

  /// Call before memory is allocated for a link.
  NeedSet beginLink();

  /// Call when the memory is final and before the code can run. New code
  /// replaces what it overlaps, but raw code is refused: then the result is the
  /// address of a function that is in its way, and otherwise 0.
  uint64_t commit(OwnerKey Owner, const void *JITDylib, CodeObject &Code);

  /// Also drops the labels of \p Owner.
  void remove(OwnerKey Owner);
  void removeRange(uint64_t Start, uint64_t End);
  /// Returns false unless raw code starts at \p Address.
  bool removeRaw(uint64_t Address);
  /// The memory of the object that begins at \p Address is about to be freed.
  /// Code that never \p CouldRun also leaves the statistics and the files.
  /// Does not take the output lock if the object has been removed.
  void releaseMemory(uint64_t Address, bool CouldRun);
  /// Does not take the output lock.
  void transfer(OwnerKey To, OwnerKey From);

  /// See Output::refreshCode(), for the first object of \p Owner. Returns false
  /// if it has none.
  bool refreshCode(OwnerKey Owner);

  void syncDebugger(DebuggerInterface Interface);

  /// See Outputs::saveFile().
  llvm::Expected<std::string> saveFile(llvm::StringRef Name,
                                       llvm::StringRef Contents);

  /// Under the output lock: whether finishOutputs() is yet to be called.
  bool mayFinish() const { return Process.mayFinish(); }
  void finishOutputs();

  /// The locks are held across a fork, so that the child finds all in order.
  void beforeFork();
  void afterForkInParent();
  void afterForkInChild();

private:
  void startIfChild();
  void updateNeeds();
  void reportLostLabels();
  void labelFromHost(CodeObject &Code);

  Registry Live;
  Labels PendingLabels;
  HostLabel LabelSource;
  Observers KnownObservers;
  Namer Names;
  CodegenTimes PendingTimes;

  ProcessMutex Mutex;
  Settings Options;
  Warnings Warn;
  Lifecycle Process;
  Outputs Sinks{Options, Live, Process, Warn};
  bool AnswersQueries = false;
  std::atomic<NeedSet> Needs{NeedSet()};
  std::atomic<AdditionSet> Additions{AdditionSet()};
};

} // namespace jitsight

#endif // JITSIGHT_LIB_RUNTIME_RECORDER_H
