//===- UnwindData.cpp - What an unwinding record describes ----------------===//

#include "Verify/UnwindData.h"

#include "Object/CallFrames.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;
using namespace llvm::dwarf;

namespace jitsight::tool {
namespace {

constexpr uint8_t FormatMask = 0x0F, BaseMask = 0x70;

/// Whether \p Bytes starts with version 1 and a likely pointer encoding.
bool startsLikeHeader(StringRef Bytes) {
  if (Bytes.size() < 4 || Bytes[0] != 1)
    return false;
  auto Format = static_cast<uint8_t>(Bytes[1] & FormatMask & ~DW_EH_PE_signed);
  return Format == DW_EH_PE_udata4 || Format == DW_EH_PE_udata8 ||
         (Bytes[1] == DW_EH_PE_absptr && Bytes[2] != 0);
}

} // namespace

UnwindData::UnwindData(const jitdump::Unwinding &Record, bool IsLittleEndian)
    : Frames(Record.Data.drop_back(Record.EHFrameHeaderSize)),
      Header(Record.Data.take_back(Record.EHFrameHeaderSize)),
      IsLittleEndian(IsLittleEndian) {}

bool UnwindData::isHeaderFirst() const {
  // The two are adjacent, and the header may be the longer one.
  StringRef All(Frames.data(), Frames.size() + Header.size());
  return hasFrames() && hasHeader() && startsLikeHeader(All) &&
         !startsLikeHeader(Header);
}

Error UnwindData::forEachFDE(function_ref<void(const FDE &)> Visit) const {
  return frames::readEHFrame(
      arrayRefFromStringRef(Frames), IsLittleEndian, [&](const frames::FDE &F) {
        bool IsRelative =
            (F.Common->AddressEncoding & BaseMask) == DW_EH_PE_pcrel;
        Visit({F.Offset,
               {F.Address + (IsRelative ? F.AddressField : 0), IsRelative},
               F.Size});
      });
}

Error UnwindData::forEachIndexEntry(
    function_ref<void(const IndexEntry &)> Visit) const {
  if (!hasHeader())
    return Error::success();
  if (Header[0] != 1)
    return createStringError(".eh_frame_hdr does not start with version 1");
  ByteReader Data(arrayRefFromStringRef(Header), 1, IsLittleEndian);
  bool IsKnown = true;
  auto Read = [&](uint8_t Encoding) -> uint64_t {
    if (Encoding == DW_EH_PE_omit)
      return 0;
    std::optional<uint64_t> Number = frames::readEncoded(Data, Encoding);
    IsKnown &= Number.has_value();
    return Number.value_or(0);
  };
  // perf reads pairs of 4-byte offsets, whatever the table's encoding says.
  auto ReadPointer = [&] {
    return Pointer{Frames.size() + Read(DW_EH_PE_sdata4), true};
  };
  uint8_t FramesEncoding = Data.u8(), CountEncoding = Data.u8();
  Data.u8();
  Read(FramesEncoding);
  for (uint64_t Left = Read(CountEncoding); Left && IsKnown && Data.ok();
       --Left) {
    IndexEntry Entry{ReadPointer(), ReadPointer()};
    if (Data.ok())
      Visit(Entry);
  }
  if (!Data.ok() || !IsKnown)
    return createStringError(".eh_frame_hdr ends before its table does");
  return Error::success();
}

} // namespace jitsight::tool
