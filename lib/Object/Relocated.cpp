//===- Relocated.cpp - Recognising a section once it is linked ------------===//

#include "Object/Relocated.h"

using namespace llvm;
using namespace llvm::ELF;

namespace jitsight {
namespace {

/// The bytes that a relocation may change, from before its offset to after it.
struct ChangedBytes {
  uint64_t Before, After;
};

ChangedBytes bytesChangedBy(uint16_t Machine, uint32_t Type) {
  if (Machine == EM_AARCH64)
    return {0, Type == R_AARCH64_ABS64 || Type == R_AARCH64_PREL64 ? 8U : 4U};
  switch (Type) {
  case R_X86_64_64:
  case R_X86_64_PC64:
  case R_X86_64_GOTOFF64:
  case R_X86_64_GOT64:
  case R_X86_64_GOTPCREL64:
  case R_X86_64_GOTPC64:
  case R_X86_64_GOTPLT64:
  case R_X86_64_PLTOFF64:
  case R_X86_64_SIZE64:
  case R_X86_64_DTPOFF64:
  case R_X86_64_TPOFF64:
    return {0, 8};
  // To spare the load from the GOT, a linker rewrites the instruction.
  case R_X86_64_GOTPCRELX:
    return {2, 4};
  case R_X86_64_REX_GOTPCRELX:
  case R_X86_64_GOTTPOFF:
    return {3, 4};
  default:
    return {0, 4};
  }
}

} // namespace

bool isRelocatedCopy(const ELFObject &Object, const ELFObject::Section &S,
                     ArrayRef<uint8_t> Linked) {
  ArrayRef<uint8_t> Original = Object.contents(S);
  uint64_t Size = Original.size();
  if (Linked.size() != Size)
    return false;
  SmallVector<uint8_t, 256> Undone(Linked);
  for (const ELFObject::Relocation &R : Object.relocations(S)) {
    if (R.r_offset >= Size)
      return false;
    auto [Before, After] = bytesChangedBy(Object.machine(), R.getType());
    uint64_t Start = R.r_offset - std::min<uint64_t>(Before, R.r_offset);
    uint64_t End = std::min<uint64_t>(Size, R.r_offset + After);
    llvm::copy(Original.slice(Start, End - Start), &Undone[Start]);
  }
  return Original.equals(Undone);
}

} // namespace jitsight
