//===- CallFrames.cpp - The entries of .eh_frame and .debug_frame ---------===//

#include "Object/CallFrames.h"
#include "Object/ELFObject.h"
#include "Support/Errors.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;
using namespace llvm::dwarf;

namespace jitsight::frames {

std::optional<uint64_t> readEncoded(const DataExtractor &Data,
                                    DataExtractor::Cursor &C,
                                    uint8_t Encoding) {
  switch (Encoding & 0x0F) {
  case DW_EH_PE_uleb128:
    return Data.getULEB128(C);
  case DW_EH_PE_sleb128:
    return Data.getSLEB128(C);
  case DW_EH_PE_udata2:
    return Data.getU16(C);
  case DW_EH_PE_sdata2:
    return static_cast<int16_t>(Data.getU16(C));
  case DW_EH_PE_udata4:
    return Data.getU32(C);
  case DW_EH_PE_sdata4:
    return static_cast<int32_t>(Data.getU32(C));
  case DW_EH_PE_absptr:
  case DW_EH_PE_signed:
  case DW_EH_PE_udata8:
  case DW_EH_PE_sdata8:
    return Data.getU64(C);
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
  FrameEntry(const FrameEntry &) = delete;
  FrameEntry &operator=(const FrameEntry &) = delete;
  ~FrameEntry() { consumeError(C.takeError()); }

  enum { IsCutOff, IsEmpty, IsCIE, IsFDE } Kind = IsCutOff;
  uint64_t OffsetOfCIE = UINT64_MAX;

  uint64_t end() const { return Data.size(); }
  bool read(CIE &Out);
  bool read(FDE &Out);

private:
  bool readAugmentation(StringRef Letters, CIE &Out);
  bool seek(uint64_t Distance, uint64_t From);
  ArrayRef<uint8_t> rest() const {
    return arrayRefFromStringRef(Data.getData().substr(C.tell()));
  }

  DataExtractor Data; ///< The section, up to the end of the entry.
  DataExtractor::Cursor C;
};

FrameEntry::FrameEntry(const FrameSection &Section, uint64_t Offset)
    : Data(extractorFor(Section.Bytes, Section.IsLittleEndian)), C(Offset) {
  uint64_t Length = Data.getU32(C);
  bool Is64Bit = Length == DW_LENGTH_DWARF64;
  if (Is64Bit)
    Length = Data.getU64(C);
  uint64_t IdField = C.tell();
  if (!C || Length > Data.size() - IdField)
    return;
  Data = extractorFor(Section.Bytes.take_front(IdField + Length),
                      Section.IsLittleEndian);
  if (!Length) {
    Kind = IsEmpty;
  } else if (Section.Debug) {
    OffsetOfCIE = Section.Debug->readOffset(Data, C, Is64Bit ? 8 : 4);
    Kind = OffsetOfCIE == (Is64Bit ? DW64_CIE_ID : DW_CIE_ID) ? IsCIE : IsFDE;
  } else {
    // In .eh_frame it has 32 bits, whatever the length has.
    uint32_t Distance = Data.getU32(C);
    OffsetOfCIE = IdField - Distance;
    Kind = Distance || !C ? IsFDE : IsCIE;
  }
}

/// Moves forward to \p Distance bytes after \p From.
bool FrameEntry::seek(uint64_t Distance, uint64_t From) {
  if (!C || Distance > end() - From || From + Distance < C.tell())
    return false;
  C.seek(From + Distance);
  return true;
}

bool FrameEntry::readAugmentation(StringRef Letters, CIE &Out) {
  for (char Letter : Letters) {
    if (StringRef("SBG").contains(Letter)) {
      if (!is_contained(Out.Info.Flags, Letter))
        Out.Info.Flags.push_back(Letter);
      continue;
    }
    if (!StringRef("LPR").contains(Letter))
      return false;
    uint8_t Encoding = Data.getU8(C);
    if (Letter == 'R')
      Out.AddressEncoding = Encoding;
    if (Letter != 'P' || Encoding == DW_EH_PE_omit)
      continue;
    if (Encoding == DW_EH_PE_aligned)
      Data.skip(C, alignTo(C.tell(), 8) - C.tell());
    if (!readEncoded(Data, C, Encoding))
      return false;
  }
  return true;
}

bool FrameEntry::read(CIE &Out) {
  // Real ones have at most seven letters. The limit keeps the time linear when
  // CIEs overlap.
  constexpr size_t MaxLetters = 16;
  uint8_t Version = Data.getU8(C);
  if ((Version != 1 && Version != 3 && Version != 4) ||
      !is_contained(rest().take_front(MaxLetters), 0))
    return false;
  StringRef Letters = Data.getCStrRef(C);
  if (Version == 4) {
    uint8_t AddressSize = Data.getU8(C), SegmentSize = Data.getU8(C);
    if (AddressSize != 8 || SegmentSize)
      return false;
  }
  Out.Info.CodeAlignment = Data.getULEB128(C);
  Out.Info.DataAlignment = Data.getSLEB128(C);
  uint64_t Register = Version == 1 ? Data.getU8(C) : Data.getULEB128(C);
  Out.Info.ReturnRegister = Register;

  Out.HasAugmentationData = Letters.consume_front("z");
  uint64_t Size = Out.HasAugmentationData ? Data.getULEB128(C) : 0;
  uint64_t Start = C.tell();
  if (Register > UINT8_MAX || !readAugmentation(Letters, Out) ||
      !seek(Size, Start))
    return false;
  Out.Info.Instructions = rest();
  return true;
}

bool FrameEntry::read(FDE &Out) {
  Out.AddressField = C.tell();
  auto Address = readEncoded(Data, C, Out.Common->AddressEncoding);
  auto Size = readEncoded(Data, C, Out.Common->AddressEncoding);
  uint64_t Skipped = Out.Common->HasAugmentationData ? Data.getULEB128(C) : 0;
  if (!Address || !Size || !seek(Skipped, C.tell()))
    return false;
  Out.Address = *Address;
  Out.Size = *Size;
  Out.Instructions = rest();
  Out.End = end();
  return true;
}

Error readFrames(const FrameSection &Section, Visitor Visit) {
  // Read on first use, since in .debug_frame a CIE may follow its FDEs.
  SmallDenseMap<uint64_t, std::optional<CIE>, 4> CIEs;
  auto FindCIE = [&](uint64_t Offset) -> const CIE * {
    if (Offset >= Section.Bytes.size())
      return nullptr;
    auto [Known, IsNew] = CIEs.try_emplace(Offset);
    std::optional<CIE> &Common = Known->second;
    if (IsNew) {
      FrameEntry Entry(Section, Offset);
      Common.emplace(CIE()).Offset = Offset;
      if (Entry.Kind != FrameEntry::IsCIE || !Entry.read(*Common))
        Common.reset();
    }
    return Common ? &*Common : nullptr;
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
