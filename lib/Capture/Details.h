//===- Details.h - The steps that both linkers share ------------*- C++ -*-===//

#ifndef JITSIGHT_LIB_CAPTURE_DETAILS_H
#define JITSIGHT_LIB_CAPTURE_DETAILS_H

#include "Model/CodeObject.h"
#include "Object/ELFObject.h"

namespace jitsight {

/// The name of the module behind the buffer \p BufferName. Lazy compilation's
/// pieces of one module all get that module's.
llvm::StringRef objectName(llvm::StringRef BufferName, const ELFObject *Object);

/// Adds a stub named "<target><Suffix>", where \p Suffix starts with '@'.
void addStub(CodeObject &Code, llvm::StringRef Target, llvm::StringRef Suffix,
             uint64_t Address, uint32_t Size);

/// For code whose addresses are not this process's, and that has no executor to
/// be sent to.
void markOutOfReach(NeedSet Needs, CodeObject &Code);

/// Reads what \p Needs asks for, once the functions of \p Code are complete.
/// Data with a fault costs only itself, and one warning. \p Object may be null.
void readDetails(const ELFObject *Object, NeedSet Needs, CodeObject &Code);

} // namespace jitsight

#endif // JITSIGHT_LIB_CAPTURE_DETAILS_H
