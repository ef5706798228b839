//===- OpaqueLink.cpp - Reading a link without LLVM's headers -------------===//

#include "Capture/AnyJITLink/OpaqueLink.h"
#include "Support/MemoryProbe.h"

using namespace llvm;

namespace jitsight {

static constexpr uint64_t WordSize = sizeof(uint64_t);

static uint64_t wordAt(uint64_t Object, unsigned Index) {
  return reinterpret_cast<const uint64_t *>(Object)[Index];
}

static uint64_t probeWord(uint64_t Object, unsigned Index) {
  return Object % WordSize == 0 && isReadable(Object + Index * WordSize)
             ? wordAt(Object, Index)
             : 0;
}

static StringRef textAt(uint64_t Address, uint64_t Size) {
  return {reinterpret_cast<const char *>(Address), Size};
}

unsigned OpaqueBlock::protection() const {
  // A block's second word starts with a bit that says that it is defined.
  if (!size() || size() > UINT32_MAX || !data() || !(Words[1] & 1))
    return 0;
  auto Protection = static_cast<uint32_t>(
      probeWord(Words[Layout->BlockSection], Layout->SectionProtection));
  return Protection < 2 * Executable ? Protection : 0;
}

uint64_t OpaqueLink::field(uint64_t Object, unsigned Index) const {
  return IsProven ? wordAt(Object, Index) : probeWord(Object, Index);
}

/// It starts with its JITDylib, and the context points to a base of that.
bool OpaqueLink::findResponsibility() {
  constexpr uint64_t MaxBaseOffset = 16;
  const JITLinkLayout &Layout = *JITLink.Layout;
  if (field(Context, 0) != reinterpret_cast<uintptr_t>(JITLink.VTable))
    return false;
  uint64_t Base = field(Context, Layout.Dylib);
  for (uint8_t Index : {Layout.OldResponsibility, Layout.NewResponsibility}) {
    uint64_t Dylib = probeWord(field(Context, Index), 0);
    if (Dylib && Base - Dylib <= MaxBaseOffset) {
      JITLink.Responsibility = Index;
      return true;
    }
  }
  return false;
}

std::optional<OpaqueLink> OpaqueLink::create(HookedJITLink &JITLink,
                                             const uint64_t *Arguments) {
  Arguments += JITLink.Layout->ContextArgument;
  OpaqueLink Link(JITLink, Arguments[0], Arguments[1]);
  if (!JITLink.Responsibility && !Link.findResponsibility())
    return std::nullopt;
  return Link;
}

void *OpaqueLink::responsibility() const {
  return reinterpret_cast<void *>(wordAt(Context, JITLink.Responsibility));
}

StringRef OpaqueLink::input() const {
  uint64_t Buffer = field(Context, JITLink.Responsibility + 1);
  if (!Buffer)
    return {};
  bool IsSafe = JITLink.IsBufferProven;
  auto *Read = IsSafe ? wordAt : probeWord;
  uint64_t Start = Read(Buffer, JITLink.Layout->BufferStart);
  uint64_t Size = Read(Buffer, JITLink.Layout->BufferStart + 1) - Start;
  if (Size > UINT32_MAX || !(IsSafe || isRangeReadable(Start, Size)))
    return {};
  return textAt(Start, Size);
}

/// Whether libstdc++ has a string in \p Graph, from the word \p Index on.
static bool isString(uint64_t Graph, unsigned Index) {
  constexpr uint64_t MaxInline = 15, MaxSize = 1 << 20;
  uint64_t Data = probeWord(Graph, Index), Size = probeWord(Graph, Index + 1);
  uint64_t Capacity = Data == Graph + (Index + 2) * WordSize
                          ? MaxInline
                          : probeWord(Graph, Index + 2);
  return Size <= Capacity && Capacity >= MaxInline && Capacity <= MaxSize &&
         isRangeReadable(Data, Size + 1) &&
         textAt(Data, Size + 1).find('\0') == Size;
}

StringRef OpaqueLink::name() const {
  unsigned First = JITLink.Layout->FirstName;
  for (unsigned Index = First; !JITLink.Name && Index < First + 4; ++Index)
    if (isString(Graph, Index))
      JITLink.Name = Index;
  unsigned Index = JITLink.Name;
  if (!Index || !(IsProven || isString(Graph, Index)))
    return {};
  return textAt(wordAt(Graph, Index), wordAt(Graph, Index + 1));
}

std::optional<OpaqueLink::Slabs> OpaqueLink::slabs() const {
  constexpr uint64_t FirstSize = 4096, PerSize = 128, MaxCount = 20 * PerSize;
  const JITLinkLayout &Layout = *JITLink.Layout;
  uint64_t Next = field(Graph, Layout.NextByte);
  uint64_t List = field(Graph, Layout.SlabList);
  auto Count = static_cast<uint32_t>(field(Graph, Layout.SlabCount));
  if (!List || Count > MaxCount || (!Count && Next))
    return std::nullopt;

  Slabs All;
  for (unsigned I = 0; I < Count; ++I) {
    uint64_t Start = field(List, I), Size = FirstSize << (I / PerSize);
    if (I + 1 == Count) {
      // From LLVM 23 on, the end is kept as one more.
      if (field(Graph, Layout.SlabEnd) - (Start + Size) > 1 ||
          Next - Start > Size)
        return std::nullopt;
      Size = Next - Start;
    }
    if (Start % WordSize || !(IsProven || isRangeReadable(Start, Size)))
      return std::nullopt;
    All.emplace_back(reinterpret_cast<const uint64_t *>(Start),
                     Size / WordSize);
  }
  return All;
}

} // namespace jitsight
