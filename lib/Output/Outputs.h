//===- Outputs.h - Hands each object to every output ------------*- C++ -*-===//
//
// What all outputs have in common: a late start or a fork replays the live
// code, and a failure is one warning that stops its output.
//
//===----------------------------------------------------------------------===//

#ifndef JITSIGHT_LIB_OUTPUT_OUTPUTS_H
#define JITSIGHT_LIB_OUTPUT_OUTPUTS_H

#include "Output/Context.h"

namespace jitsight {

/// Used under the recorder's output lock, but for releaseMemory().
class Outputs {
public:
  Outputs(const Settings &Options, const Registry &Live,
          const Lifecycle &Process, Warnings &Warn);

  /// Does nothing if \p Id has an output.
  void insert(const void *Id, std::unique_ptr<Output> Sink);
  /// Null if \p Id has none.
  std::unique_ptr<Output> extract(const void *Id);

  void settingsChanged();
  /// This is the child of a fork that began at \p ForkTime, and it is about to
  /// link for the first time.
  void startChild(uint64_t ForkTime);

  /// Each of these calls the method of Output that has its name.
  void addNeeds(NeedSet &Needs) const;
  void add(const CodeObject &Code);
  void remove(const CodeObject &Code);
  void withdraw(const CodeObject &Code);
  void refreshCode(uint64_t Address);
  void syncDebugger(DebuggerInterface Interface);
  void finish();
  void releaseMemory(uint64_t Address);

  /// Writes a further file into the folder of the process, within the byte cap,
  /// and returns its path. One \p Name always stands for the same \p Contents.
  llvm::Expected<std::string> saveFile(llvm::StringRef Name,
                                       llvm::StringRef Contents);

private:
  using Entry = OutputContext::Entry;
  struct Failures;

  void replay(uint64_t Time);
  void commit(Commit C, bool IsReplay);
  bool mapStandsIn() const;
  /// Calls \p Call for each entry that may hear of \p Code, if there is one.
  template <typename Fn> void forEach(const CodeObject *Code, Fn Call);
  void stop(Entry &Failed, llvm::Error Cause, Failures &Report);
  void warn(const Failures &Report);

  OutputContext Context;
  /// Those of Outputs.def. It never changes, so it is read without the lock.
  std::vector<Output *> BuiltIn;
  std::string Directory;
  uint64_t LastId = 0;
};

} // namespace jitsight

#endif // JITSIGHT_LIB_OUTPUT_OUTPUTS_H
