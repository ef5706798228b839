//===- LazyStubs.h - The stubs of LLLazyJIT ---------------------*- C++ -*-===//
//
// Lazy functions call each other through stubs, where a small one spends a
// tenth of its time. Where only the linking layer is attached to, and not the
// one that makes the stubs, they are found through the bodies that refer to
// them.
//
//===----------------------------------------------------------------------===//

#ifndef JITSIGHT_LIB_CAPTURE_LAZY_LAZYSTUBS_H
#define JITSIGHT_LIB_CAPTURE_LAZY_LAZYSTUBS_H

#include "Model/CodeObject.h"

#include "llvm/ADT/DenseSet.h"

namespace jitsight {

/// The stubs that one lazy body refers to, and that are not recorded yet.
class LazyStubs {
public:
  /// \p Address, in this process, is what the body has for the symbol \p Name.
  /// Takes no lock.
  void noteReference(llvm::StringRef Name, uint64_t Address);

  /// They share the owner of \p Body, since ORC frees them later than it.
  void publish(OwnerKey Owner, const void *JITDylib, const CodeObject &Body,
               NeedSet Needs);

private:
  CodeObject Stubs;
  llvm::SmallDenseSet<uint64_t, 8> Seen;
};

} // namespace jitsight

#endif // JITSIGHT_LIB_CAPTURE_LAZY_LAZYSTUBS_H
