//===- UnwindTables.h - Reading call frame information ----------*- C++ -*-===//

#ifndef JITSIGHT_LIB_OBJECT_UNWINDTABLES_H
#define JITSIGHT_LIB_OBJECT_UNWINDTABLES_H

#include "Model/CodeObject.h"
#include "Object/ELFObject.h"

namespace jitsight {

/// Gives the functions of \p Code their entries from .eh_frame or .debug_frame.
/// An entry that cannot be read or used costs only itself, and gives an error.
llvm::Error readUnwindTables(const ELFObject &Object, CodeObject &Code);

/// Gives the stubs of \p Code the entry of a function that has no frame.
void addStubUnwindEntries(CodeObject &Code);

/// Gives the one function of \p Code the first FDE of \p EHFrame.
llvm::Error readRawUnwindEntry(llvm::ArrayRef<uint8_t> EHFrame,
                               CodeObject &Code);

/// The start and end of each piece of loaded code that has an FDE.
std::vector<std::pair<uint64_t, uint64_t>>
readUnwindRanges(const ELFObject &Object);

} // namespace jitsight

#endif // JITSIGHT_LIB_OBJECT_UNWINDTABLES_H
