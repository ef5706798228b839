//===- OpaqueLink.h - Reading a link without LLVM's headers -----*- C++ -*-===//
//
// Nothing here writes to LLVM's objects or calls their methods. Until the
// layout is proven, no address is read before the kernel has said that it can
// be.
//
//===----------------------------------------------------------------------===//

#ifndef JITSIGHT_LIB_CAPTURE_ANYJITLINK_OPAQUELINK_H
#define JITSIGHT_LIB_CAPTURE_ANYJITLINK_OPAQUELINK_H

#include "Capture/AnyJITLink/Layout.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"

#include <optional>

namespace jitsight {

/// A place in a graph's memory, read as if a jitlink::Block were there.
class OpaqueBlock {
public:
  static constexpr size_t NumWords = 8;

  OpaqueBlock(const uint64_t *Words, const JITLinkLayout &Layout)
      : Words(Words), Layout(&Layout) {}

  uint64_t address() const { return Words[Layout->BlockAddress]; }
  uint64_t data() const { return Words[Layout->BlockData]; }
  uint64_t size() const { return Words[Layout->BlockSize]; }

  /// Its section's orc::MemProt, or 0 if no block with content seems to be
  /// here. This may take a system call.
  unsigned protection() const;
  static constexpr unsigned Executable = 4;

private:
  const uint64_t *Words;
  const JITLinkLayout *Layout;
};

class OpaqueLink {
public:
  /// From the arguments of modifyPassConfig(). Nothing if they are not those.
  static std::optional<OpaqueLink> create(HookedJITLink &JITLink,
                                          const uint64_t *Arguments);

  void *context() const { return reinterpret_cast<void *>(Context); }
  void *graph() const { return reinterpret_cast<void *>(Graph); }
  void *responsibility() const;

  /// Empty for a graph that came without its object.
  llvm::StringRef input() const;
  /// May be empty.
  llvm::StringRef name() const;

  using Slab = llvm::ArrayRef<uint64_t>;
  using Slabs = llvm::SmallVector<Slab, 4>;
  /// The memory that the graph has used so far. Nothing if this is no graph.
  std::optional<Slabs> slabs() const;

  /// Visits every place where a block could be. Most hold something else.
  template <typename Fn>
  void forEachPlace(llvm::ArrayRef<Slab> All, Fn Visit) const {
    for (Slab Words : All)
      for (size_t I = 0; I + OpaqueBlock::NumWords <= Words.size(); ++I)
        Visit(OpaqueBlock(&Words[I], *JITLink.Layout));
  }

  bool isProven() const { return IsProven; }

private:
  OpaqueLink(HookedJITLink &JITLink, uint64_t Context, uint64_t Graph)
      : JITLink(JITLink), Context(Context), Graph(Graph),
        IsProven(JITLink.IsProven) {}

  /// 0 if it cannot be read.
  uint64_t field(uint64_t Object, unsigned Index) const;
  bool findResponsibility();

  HookedJITLink &JITLink;
  uint64_t Context, Graph;
  bool IsProven;
};

} // namespace jitsight

#endif // JITSIGHT_LIB_CAPTURE_ANYJITLINK_OPAQUELINK_H
