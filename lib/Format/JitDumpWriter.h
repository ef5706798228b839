//===- JitDumpWriter.h - Encoding jitdump records ---------------*- C++ -*-===//
//
// The records are laid out as perf and samply read them, which is not always as
// the specification says. docs/how-it-works.md gives the reasons.
//
//===----------------------------------------------------------------------===//

#ifndef JITSIGHT_LIB_FORMAT_JITDUMPWRITER_H
#define JITSIGHT_LIB_FORMAT_JITDUMPWRITER_H

#include "Model/CodeObject.h"
#include "Support/Bytes.h"

#include "llvm/ADT/STLFunctionalExtras.h"

namespace jitsight::jitdump {

struct Stamp {
  uint32_t Pid;
  uint32_t Tid;
  uint64_t Time;
};

struct FunctionRecords {
  uint64_t Address = 0;
  llvm::ArrayRef<uint8_t> Code;
  llvm::StringRef Name;
  uint64_t Index = 0;
  llvm::ArrayRef<LineRow> Lines;
  llvm::ArrayRef<std::string> Files;
  UnwindEntry Unwind;
  /// Unused addresses below the function, slotSize() of them, where perf is
  /// told of a second copy so that its tables are not overlaid. 0 for none.
  uint64_t Slot = 0;
};

uint64_t slotSize(const FunctionRecords &F);

void appendHeader(Buffer &Out, uint16_t Machine, const Stamp &S);

/// Appends the slot's records, and the debug, unwinding and load records, as
/// far as \p F has the data for them. They must reach the file together.
void appendFunction(Buffer &Out, const FunctionRecords &F, const Stamp &S);

/// In records that appendFunction() made, has \p ReadCode replace the code of
/// the function at each address, and sets the time unless \p Time is 0.
void refresh(
    Buffer &Records, uint64_t Time,
    llvm::function_ref<void(uint64_t, llvm::MutableArrayRef<char>)> ReadCode);

} // namespace jitsight::jitdump

#endif // JITSIGHT_LIB_FORMAT_JITDUMPWRITER_H
