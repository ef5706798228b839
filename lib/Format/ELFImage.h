//===- ELFImage.h - Linked code as an ELF shared object ---------*- C++ -*-===//
//
// The file starts with a copy of the object's code pages, so that it can be
// mapped over them. Its virtual addresses are the run-time ones. The headers,
// the build id and the unwind tables go in the room before the code, since
// unwinders look for them inside the mapping.
//
//===----------------------------------------------------------------------===//

#ifndef JITSIGHT_LIB_FORMAT_ELFIMAGE_H
#define JITSIGHT_LIB_FORMAT_ELFIMAGE_H

#include "Model/CodeObject.h"
#include "Support/Bytes.h"

#include "llvm/ADT/STLFunctionalExtras.h"

namespace jitsight {

/// Fills the empty \p Out with the image of \p Code, whose pages from
/// Code.Image->Start to End hold \p Pages. Returns false if the unwind tables
/// did not fit and were left out.
bool writeELFImage(Buffer &Out, const CodeObject &Code,
                   llvm::ArrayRef<uint8_t> Pages,
                   llvm::function_ref<llvm::StringRef(size_t)> NameOfFunction);

/// The same for code that no file can be mapped over. The file has only its
/// symbols and debug sections, at their run-time addresses.
void writeDebugImage(
    Buffer &Out, const CodeObject &Code,
    llvm::function_ref<llvm::StringRef(size_t)> NameOfFunction);

/// For a debugger: the code, its symbols, its unwind tables and its debug
/// sections. \p Code is in this process, or has no functions.
void writeSymbolFile(Buffer &Out, const CodeObject &Code);

} // namespace jitsight

#endif // JITSIGHT_LIB_FORMAT_ELFIMAGE_H
