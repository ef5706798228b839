//===- Writer.cpp - Writes a perf.data ------------------------------------===//

#include "Perf/Writer.h"
#include "Perf/Format.h"
#include "Support/Messages.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/MathExtras.h"

#include <fcntl.h>
#include <linux/perf_event.h>
#include <map>
#include <sys/mman.h>
#include <unistd.h>
#include <zstd.h>

using namespace llvm;

namespace jitsight::tool {

namespace perf {

namespace {

constexpr uint64_t PlainSample =
    PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_PERIOD;
constexpr uint64_t StackCopy = PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
constexpr size_t MaxRecordSize = UINT16_MAX & ~7;

/// The counterpart of Fields.
class Appender {
public:
  explicit Appender(std::string &Out) : Out(Out), Start(Out.size()) {}

  size_t size() const { return Out.size() - Start; }
  void bytes(StringRef Bytes) { Out.append(Bytes.data(), Bytes.size()); }
  void words(Words W) {
    bytes({reinterpret_cast<const char *>(W.data()), 8 * W.size()});
  }
  void u32(uint32_t Value) { number(Value); }
  void u64(uint64_t Value) { number(Value); }
  void padded(StringRef Bytes, size_t Size) {
    bytes(Bytes.take_front(Size));
    Out.append(Size - std::min(Size, Bytes.size()), '\0');
  }
  void lastString(StringRef Text) { padded(Text, alignTo(Text.size() + 1, 8)); }
  void countedString(StringRef Text) {
    u32(alignTo(Text.size() + 1, 8));
    lastString(Text);
  }

  void beginRecord(uint32_t Type, uint16_t Flags = 0) {
    Start = Out.size();
    u32(Type);
    u32(Flags);
  }
  void endRecord() {
    if (size() <= MaxRecordSize)
      return support::endian::write16le(&Out[Start + 6], size());
    const support::ulittle32_t Prefix[] = {support::ulittle32_t(LongSizeRecord),
                                           support::ulittle32_t(size())};
    Out.insert(Start, reinterpret_cast<const char *>(Prefix), sizeof(Prefix));
  }

private:
  template <typename T> void number(T Value) {
    Out.resize(Out.size() + sizeof(T));
    support::endian::write<T, endianness::little>(&Out[Out.size() - sizeof(T)],
                                                  Value);
  }

  std::string &Out;
  size_t Start;
};

/// The fields of a sample of \p E, with or without its copy of the stack.
uint64_t sampleType(const Event &E, bool KeepsCopy) {
  if (E.StackBytes)
    return PlainSample | (KeepsCopy ? StackCopy : +PERF_SAMPLE_CALLCHAIN);
  return PlainSample | (E.SampleType & PERF_SAMPLE_CALLCHAIN);
}

class Encoder {
public:
  Encoder(std::string &Out, uint64_t Time, bool KeepsCopy)
      : A(Out), Time(Time), KeepsCopy(KeepsCopy) {}

  void operator()(std::monostate) {}
  void operator()(const DeferredChain &) {}

  void operator()(const Sample &S) {
    uint64_t Type = sampleType(*S.Of, KeepsCopy);
    A.beginRecord(PERF_RECORD_SAMPLE, S.IsInKernel ? PERF_RECORD_MISC_KERNEL
                                                   : PERF_RECORD_MISC_USER);
    A.u64(S.IP);
    A.u32(S.Pid);
    A.u32(S.Tid);
    A.u64(Time);
    A.u64(S.Period);
    if (Type & PERF_SAMPLE_CALLCHAIN) {
      Words Chain = S.Chain.take_front((MaxRecordSize - A.size()) / 8 - 4);
      A.u64(Chain.size() + (S.IsInKernel ? 3 : 1));
      if (S.IsInKernel) {
        A.u64(PERF_CONTEXT_KERNEL);
        A.u64(S.IP);
      }
      A.u64(PERF_CONTEXT_USER);
      A.words(Chain);
    }
    if (Type & StackCopy) {
      A.u64(PERF_SAMPLE_REGS_ABI_64);
      A.words(S.Registers);
      // As from the kernel, only a part of a deeper stack fills its room.
      size_t Room = std::min<size_t>(S.Of->StackBytes, S.Stack.size() + 8);
      A.u64(Room);
      A.padded(S.Stack, Room);
      A.u64(std::min(Room, S.Stack.size()));
    }
    A.endRecord();
  }

  void operator()(const Mapping &M) {
    A.beginRecord(PERF_RECORD_MMAP2,
                  PERF_RECORD_MISC_USER |
                      (M.IsExecutable ? 0 : PERF_RECORD_MISC_MMAP_DATA) |
                      (M.BuildId.empty() ? 0 : PERF_RECORD_MISC_MMAP_BUILD_ID));
    A.u32(M.Pid);
    A.u32(M.Pid);
    A.u64(M.Start);
    A.u64(M.Size);
    A.u64(M.Offset);
    if (M.BuildId.empty()) {
      A.u64(0); // The device.
      A.u64(M.Inode);
      A.u64(0);
    } else {
      A.u32(M.BuildId.size());
      A.padded(M.BuildId, 20);
    }
    A.u32(PROT_READ | (M.IsExecutable ? PROT_EXEC : 0));
    A.u32(MAP_PRIVATE);
    A.lastString(M.Path.take_front(PATH_MAX - 1));
    end(M.Pid, M.Pid);
  }

  void operator()(const Naming &N) {
    A.beginRecord(PERF_RECORD_COMM, N.IsExec ? PERF_RECORD_MISC_COMM_EXEC : 0);
    A.u32(N.Pid);
    A.u32(N.Tid);
    A.lastString(N.Name.take_front(15));
    end(N.Pid, N.Tid);
  }

  void operator()(const Fork &F) {
    A.beginRecord(PERF_RECORD_FORK,
                  F.IsEarlier ? PERF_RECORD_MISC_FORK_EXEC : 0);
    task(F);
  }

  void operator()(const Exit &E) {
    A.beginRecord(PERF_RECORD_EXIT);
    task({E.Pid, E.Tid, E.Pid, E.Tid});
  }

  void operator()(const Loss &L) {
    A.beginRecord(L.IsOfSamples ? PERF_RECORD_LOST_SAMPLES : PERF_RECORD_LOST);
    if (!L.IsOfSamples)
      A.u64(0);
    A.u64(L.Count);
    end(0, 0);
  }

private:
  void task(const Fork &F) {
    for (uint32_t Id : {F.Pid, F.ParentPid, F.Tid, F.ParentTid})
      A.u32(Id);
    A.u64(Time);
    end(F.Pid, F.Tid);
  }

  void end(uint32_t Pid, uint32_t Tid) {
    A.u32(Pid);
    A.u32(Tid);
    A.u64(Time);
    A.endRecord();
  }

  Appender A;
  uint64_t Time;
  bool KeepsCopy;
};

std::string encodeAttributes(const Event &E, bool KeepsCopy) {
  perf_event_attr A = {};
  llvm::copy(StringRef(E.Attributes).take_front(sizeof(A)),
             reinterpret_cast<char *>(&A));
  // Every perf that we support knows this size.
  A.size = PERF_ATTR_SIZE_VER5;
  A.sample_type = sampleType(E, KeepsCopy);
  A.read_format = A.branch_sample_type = 0;
  A.sample_id_all = A.mmap = A.mmap2 = A.comm = A.comm_exec = A.task = 1;
  A.sample_regs_user = KeepsCopy ? E.RegisterMask : 0;
  A.sample_stack_user = KeepsCopy ? E.StackBytes : 0;
  if (E.StackBytes && !KeepsCopy) {
    A.exclude_callchain_user = 0;
    A.config2 = UnwoundMark << 32 | E.StackBytes;
  }
  return {reinterpret_cast<const char *>(&A), A.size};
}

std::map<Feature, std::string> encodeFeatures(const Session &S, const Event &E,
                                              StringRef Attributes) {
  std::map<Feature, std::string> All;
  Appender(All[ReleaseFeature]).countedString(S.KernelRelease);
  Appender(All[ArchitectureFeature]).countedString(S.Architecture);

  Appender Line(All[CommandLineFeature]);
  Line.u32(S.CommandLine.size());
  for (const std::string &Word : S.CommandLine)
    Line.countedString(Word);

  Appender Names(All[EventNamesFeature]);
  Names.u32(1);
  Names.u32(Attributes.size());
  Names.bytes(Attributes);
  Names.u32(1);
  Names.countedString(E.Name);
  Names.u64(1); // Its id.

  if (S.StartDate) {
    Appender Clock(All[ClockFeature]);
    Clock.u32(1);
    Clock.u32(CLOCK_MONOTONIC);
    Clock.u64(S.StartDate);
    Clock.u64(S.StartTime);
  }
  return All;
}

/// The header, one event with the place of its ids, and one id.
constexpr uint64_t FileHeaderSize = 104, EntrySize = PERF_ATTR_SIZE_VER5 + 16;
constexpr uint64_t DataStart = FileHeaderSize + EntrySize + 8;

} // namespace

OutputFile::OutputFile(std::string Name)
    : Path(std::move(Name)),
      File(open(Path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600)) {
  if (File.get() < 0)
    Problem = errnoAsErrorCode();
}

void OutputFile::writeAt(uint64_t Offset, StringRef Bytes) {
  while (!Problem && !Bytes.empty()) {
    ssize_t Done = sys::RetryAfterSignal(-1, pwrite, File.get(), Bytes.begin(),
                                         Bytes.size(), Offset);
    if (Done < 0) {
      Problem = errnoAsErrorCode();
      return;
    }
    Bytes = Bytes.drop_front(Done);
    Offset += Done;
    Size = std::max(Size, Offset);
  }
}

Error OutputFile::error() const {
  return Problem ? fail(Path, "cannot write it: " + Problem.message())
                 : Error::success();
}

struct StreamWriter::Compressor {
  std::unique_ptr<ZSTD_CCtx, size_t (*)(ZSTD_CCtx *)> Stream{ZSTD_createCCtx(),
                                                             ZSTD_freeCCtx};
  char Piece[MaxRecordSize - 8];
};

StreamWriter::StreamWriter(std::string Path, const Session &Of)
    : Out(std::move(Path)), Zstd(std::make_unique<Compressor>()) {
  ZSTD_CCtx_setParameter(Zstd->Stream.get(), ZSTD_c_compressionLevel, 1);
  std::string Head, Attributes = encodeAttributes(Of.Events.front(), true);
  Appender A(Head);
  A.bytes(FileMagic);
  A.u64(PipeHeaderSize);
  A.beginRecord(EventRecord);
  A.bytes(Attributes);
  A.u64(1);
  A.endRecord();
  for (const auto &[Number, Bytes] :
       encodeFeatures(Of, Of.Events.front(), Attributes)) {
    A.beginRecord(FeatureRecord);
    A.u64(Number);
    A.padded(Bytes, alignTo(Bytes.size(), 8));
    A.endRecord();
  }
  Out.write(Head);
}

StreamWriter::~StreamWriter() = default;

void StreamWriter::add(const Record &R) {
  std::visit(Encoder(Pending, R.Time, /*KeepsCopy=*/true), R.Body);
}

void StreamWriter::endRound() {
  Appender A(Pending);
  A.beginRecord(RoundRecord);
  A.endRecord();
}

void StreamWriter::flush() {
  std::string Records;
  ZSTD_inBuffer In = {Pending.data(), Pending.size(), 0};
  for (size_t Left = In.size; Left && !ZSTD_isError(Left);) {
    ZSTD_outBuffer Piece = {Zstd->Piece, sizeof(Zstd->Piece), 0};
    Left = ZSTD_compressStream2(Zstd->Stream.get(), &Piece, &In, ZSTD_e_flush);
    Appender A(Records);
    A.beginRecord(CompressedRecord);
    A.bytes({Zstd->Piece, Piece.pos});
    A.endRecord();
  }
  Pending.clear();
  Out.write(Records);
}

FileWriter::FileWriter(std::string Path)
    : Out(std::move(Path)), Pending(DataStart, '\0') {}

void FileWriter::add(const Record &R) {
  std::visit(Encoder(Pending, R.Time, /*KeepsCopy=*/false), R.Body);
  if (Pending.size() < 1 << 20)
    return;
  // A reader need not hold back more than this.
  Appender A(Pending);
  A.beginRecord(RoundRecord);
  A.endRecord();
  Out.write(Pending);
  Pending.clear();
}

Error FileWriter::finish(const Session &Of, const Event &Sampled) {
  std::string Head, Attributes = encodeAttributes(Sampled, false);
  std::map<Feature, std::string> Features =
      encodeFeatures(Of, Sampled, Attributes);

  // Data of size 0 would stand for a file that was not finished.
  Appender Tail(Pending);
  Tail.beginRecord(RoundRecord);
  Tail.endRecord();
  uint64_t DataEnd = Out.size() + Pending.size(), Mask = 0;
  uint64_t Next = DataEnd + 16 * Features.size();
  for (const auto &[Number, Bytes] : Features) {
    Mask |= uint64_t(1) << Number;
    Tail.u64(Next);
    Tail.u64(Bytes.size());
    Next += Bytes.size();
  }
  for (const auto &[Number, Bytes] : Features)
    Tail.bytes(Bytes);
  Out.write(Pending);

  Appender A(Head);
  A.bytes(FileMagic);
  for (uint64_t Word : {FileHeaderSize, EntrySize, FileHeaderSize, EntrySize,
                        DataStart, DataEnd - DataStart})
    A.u64(Word);
  A.padded("", 16);
  A.u64(Mask);
  A.padded("", 24);
  A.bytes(Attributes);
  A.u64(DataStart - 8);
  A.u64(8);
  A.u64(1);
  Out.writeAt(0, Head);
  return Out.error();
}

} // namespace perf

} // namespace jitsight::tool
