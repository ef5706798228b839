//===- JitDumpReader.cpp - Reads any producer's jitdump -------------------===//

#include "Format/JitDumpReader.h"

#include "llvm/Support/SwapByteOrder.h"
#include "llvm/Support/raw_ostream.h"

#include <cstring>

using namespace llvm;

namespace jitsight::jitdump {

char ReadError::ID;

void ReadError::log(raw_ostream &OS) const {
  if (Why == NotAJitDump)
    OS << "not a jitdump";
  else
    OS << (Why == Incomplete ? "cut off" : "broken") << " at byte " << Offset;
  OS << ": " << Detail;
}

std::error_code ReadError::convertToErrorCode() const {
  return std::make_error_code(std::errc::illegal_byte_sequence);
}

namespace {

constexpr StringLiteral BigEndianMagic = "JiTD", LittleEndianMagic = "DTiJ";

template <typename... Ts> void swapAll(Ts &...Fields) {
  (sys::swapByteOrder(Fields), ...);
}

void swapFields(FileHeader &H) {
  swapAll(H.Magic, H.Version, H.Size, H.Machine, H.Reserved, H.Pid, H.Timestamp,
          H.Flags);
}
void swapFields(RecordHeader &H) { swapAll(H.Kind, H.Size, H.Timestamp); }
void swapFields(DebugEntry &E) { swapAll(E.Address, E.Line, E.Discriminator); }
void swapFields(LoadRecord &R) {
  swapFields(R.Header);
  swapAll(R.Pid, R.Tid, R.VirtualAddress, R.CodeAddress, R.CodeSize,
          R.CodeIndex);
}
void swapFields(MoveRecord &R) {
  swapFields(R.Header);
  swapAll(R.Pid, R.Tid, R.VirtualAddress, R.OldCodeAddress, R.NewCodeAddress,
          R.CodeSize, R.CodeIndex);
}
void swapFields(DebugInfoRecord &R) {
  swapFields(R.Header);
  swapAll(R.CodeAddress, R.NumEntries);
}
void swapFields(UnwindingRecord &R) {
  swapFields(R.Header);
  swapAll(R.UnwindingSize, R.EHFrameHeaderSize, R.MappedSize);
}

/// Takes values from the front of some bytes. Each call says whether the value
/// was there.
struct Cursor {
  StringRef Rest;
  bool Swapped;

  template <typename T> bool take(T &Value) {
    if (Rest.size() < sizeof(T))
      return false;
    std::memcpy(&Value, Rest.bytes_begin(), sizeof(T));
    Rest = Rest.drop_front(sizeof(T));
    if (Swapped)
      swapFields(Value);
    return true;
  }

  bool takeString(StringRef &Text) {
    size_t Length = Rest.find('\0');
    if (Length == StringRef::npos)
      return false;
    Text = Rest.take_front(Length);
    Rest = Rest.drop_front(Length + 1);
    return true;
  }

  bool takeEntry(LineEntry &Entry) {
    return take<DebugEntry>(Entry) && takeString(Entry.File);
  }
};

Error broken(uint64_t Offset, const Twine &Detail) {
  return make_error<ReadError>(ReadError::Broken, Offset, Detail);
}

Error incomplete(uint64_t Offset, StringRef What, uint64_t Has,
                 uint64_t Needs) {
  return make_error<ReadError>(ReadError::Incomplete, Offset,
                               What + " needs " + Twine(Needs) +
                                   " bytes, and the file has " + Twine(Has) +
                                   " left");
}

uint32_t fixedSize(uint32_t Kind) {
  switch (Kind) {
  case CodeLoad:
    return sizeof(LoadRecord);
  case CodeMove:
    return sizeof(MoveRecord);
  case DebugInfo:
    return sizeof(DebugInfoRecord);
  case UnwindingInfo:
    return sizeof(UnwindingRecord);
  default:
    return sizeof(RecordHeader);
  }
}

Error readLoad(Cursor C, Record &R) {
  Load &L = R.Body.emplace<Load>();
  if (!C.take<LoadRecord>(L) || !C.takeString(L.Name))
    return broken(R.Offset, "a function's name has no end");
  if (L.CodeSize > C.Rest.size())
    return broken(R.Offset, "a record claims " + Twine(L.CodeSize) +
                                " bytes of code, and has room for " +
                                Twine(C.Rest.size()));
  L.Code = C.Rest.take_back(L.CodeSize);
  L.Gap = C.Rest.drop_back(L.CodeSize);
  return Error::success();
}

Error readLines(Cursor C, Record &R) {
  LineTable &T = R.Body.emplace<LineTable>();
  C.take<DebugInfoRecord>(T);
  T.Entries = C.Rest;
  T.Swapped = C.Swapped;
  LineEntry Entry{};
  for (uint64_t I = 0; I < T.NumEntries; ++I)
    if (!C.takeEntry(Entry))
      return broken(R.Offset, "a record claims " + Twine(T.NumEntries) +
                                  " line entries, and holds " + Twine(I));
  return Error::success();
}

Error readUnwinding(Cursor C, Record &R) {
  Unwinding &U = R.Body.emplace<Unwinding>();
  C.take<UnwindingRecord>(U);
  if (U.UnwindingSize > C.Rest.size())
    return broken(R.Offset, "a record claims " + Twine(U.UnwindingSize) +
                                " bytes of unwind data, and has room for " +
                                Twine(C.Rest.size()));
  if (U.EHFrameHeaderSize > U.UnwindingSize)
    return broken(R.Offset, "a record claims an .eh_frame_hdr of " +
                                Twine(U.EHFrameHeaderSize) + " bytes, in " +
                                Twine(U.UnwindingSize) +
                                " bytes of unwind data");
  U.Data = C.Rest.take_front(U.UnwindingSize);
  if (!U.UnwindingSize && !U.MappedSize && !C.Swapped &&
      C.Rest.consume_front({NoteTag, sizeof(NoteTag)}))
    R.Body = Note{C.Rest};
  return Error::success();
}

/// \p C holds the whole record, which is at least as long as its fixed part.
Error readBody(Cursor C, Record &R) {
  switch (R.Header.Kind) {
  case CodeLoad:
    return readLoad(C, R);
  case DebugInfo:
    return readLines(C, R);
  case UnwindingInfo:
    return readUnwinding(C, R);
  case CodeMove:
    C.take(R.Body.emplace<MoveRecord>());
    return Error::success();
  default:
    return Error::success();
  }
}

} // namespace

void LineTable::forEach(function_ref<void(const LineEntry &)> Visit) const {
  Cursor C{Entries, Swapped};
  LineEntry Entry{};
  for (uint64_t I = 0; I < NumEntries && C.takeEntry(Entry); ++I)
    Visit(Entry);
}

bool looksLikeJitDump(StringRef Bytes) {
  StringRef Start = Bytes.take_front(sizeof(Magic));
  return BigEndianMagic.starts_with(Start) ||
         LittleEndianMagic.starts_with(Start);
}

Expected<Reader> Reader::create(StringRef Bytes) {
  if (!looksLikeJitDump(Bytes))
    return make_error<ReadError>(ReadError::NotAJitDump, 0,
                                 "it does not start with the magic number");
  bool Swapped = Bytes.starts_with(BigEndianMagic) != sys::IsBigEndianHost;
  FileHeader Header{};
  if (!Cursor{Bytes, Swapped}.take(Header))
    return incomplete(0, "the header", Bytes.size(), sizeof(Header));
  if (Header.Size < sizeof(Header))
    return broken(0, "the header gives its size as " + Twine(Header.Size) +
                         ", and cannot be under " + Twine(sizeof(Header)));
  if (Header.Size > Bytes.size())
    return incomplete(0, "the header", Bytes.size(), Header.Size);
  return Reader(Bytes, Header, Swapped);
}

bool Reader::isLittleEndian() const { return Swapped == sys::IsBigEndianHost; }

Expected<std::optional<Record>> Reader::next() {
  Record R{Offset, {}, {}};
  // A load record starts with zeros too, so a few of them prove nothing.
  if (!Rest.empty() && !Cursor{Rest, Swapped}.take(R.Header))
    return incomplete(Offset, "a record's header", Rest.size(),
                      sizeof(RecordHeader));
  if (Rest.find_first_not_of('\0') == StringRef::npos)
    return std::nullopt;

  if (uint32_t Least = fixedSize(R.Header.Kind); R.Header.Size < Least)
    return broken(Offset, "a record gives its size as " + Twine(R.Header.Size) +
                              ", and cannot be under " + Twine(Least));
  if (R.Header.Size > Rest.size())
    return incomplete(Offset, "a record", Rest.size(), R.Header.Size);
  if (Error E = readBody({Rest.take_front(R.Header.Size), Swapped}, R))
    return E;
  Offset += R.Header.Size;
  Rest = Rest.drop_front(R.Header.Size);
  return R;
}

} // namespace jitsight::jitdump
