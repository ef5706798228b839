//===- EHFrame.h - Writing .eh_frame and .eh_frame_hdr ----------*- C++ -*-===//
//
// Tables for a profiler, not for exceptions: they have no personality routines
// and no LSDAs, and addresses are 32 bits and relative unless said otherwise.
//
//===----------------------------------------------------------------------===//

#ifndef JITSIGHT_LIB_FORMAT_EHFRAME_H
#define JITSIGHT_LIB_FORMAT_EHFRAME_H

#include "Model/CodeObject.h"
#include "Support/Bytes.h"

namespace jitsight {

/// What a CIE says about unwinding.
struct CommonFrameInfo {
  uint64_t CodeAlignment = 1;
  int64_t DataAlignment = 0;
  uint8_t ReturnRegister = 0;
  /// The letters of the augmentation that carry no data.
  llvm::SmallVector<char, 3> Flags;
  llvm::ArrayRef<uint8_t> Instructions;
};

void appendCIE(Buffer &Out, const CommonFrameInfo &CIE);

/// Writes an .eh_frame for \p Address, and then its .eh_frame_hdr, which say
/// that \p Entry holds for each of the sorted \p Functions.
void writeTables(ByteWriter &Out, uint64_t Address, const UnwindEntry &Entry,
                 llvm::ArrayRef<uint64_t> Functions);
/// The size of both for \p Count functions, and that of the second.
size_t sizeOfTables(const UnwindEntry &Entry, size_t Count);
size_t sizeOfSearchTable(size_t Count);

/// An .eh_frame with whole addresses, for a file in which it has none itself.
void appendAbsoluteFrames(Buffer &Out, const CodeObject &Code);

/// For functions with entries of their own, appends one .eh_frame, and then its
/// .eh_frame_hdr, to a buffer.
class EHFrameWriter {
public:
  /// \p Address is where the end of \p Out is taken to be loaded.
  EHFrameWriter(Buffer &Out, uint64_t Address)
      : Out(Out), Start(Out.size()), Address(Address) {}

  /// Functions come in the order of their addresses, within 2 GiB of the table.
  void addFunction(uint64_t FunctionAddress, const UnwindEntry &Entry);

  /// Ends .eh_frame and appends the header. Returns the header's size.
  size_t finish();

private:
  uint64_t here() const { return Address + (Out.size() - Start); }

  Buffer &Out;
  size_t Start;
  uint64_t Address;
  llvm::SmallVector<std::pair<const uint8_t *, uint64_t>, 2> CIEs;
  llvm::SmallVector<std::pair<uint64_t, uint64_t>, 2> Table;
};

} // namespace jitsight

#endif // JITSIGHT_LIB_FORMAT_EHFRAME_H
