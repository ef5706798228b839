//===- LoadedObject.h - An object that a linker has loaded ------*- C++ -*-===//

#ifndef JITSIGHT_LIB_CAPTURE_RUNTIMEDYLD_LOADEDOBJECT_H
#define JITSIGHT_LIB_CAPTURE_RUNTIMEDYLD_LOADEDOBJECT_H

#include "Capture/Lazy/LazyStubs.h"
#include "Capture/RuntimeDyld/Stubs.h"
#include "Object/ELFObject.h"

#include "llvm/ADT/STLFunctionalExtras.h"

namespace jitsight {

/// Uses nothing of the linker, so it serves any version of LLVM.
class LoadedObject {
public:
  /// \p Bytes and \p BufferName must last until it is published.
  LoadedObject(llvm::StringRef Bytes, llvm::StringRef BufferName);

  /// \p AddressOf gives the address of a section by its index, or 0. Where a
  /// later call moves a section, its bytes stay where the first one put it.
  void place(llvm::function_ref<uint64_t(size_t)> AddressOf);

  /// Reads the functions. Returns false if there is nothing to record.
  bool read(llvm::function_ref<bool(uint64_t)> IsLocalSection);

  /// Whether the code is written at one address, to run at another.
  bool isMoved() const { return !Moves.empty(); }

  /// Stubs are only found in relocated code.
  void publish(OwnerKey Owner, bool IsRelocated,
               IsGraphStubFn IsGraphStub = nullptr);

  /// Null unless it is ELF for a machine that we know.
  const ELFObject *object() const { return Object ? &*Object : nullptr; }
  NeedSet needs() const { return Needs; }

  CodeObject Code;
  const void *JITDylib = nullptr;
  /// Set for the body of a lazy function.
  std::unique_ptr<LazyStubs> Lazy;

private:
  struct MovedCode {
    uint64_t Address, WrittenAt;
  };

  uint64_t whereWritten(uint64_t Address) const;

  std::optional<ELFObject> Object;
  /// Empty, or one for each section of code, by address.
  llvm::SmallVector<MovedCode, 0> Moves;
  NeedSet Needs;
  bool IsPlaced = false;
};

/// For code that hooks have found, which nothing outlives that could own it.
/// Raw code is owned by its start itself, and no object has an odd address.
inline OwnerKey ownerOfHookedCode(uint64_t Start) { return Start << 1 | 1; }

} // namespace jitsight

#endif // JITSIGHT_LIB_CAPTURE_RUNTIMEDYLD_LOADEDOBJECT_H
