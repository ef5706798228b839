//===- JitDump.h - The records of a jitdump file ----------------*- C++ -*-===//
//
// The fixed part of each record, for the writer and the reader. Fields are in
// the byte order of the process that wrote them, and nothing is aligned.
//
//===----------------------------------------------------------------------===//

#ifndef JITSIGHT_LIB_FORMAT_JITDUMP_H
#define JITSIGHT_LIB_FORMAT_JITDUMP_H

#include <cstdint>

namespace jitsight::jitdump {

constexpr uint32_t Magic = 0x4A695444;
/// The specification is titled version 2, but perf accepts only 1.
constexpr uint32_t Version = 1;
/// The only flag that perf accepts: timestamps come from the CPU's counter.
constexpr uint64_t FlagArchTimestamp = 1;

struct FileHeader {
  uint32_t Magic;
  uint32_t Version;
  uint32_t Size;
  uint32_t Machine;
  uint32_t Reserved;
  uint32_t Pid;
  uint64_t Timestamp;
  uint64_t Flags;
};

enum RecordKind : uint32_t {
  CodeLoad = 0,
  CodeMove = 1,
  DebugInfo = 2,
  Close = 3,
  UnwindingInfo = 4,
};

struct RecordHeader {
  uint32_t Kind;
  uint32_t Size; ///< Of the whole record.
  uint64_t Timestamp;
};

/// Followed by the name, a NUL, and the code.
struct LoadRecord {
  RecordHeader Header;
  uint32_t Pid;
  uint32_t Tid;
  uint64_t VirtualAddress;
  uint64_t CodeAddress;
  uint64_t CodeSize;
  uint64_t CodeIndex;
};

struct MoveRecord {
  RecordHeader Header;
  uint32_t Pid;
  uint32_t Tid;
  uint64_t VirtualAddress;
  uint64_t OldCodeAddress;
  uint64_t NewCodeAddress;
  uint64_t CodeSize;
  uint64_t CodeIndex;
};

/// Followed by its entries. Belongs to the next LoadRecord in the file.
struct DebugInfoRecord {
  RecordHeader Header;
  uint64_t CodeAddress;
  uint64_t NumEntries;
};

/// Followed by the file's path and a NUL.
struct DebugEntry {
  uint64_t Address;
  uint32_t Line;
  uint32_t Discriminator;
};

/// Followed by .eh_frame and then .eh_frame_hdr, the reverse of what the
/// specification says. Belongs to the next LoadRecord in the file.
struct UnwindingRecord {
  RecordHeader Header;
  uint64_t UnwindingSize; ///< Of both sections.
  uint64_t EHFrameHeaderSize;
  uint64_t MappedSize;
};

/// An unwinding record with no tables, which has this and then a record of the
/// manifest where other writers have padding.
constexpr char NoteTag[8] = {'J', 'I', 'T', 'S', 'i', 'g', 'h', 't'};

static_assert(sizeof(FileHeader) == 40 && sizeof(LoadRecord) == 56 &&
              sizeof(MoveRecord) == 64 && sizeof(DebugInfoRecord) == 32 &&
              sizeof(DebugEntry) == 16 && sizeof(UnwindingRecord) == 40);

} // namespace jitsight::jitdump

#endif // JITSIGHT_LIB_FORMAT_JITDUMP_H
