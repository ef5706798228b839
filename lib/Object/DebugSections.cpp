//===- DebugSections.cpp - An object's DWARF, as if linked ----------------===//

#include "Object/DebugSections.h"
#include "Support/Errors.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;
using namespace llvm::ELF;

namespace jitsight {

/// The bytes that an absolute relocation writes, or 0 for any other kind. The
/// only others in DWARF are offsets of thread-local variables.
static unsigned sizeOfRelocation(uint16_t Machine, uint32_t Type) {
  if (Machine == EM_X86_64)
    return Type == R_X86_64_64 ? 8 : Type == R_X86_64_32 ? 4 : 0;
  return Type == R_AARCH64_ABS64 ? 8 : Type == R_AARCH64_ABS32 ? 4 : 0;
}

/// The address of code that was not linked. In the old range and location
/// lists, -1 selects a base address and 0 ends the list.
static uint64_t tombstoneFor(StringRef Section) {
  return Section == ".debug_ranges" || Section == ".debug_loc" ? 1 : UINT64_MAX;
}

Expected<std::vector<DebugSection>> linkDebugSections(ELFObject Object) {
  struct Piece {
    const ELFObject::Section *Input;
    size_t Output, Start, Size;
  };
  std::vector<DebugSection> Outputs;
  SmallVector<Piece, 16> Pieces;
  Outputs.reserve(Pieces.capacity());

  for (const ELFObject::Section &S : Object.sections()) {
    if (S.sh_type != SHT_PROGBITS || (S.sh_flags & (SHF_ALLOC | SHF_EXCLUDE)))
      continue;
    std::string Name = Object.name(S).str();
    if (StringRef(Name).starts_with(GNUCompressedPrefix))
      Name.erase(1, 1);
    // The image has an .eh_frame with all that .debug_frame says.
    if (!StringRef(Name).starts_with(".debug_") || Name == ".debug_frame")
      continue;
    Expected<SectionReader> Input = SectionReader::create(Object, &S);
    if (!Input)
      return Input.takeError();

    size_t Index =
        llvm::find_if(Outputs, [&](const auto &O) { return O.Name == Name; }) -
        Outputs.begin();
    if (Index == Outputs.size())
      Outputs.push_back({std::move(Name), {}});
    std::vector<uint8_t> &Bytes = Outputs[Index].Bytes;
    Pieces.push_back({&S, Index, Bytes.size(), Input->bytes().size()});
    Object.setAddress(S, Bytes.size());
    llvm::append_range(Bytes, Input->bytes());
  }

  for (const Piece &P : Pieces) {
    DebugSection &Output = Outputs[P.Output];
    uint64_t Tombstone = tombstoneFor(Output.Name);
    for (const ELFObject::Relocation &R : Object.relocations(*P.Input)) {
      unsigned Size = sizeOfRelocation(Object.machine(), R.getType());
      if (R.r_offset > P.Size || Size > P.Size - R.r_offset)
        return makeError("a relocation lies outside " + Output.Name);
      uint64_t Value = Object.target(R).value_or(Tombstone);
      if (Size)
        std::memcpy(&Output.Bytes[P.Start + R.r_offset], &Value, Size);
    }
  }
  return Outputs;
}

} // namespace jitsight
