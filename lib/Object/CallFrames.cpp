//===- CallFrames.cpp - The entries of .eh_frame and .debug_frame ---------===//

#include "Object/CallFrames.h"
#include "Object/ELFObject.h"
#include "Support/Errors.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;
using namespace llvm::dwarf;

namespace jitsight::frames {

std::optional<uint64_t> readEncoded(ByteReader &Data, uint8_t Encoding) {
  switch (Encoding & 0x0F) {
  case DW_EH_PE_uleb128:
    return Data.uleb();
  case DW_EH_PE_sleb128:
    return Data.sleb();
  case DW_EH_PE_udata2:
    return Data.u16();
  case DW_EH_PE_sdata2:
    return static_cast<int16_t>(Data.u16());
  case DW_EH_PE_udata4:
    return Data.u32();
  case DW_EH_PE_sdata4:
    return static_cast<int32_t>(Data.u32());
  case DW_EH_PE_absptr:
  case DW_EH_PE_signed:
  case DW_EH_PE_udata8:
  case DW_EH_PE_sdata8:
    return Data.u64();
  default:
    return std::nullopt;
  }
}

namespace {

struct FrameSection {
  ArrayRef<uint8_t> Bytes;
  bool IsLittleEndian;
  /// Null for .eh_frame. In .debug_frame an FDE names its CIE by a relocated
  /// offset.
  const SectionReader *Debug;
};

/// One CIE or FDE, of which the constructor reads the length and the id.
class FrameEntry {
public:
  FrameEntry(const FrameSection &Section, uint64_t Offset);

  enum { IsCutOff, IsEmpty, IsCIE, IsFDE } Kind = IsCutOff;
  uint64_t OffsetOfCIE = UINT64_MAX;

  uint64_t end() const { return Data.end(); }
  bool read(CIE &Out);
  bool read(FDE &Out);

private:
  bool readAugmentation(StringRef Letters, CIE &Out);
  bool seek(uint64_t Distance, uint64_t From);

  ByteReader Data; ///< The section, up to the end of the entry.
};

FrameEntry::FrameEntry(const FrameSection &Section, uint64_t Offset)
    : Data(Section.Bytes, Offset, Section.IsLittleEndian) {
  uint64_t Length = Data.u32();
  bool Is64Bit = Length == DW_LENGTH_DWARF64;
  if (Is64Bit)
    Length = Data.u64();
  uint64_t IdField = Data.tell();
  if (!Data.ok() || Length > Data.left())
    return;
  Data.limit(Length);
  if (!Length) {
    Kind = IsEmpty;
  } else if (Section.Debug) {
    OffsetOfCIE = Section.Debug->readOffset(Data, Is64Bit ? 8 : 4);
    Kind = OffsetOfCIE == (Is64Bit ? DW64_CIE_ID : DW_CIE_ID) ? IsCIE : IsFDE;
  } else {
    // In .eh_frame it has 32 bits, whatever the length has.
    uint32_t Distance = Data.u32();
    OffsetOfCIE = IdField - Distance;
    Kind = Distance || !Data.ok() ? IsFDE : IsCIE;
  }
}

/// Moves forward to \p Distance bytes after \p From.
bool FrameEntry::seek(uint64_t Distance, uint64_t From) {
  if (!Data.ok() || Distance > end() - From || From + Distance < Data.tell())
    return false;
  Data.bytes(From + Distance - Data.tell());
  return true;
}

bool FrameEntry::readAugmentation(StringRef Letters, CIE &Out) {
  for (char Letter : Letters) {
    if (Letter == 'S' || Letter == 'B' || Letter == 'G') {
      if (!is_contained(Out.Info.Flags, Letter))
        Out.Info.Flags.push_back(Letter);
      continue;
    }
    if (Letter != 'L' && Letter != 'P' && Letter != 'R')
      return false;
    uint8_t Encoding = Data.u8();
    if (Letter == 'R')
      Out.AddressEncoding = Encoding;
    if (Letter != 'P' || Encoding == DW_EH_PE_omit)
      continue;
    if (Encoding == DW_EH_PE_aligned)
      Data.bytes(alignTo(Data.tell(), 8) - Data.tell());
    if (!readEncoded(Data, Encoding))
      return false;
  }
  return true;
}

bool FrameEntry::read(CIE &Out) {
  // Real ones have at most seven letters. The limit keeps the time linear when
  // CIEs overlap.
  constexpr size_t MaxLetters = 16;
  uint8_t Version = Data.u8();
  if ((Version != 1 && Version != 3 && Version != 4) ||
      !is_contained(Data.rest().take_front(MaxLetters), 0))
    return false;
  StringRef Letters = Data.string();
  if (Version == 4) {
    uint8_t AddressSize = Data.u8(), SegmentSize = Data.u8();
    if (AddressSize != 8 || SegmentSize)
      return false;
  }
  Out.Info.CodeAlignment = Data.uleb();
  Out.Info.DataAlignment = Data.sleb();
  uint64_t Register = Version == 1 ? Data.u8() : Data.uleb();
  Out.Info.ReturnRegister = Register;

  Out.HasAugmentationData = Letters.consume_front("z");
  uint64_t Size = Out.HasAugmentationData ? Data.uleb() : 0;
  uint64_t Start = Data.tell();
  if (Register > UINT8_MAX || !readAugmentation(Letters, Out) ||
      !seek(Size, Start))
    return false;
  Out.Info.Instructions = Data.rest();
  return true;
}

bool FrameEntry::read(FDE &Out) {
  Out.AddressField = Data.tell();
  auto Address = readEncoded(Data, Out.Common->AddressEncoding);
  auto Size = readEncoded(Data, Out.Common->AddressEncoding);
  uint64_t Skipped = Out.Common->HasAugmentationData ? Data.uleb() : 0;
  if (!Address || !Size || !seek(Skipped, Data.tell()))
    return false;
  Out.Address = *Address;
  Out.Size = *Size;
  Out.Instructions = Data.rest();
  Out.End = end();
  return true;
}

Error readFrames(const FrameSection &Section, Visitor Visit) {
  // Read on use, since in .debug_frame a CIE may follow its FDEs. Most FDEs
  // have the CIE of the one before.
  CIE Last;
  bool IsLastValid = false;
  auto FindCIE = [&](uint64_t Offset) -> const CIE * {
    if (!IsLastValid || Last.Offset != Offset) {
      FrameEntry Entry(Section, Offset);
      Last = CIE();
      Last.Offset = Offset;
      IsLastValid = Entry.Kind == FrameEntry::IsCIE && Entry.read(Last);
    }
    return IsLastValid ? &Last : nullptr;
  };

  const char *Fault = nullptr;
  uint64_t FaultOffset = 0;
  for (uint64_t Offset = 0; Offset < Section.Bytes.size();) {
    auto Fail = [&](const char *Why) {
      if (!Fault)
        std::tie(Fault, FaultOffset) = std::pair(Why, Offset);
    };
    FrameEntry Entry(Section, Offset);
    if (Entry.Kind == FrameEntry::IsEmpty && !Section.Debug)
      break;
    if (Entry.Kind == FrameEntry::IsCutOff) {
      // A terminator may be cut short.
      if (any_of(Section.Bytes.drop_front(Offset), [](auto B) { return B; }))
        Fail("runs past its end");
    } else if (Entry.Kind == FrameEntry::IsFDE) {
      FDE F;
      F.Offset = Offset;
      F.Common = FindCIE(Entry.OffsetOfCIE);
      if (!F.Common)
        Fail("has no valid CIE");
      else if (!Entry.read(F))
        Fail("has no valid address range");
      else
        Visit(F);
    }
    Offset = Entry.end();
  }
  if (!Fault)
    return Error::success();
  return makeError("the entry at byte " + Twine(FaultOffset) + " of " +
                   (Section.Debug ? ".debug_frame " : ".eh_frame ") + Fault);
}

} // namespace

Error readEHFrame(ArrayRef<uint8_t> Bytes, bool IsLittleEndian, Visitor Visit) {
  return readFrames({Bytes, IsLittleEndian, nullptr}, Visit);
}

Error readDebugFrame(const SectionReader &Section, Visitor Visit) {
  return readFrames({Section.bytes(), /*IsLittleEndian=*/true, &Section},
                    Visit);
}

} // namespace jitsight::frames
