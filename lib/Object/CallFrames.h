//===- CallFrames.h - The entries of .eh_frame and .debug_frame -*- C++ -*-===//
//
// Instructions are handed on as bytes. That is why DWARFDebugFrame is not used:
// it decodes them all, holds them in memory, and does not keep their bytes.
//
//===----------------------------------------------------------------------===//

#ifndef JITSIGHT_LIB_OBJECT_CALLFRAMES_H
#define JITSIGHT_LIB_OBJECT_CALLFRAMES_H

#include "Format/EHFrame.h"
#include "Support/ByteReader.h"

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/BinaryFormat/Dwarf.h"
#include "llvm/Support/Error.h"

#include <optional>

namespace jitsight {

class SectionReader;

namespace frames {

/// Reads a number in the format that the DW_EH_PE \p Encoding gives, if that is
/// a known one. What the number is relative to is the caller's business.
std::optional<uint64_t> readEncoded(ByteReader &Data, uint8_t Encoding);

struct CIE {
  CommonFrameInfo Info;
  uint64_t Offset = 0;
  uint8_t AddressEncoding = llvm::dwarf::DW_EH_PE_absptr;
  bool HasAugmentationData = false;
};

/// Offsets are from the start of the section.
struct FDE {
  const CIE *Common = nullptr; ///< Valid during the visit.
  uint64_t Offset = 0, End = 0;
  uint64_t AddressField = 0;
  uint64_t Address = 0; ///< As stored, so neither relocated nor made absolute.
  uint64_t Size = 0;
  llvm::ArrayRef<uint8_t> Instructions;
};

using Visitor = llvm::function_ref<void(const FDE &)>;

/// These visit every FDE that can be read, and return the first fault.
llvm::Error readEHFrame(llvm::ArrayRef<uint8_t> Bytes, bool IsLittleEndian,
                        Visitor Visit);
llvm::Error readDebugFrame(const SectionReader &Section, Visitor Visit);

} // namespace frames
} // namespace jitsight

#endif // JITSIGHT_LIB_OBJECT_CALLFRAMES_H
