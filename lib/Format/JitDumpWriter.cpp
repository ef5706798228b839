//===- JitDumpWriter.cpp - Encoding jitdump records -----------------------===//

#include "Format/JitDumpWriter.h"
#include "Format/EHFrame.h"
#include "Format/JitDump.h"

using namespace llvm;

namespace jitsight::jitdump {
namespace {

RecordHeader headerOf(RecordKind Kind, size_t Size, const Stamp &S) {
  return {Kind, static_cast<uint32_t>(Size), S.Time};
}

/// perf puts the tables of a function this far behind its start.
uint64_t offsetOfTables(const FunctionRecords &F) {
  return alignTo<8>(F.Code.size());
}

void appendLines(Buffer &Out, const FunctionRecords &F, const Stamp &S) {
  auto SizeOf = [&](const LineRow &Row) {
    return sizeof(DebugEntry) + F.Files[Row.File].size() + 1;
  };
  size_t Size = sizeof(DebugInfoRecord) + SizeOf(F.Lines.back());
  for (const LineRow &Row : F.Lines)
    Size += SizeOf(Row);
  ByteWriter W(Out, Size);
  W.value(DebugInfoRecord{headerOf(DebugInfo, Size, S), F.Address,
                          F.Lines.size() + 1});
  auto Write = [&](uint64_t Offset, const LineRow &Row) {
    W.value(DebugEntry{F.Address + Offset, Row.Line, 0});
    W.cString(F.Files[Row.File]);
  };
  for (const LineRow &Row : F.Lines)
    Write(Row.Offset, Row);
  // perf ends the table at the last entry, which thus covers nothing.
  Write(F.Code.size(), F.Lines.back());
}

void appendUnwinding(Buffer &Out, uint64_t Address, const UnwindEntry &Entry,
                     ArrayRef<uint64_t> Functions, uint64_t MappedSize,
                     const Stamp &S) {
  size_t Tables = sizeOfTables(Entry, Functions.size());
  size_t Size = sizeof(UnwindingRecord) + Tables;
  ByteWriter W(Out, Size);
  W.value(UnwindingRecord{headerOf(UnwindingInfo, Size, S), Tables,
                          sizeOfSearchTable(Functions.size()), MappedSize});
  writeTables(W, Address, Entry, Functions);
}

void appendLoad(Buffer &Out, uint64_t Address, ArrayRef<uint8_t> Code,
                StringRef Name, uint64_t Index, const Stamp &S) {
  size_t Size = sizeof(LoadRecord) + Name.size() + 1 + Code.size();
  ByteWriter W(Out, Size);
  W.value(LoadRecord{headerOf(CodeLoad, Size, S), S.Pid, S.Tid, Address,
                     Address, Code.size(), Index});
  W.cString(Name);
  W.bytes(Code);
}

/// Has perf map the file of the function's index over the whole slot. The
/// function's own load then replaces that file. A move record would say the
/// same, but crashes perf from 6.17 on.
void appendSlot(Buffer &Out, const FunctionRecords &F, const Stamp &S) {
  const uint8_t OneByte[1] = {};
  appendUnwinding(Out, 0, {}, {}, slotSize(F) - alignTo<8>(sizeof(OneByte)), S);
  appendLoad(Out, F.Slot, OneByte, "(slot)", F.Index, S);
}

} // namespace

uint64_t slotSize(const FunctionRecords &F) {
  return offsetOfTables(F) + sizeOfTables(F.Unwind, 2);
}

void appendHeader(Buffer &Out, uint16_t Machine, const Stamp &S) {
  appendValue(Out, FileHeader{Magic, Version, sizeof(FileHeader), Machine, 0,
                              S.Pid, S.Time, 0});
}

void appendFunction(Buffer &Out, const FunctionRecords &F, const Stamp &S) {
  if (F.Slot)
    appendSlot(Out, F, S);
  if (!F.Lines.empty())
    appendLines(Out, F, S);
  if (!F.Unwind.CIE.empty()) {
    // Read from the slot, every address comes out lower by the distance to it.
    const uint64_t Starts[] = {F.Address, F.Address + (F.Address - F.Slot)};
    // To have the tables mapped would take the next function's samples.
    appendUnwinding(Out, F.Address + offsetOfTables(F), F.Unwind,
                    {Starts, F.Slot ? 2u : 1u}, /*MappedSize=*/0, S);
  }
  appendLoad(Out, F.Address, F.Code, F.Name, F.Index, S);
}

void refresh(Buffer &Records, uint64_t Time,
             function_ref<void(uint64_t, MutableArrayRef<char>)> ReadCode) {
  bool IsSlot = false;
  for (size_t At = 0; Records.size() - At >= sizeof(RecordHeader);) {
    auto Header = loadValue<RecordHeader>(&Records[At]);
    if (Header.Size < sizeof(Header) || Header.Size > Records.size() - At)
      return;
    if (Time)
      storeValue(Records, At + offsetof(RecordHeader, Timestamp), Time);
    if (Header.Kind == UnwindingInfo)
      IsSlot = loadValue<UnwindingRecord>(&Records[At]).MappedSize;
    if (Header.Kind == CodeLoad && !std::exchange(IsSlot, false)) {
      auto Load = loadValue<LoadRecord>(&Records[At]);
      ReadCode(Load.CodeAddress,
               {&Records[At + Header.Size - Load.CodeSize], Load.CodeSize});
    }
    At += Header.Size;
  }
}

} // namespace jitsight::jitdump
