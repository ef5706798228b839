//===- Context.h - What the outputs of a process share ----------*- C++ -*-===//
//
// A new output is an Output in a file of its own, and a line in Outputs.def. It
// opens nothing before it has something to write.
//
//===----------------------------------------------------------------------===//

#ifndef JITSIGHT_LIB_OUTPUT_CONTEXT_H
#define JITSIGHT_LIB_OUTPUT_CONTEXT_H

#include "Core/Lifecycle.h"
#include "Core/Registry.h"
#include "Core/Settings.h"
#include "Core/Warnings.h"
#include "Model/Output.h"
#include "Output/OutputFile.h"

namespace jitsight {

/// All that an output may use.
class OutputContext {
public:
  OutputContext(const Settings &Options, const Registry &Live,
                const Lifecycle &Process, Warnings &Warn)
      : Options(Options), Live(Live), Process(Process), Warn(Warn) {}

  const Settings &Options;
  const Registry &Live;
  const Lifecycle &Process;
  Warnings &Warn;
  ByteBudget Budget;

  bool isOn(OutputKind Kind) const { return entry(Kind).IsOn; }
  bool isWorking(OutputKind Kind) const { return entry(Kind).isWorking(); }

  /// Empty until a file needs it. A new start after a failure gets another.
  llvm::StringRef folder() const { return Folder; }
  /// Makes the folder if need be, and a new file in it.
  llvm::Expected<OutputFile::Pointer> createFile(const llvm::Twine &Name,
                                                 OutputFile::Use How);

private:
  friend class Outputs;

  struct Entry {
    std::unique_ptr<Output> Sink;
    const char *Name = nullptr; ///< As in the setting, if that has it.
    const void *Id = nullptr;   ///< Otherwise, whoever added it.
    bool IsForProfilers = false;
    bool IsOn = false, HasFailed = false;
    bool IsStarting = false; ///< It is about to get the live code.
    bool HasLastObject = false;

    bool isWorking() const { return IsOn && !HasFailed; }
  };

  const Entry &entry(OutputKind Kind) const {
    return Entries[static_cast<size_t>(Kind)];
  }

  /// One for each OutputKind, and then those that were added.
  std::vector<Entry> Entries;
  std::string Folder;
};

#define JITSIGHT_OUTPUT(Id, Name)                                              \
  std::unique_ptr<Output> create##Id##Output(OutputContext &Context);
#include "Core/Outputs.def"

} // namespace jitsight

#endif // JITSIGHT_LIB_OUTPUT_CONTEXT_H
