//===- Stubs.h - The stubs that a linker has added --------------*- C++ -*-===//
//
// They are in no object, so they are found by following the relocated calls.
//
//===----------------------------------------------------------------------===//

#ifndef JITSIGHT_LIB_CAPTURE_RUNTIMEDYLD_STUBS_H
#define JITSIGHT_LIB_CAPTURE_RUNTIMEDYLD_STUBS_H

#include "llvm/ADT/STLFunctionalExtras.h"

#include <cstdint>

namespace jitsight {

struct CodeObject;
class ELFObject;
class LazyStubs;

/// Whether JITLink has made a block of this address and size. Null for
/// RuntimeDyld, which puts stubs behind their section.
using IsGraphStubFn = llvm::function_ref<bool(uint64_t, uint64_t)>;

/// Adds the stubs of \p Object, which is relocated and in this process, to \p
/// Code. \p WhereWritten says where the bytes of a section with this address
/// are. \p Lazy, unless it is null, is told what the code refers to.
void findStubs(const ELFObject &Object,
               llvm::function_ref<uint64_t(uint64_t)> WhereWritten,
               IsGraphStubFn IsGraphStub, CodeObject &Code, LazyStubs *Lazy);

} // namespace jitsight

#endif // JITSIGHT_LIB_CAPTURE_RUNTIMEDYLD_STUBS_H
