//===- Layout.h - What we assume of a JITLink of any version ----*- C++ -*-===//
//
// Every link of an ORC layer has a JITLinkContext, however the host starts it.
// Its class is private, and its methods are often hidden, so this route goes by
// numbers. They hold for LLVM 14 to 23. None is believed until a link has borne
// it out.
//
//===----------------------------------------------------------------------===//

#ifndef JITSIGHT_LIB_CAPTURE_ANYJITLINK_LAYOUT_H
#define JITSIGHT_LIB_CAPTURE_ANYJITLINK_LAYOUT_H

#include <atomic>
#include <cstdint>

namespace jitsight {

/// Fields are counted in words.
struct JITLinkLayout {
  // The deleting destructor, notifyFinalized() and modifyPassConfig(), in the
  // context's vtable.
  uint8_t DeleteSlot = 1, FinalizeSlot = 6, ConfigureSlot = 9;
  /// Which argument of modifyPassConfig() is `this`. The graph is the next.
#ifdef __x86_64__
  uint8_t ContextArgument = 1; // The first is the place for the Error.
#else
  uint8_t ContextArgument = 0;
#endif

  // The context. Its MaterializationResponsibility has moved in LLVM 19, and is
  // followed by the object's MemoryBuffer, which may be null.
  uint8_t Dylib = 1, OldResponsibility = 3, NewResponsibility = 6;
  /// In a MemoryBuffer. Its end is next.
  uint8_t BufferStart = 1;

  // A LinkGraph starts with the BumpPtrAllocator that holds its blocks. Its
  // name is behind that, in one of four places.
  uint8_t NextByte = 0, SlabEnd = 1, SlabList = 2, SlabCount = 3;
  uint8_t FirstName = 10;

  uint8_t BlockAddress = 0, BlockSection = 2, BlockData = 3, BlockSize = 4;
  uint8_t SectionProtection = 2;
};

struct HostLLVM;

/// The JITLink of one LLVM, and what its links have shown so far.
struct HookedJITLink {
  const HostLLVM *LLVM = nullptr;
  const JITLinkLayout *Layout = nullptr;
  /// What each context starts with. Null unless the hooks are in place.
  void *const *VTable = nullptr;

  /// The fields that were found, or 0.
  std::atomic<uint8_t> Responsibility{0}, Name{0};
  /// Code has been found where the layout said, so that is right. The same for
  /// a link that had a buffer.
  std::atomic<bool> IsProven{false}, IsBufferProven{false};
  /// Whether any link was left to this route, and was to be announced to a
  /// debugger.
  std::atomic<bool> HasLinks{false}, IsDebugged{false};
};

} // namespace jitsight

#endif // JITSIGHT_LIB_CAPTURE_ANYJITLINK_LAYOUT_H
