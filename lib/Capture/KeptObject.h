//===- KeptObject.h - The object behind a bare LinkGraph --------*- C++ -*-===//
//
// A host may build a graph from an object, and hand over the graph alone. The
// lines and the local symbols are still in the object, and the graph's blocks
// still point into it.
//
//===----------------------------------------------------------------------===//

#ifndef JITSIGHT_LIB_CAPTURE_KEPTOBJECT_H
#define JITSIGHT_LIB_CAPTURE_KEPTOBJECT_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

namespace jitsight {

/// The ELF object in memory of which one of \p Blocks is exactly a section, or
/// nothing. Their bytes need not be readable. Copy the result: the host has to
/// keep it only until the graph is allocated.
llvm::StringRef findKeptObject(llvm::MutableArrayRef<llvm::StringRef> Blocks);

} // namespace jitsight

#endif // JITSIGHT_LIB_CAPTURE_KEPTOBJECT_H
