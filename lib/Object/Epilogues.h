//===- Epilogues.h - Unwind rules that a sampler can follow -----*- C++ -*-===//
//
// After `pop %rbp`, compilers go on saying that the caller's %rbp is on the
// stack. It is, but below the stack pointer, where perf's copy begins. So a
// sample on the `ret` would lose every caller that is found through %rbp.
//
//===----------------------------------------------------------------------===//

#ifndef JITSIGHT_LIB_OBJECT_EPILOGUES_H
#define JITSIGHT_LIB_OBJECT_EPILOGUES_H

#include "Support/Bytes.h"

namespace jitsight {

/// Appends the x86-64 call frame instructions \p Program, and has them say that
/// %rbp is restored wherever its frame is gone. A program with an instruction
/// that LLVM's code generator does not emit is appended as it is.
void appendWithRestoredRBP(Buffer &Out, llvm::ArrayRef<uint8_t> Program);

} // namespace jitsight

#endif // JITSIGHT_LIB_OBJECT_EPILOGUES_H
