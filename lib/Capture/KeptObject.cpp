//===- KeptObject.cpp - The object behind a bare LinkGraph ----------------===//

#include "Capture/KeptObject.h"
#include "Support/MemoryProbe.h"
#include "Support/System.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/BinaryFormat/ELF.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;
using namespace llvm::ELF;

namespace jitsight {

/// The memory before a block may be anyone's. A sanitizer would report a look
/// at it through memcpy() or its like.
template <typename T> [[gnu::no_sanitize_address]] static T peek(uint64_t At) {
  struct [[gnu::packed, gnu::may_alias]] Unaligned {
    T Value;
  };
  return reinterpret_cast<const Unaligned *>(At)->Value;
}

/// The size of the object at \p Start, if \p Block is a section of it, or 0.
static uint64_t measureObject(uint64_t Start, StringRef Block) {
  if (peek<uint16_t>(Start + offsetof(Elf64_Ehdr, e_type)) != ET_REL)
    return 0;
  auto Table = peek<uint64_t>(Start + offsetof(Elf64_Ehdr, e_shoff));
  uint64_t Count = peek<uint16_t>(Start + offsetof(Elf64_Ehdr, e_shnum));
  uint64_t Size = Table + Count * sizeof(Elf64_Shdr);
  if (Table > UINT32_MAX || !isRangeReadable(Start + Table, Size - Table))
    return 0;

  bool HasBlock = false;
  for (uint64_t At = Start + Table; Count--; At += sizeof(Elf64_Shdr)) {
    if (peek<uint32_t>(At + offsetof(Elf64_Shdr, sh_type)) == SHT_NOBITS)
      continue;
    auto Offset = peek<uint64_t>(At + offsetof(Elf64_Shdr, sh_offset));
    auto Length = peek<uint64_t>(At + offsetof(Elf64_Shdr, sh_size));
    if (Offset > UINT32_MAX || Length > UINT32_MAX)
      return 0;
    HasBlock |= Start + Offset == reinterpret_cast<uintptr_t>(Block.data()) &&
                Length == Block.size();
    Size = std::max(Size, Offset + Length);
  }
  return HasBlock && isRangeReadable(Start, Size) ? Size : 0;
}

static StringRef findObjectBefore(StringRef Block) {
  // Only alignment and section groups come between the header and the first
  // block.
  constexpr uint64_t MaxDistance = 64 << 10;
  constexpr uint32_t Magic = 0x464C457F;
  auto Content = reinterpret_cast<uintptr_t>(Block.data());
  uint64_t ReadableFrom = Content;
  for (uint64_t Back = sizeof(Elf64_Ehdr); Back <= MaxDistance; Back += 2) {
    uint64_t Start = Content - Back;
    if (Start < ReadableFrom) {
      if (!isRangeReadable(Start, ReadableFrom - Start))
        break;
      ReadableFrom = alignDown(Start, pageSize());
    }
    if (peek<uint32_t>(Start) != Magic)
      continue;
    // The nearest header is the object's, if any is.
    return {reinterpret_cast<const char *>(Start), measureObject(Start, Block)};
  }
  return {};
}

StringRef findKeptObject(MutableArrayRef<StringRef> Blocks) {
  // The host may have added blocks of its own.
  constexpr size_t MaxTries = 4;
  llvm::sort(Blocks, [](StringRef A, StringRef B) {
    return std::less<>()(A.data(), B.data());
  });
  for (StringRef Block : Blocks.take_front(MaxTries))
    if (StringRef Object = findObjectBefore(Block); !Object.empty())
      return Object;
  return {};
}

} // namespace jitsight
