//===- CodeBytes.h - Telling code from what lies among it -------*- C++ -*-===//
//
// For the bytes of a code section about which the object says nothing.
//
//===----------------------------------------------------------------------===//

#ifndef JITSIGHT_LIB_OBJECT_CODEBYTES_H
#define JITSIGHT_LIB_OBJECT_CODEBYTES_H

#include "llvm/ADT/ArrayRef.h"

#include <cstdint>

namespace jitsight {

/// Whether \p Bytes has only what assemblers align with. No function does: the
/// bytes of a return or a jump are not among them.
bool isPadding(llvm::ArrayRef<uint8_t> Bytes, uint16_t Machine);

/// Whether \p Bytes is all that -fsanitize=kcfi puts before an x86-64 function:
/// a type's hash, dressed up as an instruction, among NOPs.
bool isKCFIPreamble(llvm::ArrayRef<uint8_t> Bytes);

/// What -fsanitize=function puts before a function.
constexpr size_t SanitizerPrefixSize = 8;
bool startsWithSanitizerPrefix(llvm::ArrayRef<uint8_t> Bytes);

/// The part of \p Bytes that is code, without the padding and the prefix data
/// around it. \p Offset is that of \p Bytes in their section.
///
/// On AArch64 symbols mark the data, so the caller has taken it out. On x86-64
/// nothing does, and code is known by its end: a return, jump, call or trap.
llvm::ArrayRef<uint8_t> findCode(llvm::ArrayRef<uint8_t> Bytes, uint64_t Offset,
                                 uint16_t Machine);

} // namespace jitsight

#endif // JITSIGHT_LIB_OBJECT_CODEBYTES_H
