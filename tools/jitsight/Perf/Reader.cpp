//===- Reader.cpp - Reads a perf.data in the order of time ----------------===//

#include "Perf/Reader.h"
#include "Perf/Fields.h"
#include "Perf/Format.h"
#include "Support/Messages.h"

#include "llvm/ADT/STLExtras.h"

#include <zstd.h>

using namespace llvm;

namespace jitsight::tool {

namespace perf {

/// All compressed records of a file are one stream.
struct Reader::Decompressor {
  std::unique_ptr<ZSTD_DStream, size_t (*)(ZSTD_DStream *)> Stream{
      ZSTD_createDStream(), ZSTD_freeDStream};
  std::string Partial;
};

bool looksLikePerfData(StringRef Bytes) {
  return Bytes.starts_with(FileMagic) || Bytes.starts_with(SwappedMagic);
}

Reader::Reader(Visitor Visit) : Visit(std::move(Visit)) {}
Reader::~Reader() = default;

void Reader::countWork(uint64_t Size) {
  constexpr uint64_t Step = 16 << 20;
  Work += Size;
  if (Work < Step)
    return;
  Work = 0;
  OnProgress(Delivered);
}

void Reader::release(uint32_t Tid, const DeferredChain &Late) {
  auto Node = Waiting.extract(Tid);
  if (!Node)
    return;
  for (const std::string &Bytes : Node.mapped().second)
    if (std::optional<Record> R = Layouts.decode(Bytes)) {
      std::get<Sample>(R->Body).Chain = Late.Chain;
      Visit(*R);
    }
}

void Reader::visit(const Record &R, StringRef Bytes) {
  if (const auto *Late = std::get_if<DeferredChain>(&R.Body)) {
    if (auto It = Waiting.find(Late->Tid); It != Waiting.end())
      release(Late->Tid,
              It->second.first == Late->Cookie ? *Late : DeferredChain());
    return;
  }
  if (const auto *S = std::get_if<Sample>(&R.Body); S && S->Cookie) {
    if (Waiting[S->Tid].first != S->Cookie)
      release(S->Tid);
    Waiting[S->Tid].first = S->Cookie;
    return Waiting[S->Tid].second.push_back(Bytes.str());
  }
  // The code that they were taken in is about to go.
  if (const auto *E = std::get_if<Exit>(&R.Body))
    release(E->Tid);
  if (const auto *N = std::get_if<Naming>(&R.Body); N && N->IsExec)
    release(N->Tid);
  Visit(R);
}

void Reader::finish() {
  deliver(UINT64_MAX);
  while (!Waiting.empty())
    release(Waiting.begin()->first);
}

void Reader::deliver(uint64_t UpTo) {
  auto End =
      std::stable_partition(Queue.begin(), Queue.end(),
                            [&](const Held &H) { return H.Time <= UpTo; });
  std::stable_sort(Queue.begin(), End, [](const Held &A, const Held &B) {
    return A.Time < B.Time;
  });
  for (const Held &H : make_range(Queue.begin(), End)) {
    if (std::optional<Record> R = Layouts.decode(H.Bytes))
      visit(*R, H.Bytes);
    Delivered += H.Copy ? 0 : H.Bytes.size();
    countWork(H.Bytes.size());
  }
  Queue.erase(Queue.begin(), End);
}

Error Reader::decompress(StringRef Bytes) {
  constexpr size_t Step = 256 << 10;
  if (!Zstd) {
    Zstd = std::make_unique<Decompressor>();
    ZSTD_DCtx_setParameter(Zstd->Stream.get(), ZSTD_d_windowLogMax,
                           MaxWindowLog);
  }
  std::string &Text = Zstd->Partial;
  ZSTD_inBuffer In = {Bytes.data(), Bytes.size(), 0};
  for (bool IsFull = true; IsFull || In.pos < In.size;) {
    size_t Kept = Text.size();
    Text.resize(Kept + Step);
    ZSTD_outBuffer Out = {Text.data(), Text.size(), Kept};
    if (ZSTD_isError(ZSTD_decompressStream(Zstd->Stream.get(), &Out, &In)))
      return fail("its compressed data is damaged");
    IsFull = Out.pos == Out.size;
    StringRef Rest(Text.data(), Out.pos);
    if (Error E = readRecords(Rest, Decompressed))
      return E;
    Text = Rest.str();
  }
  Delivered += Bytes.size();
  return Error::success();
}

Error Reader::readRecord(StringRef Bytes, Storage Kind) {
  uint32_t Type = Fields(Bytes).u32();
  Fields F(Bytes.drop_front(RecordHeaderSize));
  switch (Type) {
  case EventRecord: {
    StringRef Attributes = F.bytes(Fields(F.rest().substr(4)).u32());
    Layouts.addEvent(Attributes, F.words(F.rest().size() / 8));
    break;
  }
  case TracingRecord:
    ToSkip = F.u32();
    break;
  case TraceRecord:
    ToSkip = F.u64();
    break;
  case BuildIdRecord:
    Layouts.addBuildId(Bytes);
    break;
  case FeatureRecord: {
    uint64_t Number = F.u64();
    Layouts.addFeature(Number, F.rest());
    break;
  }
  case RoundRecord:
    deliver(std::exchange(LatestOfLastRound, Latest));
    break;
  case CompressedRecord:
  case PaddedCompressedRecord:
    if (Kind == Decompressed)
      return fail("its compressed data is damaged");
    return decompress(Type == CompressedRecord ? F.rest() : F.bytes(F.u64()));
  default:
    break;
  }
  if (!F.isGood())
    return fail("it has a damaged record");
  if (Type >= EventRecord)
    return Error::success();

  std::optional<Record> R = Layouts.decode(Bytes);
  if (!R)
    return fail("it has a damaged record");
  if (std::holds_alternative<std::monostate>(R->Body))
    return Error::success();
  Latest = std::max(Latest, R->Time);
  Held &H = Queue.emplace_back(Held{R->Time, Bytes, nullptr});
  if (Kind != Lasting) {
    H.Copy.reset(new char[Bytes.size()]);
    llvm::copy(Bytes, H.Copy.get());
    H.Bytes = {H.Copy.get(), Bytes.size()};
  }
  return Error::success();
}

Error Reader::readRecords(StringRef &Bytes, Storage Kind) {
  // Far beyond the kinds that there are, so that noise is noticed.
  constexpr uint32_t MaxType = 255;
  constexpr uint32_t MaxSize = MaxTimerStackBytes + UINT16_MAX;
  while (true) {
    uint64_t Skipped = std::min<uint64_t>(ToSkip, Bytes.size());
    Bytes = Bytes.drop_front(Skipped);
    ToSkip -= Skipped;
    Fields Header(Bytes);
    uint32_t Type = Header.u32();
    bool IsLong = Type == LongSizeRecord;
    if (!IsLong)
      Header.u16();
    uint32_t Size = IsLong ? Header.u32() : Header.u16();
    if (!Header.isGood())
      return Error::success();
    if (Size < RecordHeaderSize || Size > MaxSize || Type == 0 ||
        Type > MaxType)
      return fail("it has a damaged record");
    StringRef From = IsLong ? Header.rest() : Bytes;
    if (Size > From.size())
      return Error::success();
    if (Error E = readRecord(From.take_front(Size), Kind))
      return E;
    Bytes = From.drop_front(Size);
    countWork(Size);
  }
}

/// Reads an offset and a size, and returns what \p File has of that.
static StringRef takeSection(Fields &F, StringRef File) {
  uint64_t Offset = F.u64();
  return File.substr(Offset, F.u64());
}

Error Reader::readEvents(StringRef File, uint64_t EntrySize, StringRef Table) {
  constexpr uint64_t SectionSize = 16, FirstAttributeSize = 64;
  if (EntrySize < FirstAttributeSize + SectionSize || Table.size() < EntrySize)
    return fail("its header is damaged or cut off");
  uint64_t IdBytes = 0;
  for (Fields F(Table); F.rest().size() >= EntrySize;) {
    StringRef Attributes = F.bytes(EntrySize - SectionSize);
    StringRef Ids = takeSection(F, File);
    IdBytes += Ids.size();
    if (IdBytes > File.size())
      return fail("its header is damaged or cut off");
    Layouts.addEvent(Attributes, Fields(Ids).words(Ids.size() / 8));
  }
  return Error::success();
}

Error Reader::readFile(StringRef File) {
  constexpr unsigned FolderFeature = 24;
  if (File.starts_with(SwappedMagic))
    return fail("it comes from a big-endian machine, which is not supported");
  Fields Header(File);
  if (Header.bytes(FileMagic.size()) != FileMagic)
    return fail("it is not a perf.data");

  StringRef Data = File.substr(PipeHeaderSize);
  bool IsWhole = true;
  if (Header.u64() != PipeHeaderSize) {
    uint64_t EntrySize = Header.u64();
    if (Error E = readEvents(File, EntrySize, takeSection(Header, File)))
      return E;
    uint64_t Start = Header.u64(), Size = Header.u64();
    // perf fills in the size last.
    Data = File.substr(Start, Size ? Size : StringRef::npos);
    IsWhole = Size && Data.size() == Size;
    Header.skipWords(2);
    uint64_t Features = Header.u64();
    if (Features >> FolderFeature & 1)
      return fail("it was recorded with --threads, which is not supported. "
                  "Record without that");
    Fields Sections(IsWhole ? File.substr(Start + Size) : "");
    for (unsigned Number = 0; Number < 64; ++Number)
      if (Features >> Number & 1)
        if (StringRef Bytes = takeSection(Sections, File); !Bytes.empty())
          Layouts.addFeature(Number, Bytes);
  }
  if (Error E = readRecords(Data, Lasting))
    return E;
  if (!IsWhole || !Data.empty())
    return fail("it is cut off");
  return Error::success();
}

} // namespace perf

} // namespace jitsight::tool
