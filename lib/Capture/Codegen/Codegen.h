//===- Codegen.h - One run of the code generator ----------------*- C++ -*-===//
//
// Times it, and for a JIT makes the additions that the setting `add` asks for.
// They are taken out again at the end, since hosts go on using their modules.
//
//===----------------------------------------------------------------------===//

#ifndef JITSIGHT_LIB_CAPTURE_CODEGEN_CODEGEN_H
#define JITSIGHT_LIB_CAPTURE_CODEGEN_CODEGEN_H

#include "Capture/HostLLVM.h"
#include "Model/CodeObject.h"

namespace jitsight {

/// A thread has one run at a time. One that never ended is dropped.
void beginCodegen(const HostLLVM &LLVM, LLVMModuleRef Module, bool IsForJIT);
/// For an LLVM that cannot list a module's functions.
void visitInCodegen(LLVMValueRef Function);
void endCodegen(LLVMModuleRef Module);

/// The additions that are wanted and that \p LLVM allows. Warns once of each
/// other one that is wanted.
AdditionSet possibleAdditions(const HostLLVM &LLVM);

/// Hooks the code generator of the LLVM that this library is linked with,
/// unless the plugin or another copy has.
void hookLinkedCodegen();

} // namespace jitsight

#endif // JITSIGHT_LIB_CAPTURE_CODEGEN_CODEGEN_H
