//===- Decoder.h - The layouts inside a perf.data ---------------*- C++ -*-===//

#ifndef JITSIGHT_TOOLS_JITSIGHT_PERF_DECODER_H
#define JITSIGHT_TOOLS_JITSIGHT_PERF_DECODER_H

#include "Perf/Records.h"

#include <map>
#include <optional>

namespace jitsight::tool {

namespace perf {

/// Each record starts with its kind, flags and size.
constexpr size_t RecordHeaderSize = 8;

/// The layout of a record depends on its event, so this learns those first.
class Decoder {
public:
  const Session &session() const { return Known; }

  /// Takes a perf_event_attr, and the ids under which its records come.
  void addEvent(llvm::StringRef Attributes, Words Ids);
  /// Takes one of the sections that describe the recording.
  void addFeature(uint64_t Number, llvm::StringRef Bytes);
  /// Takes a whole record of the build id table.
  void addBuildId(llvm::StringRef Bytes);

  /// Takes a whole record of the kernel's. Returns nothing if it is damaged.
  std::optional<Record> decode(llvm::StringRef Bytes) const;

private:
  void findRepeats();
  const Event &eventOf(uint64_t Id) const;
  bool decodeSample(llvm::StringRef Body, uint16_t Flags, Record &R) const;
  bool takeTime(llvm::StringRef &Body, uint64_t &Time, uint32_t &Tid) const;

  Session Known;
  std::map<uint64_t, const Event *> EventOfId;
};

/// "cycles" for "cycles:u" and for "cpu_core/cycles/u".
std::string plainEventName(llvm::StringRef Name);

} // namespace perf

} // namespace jitsight::tool

#endif // JITSIGHT_TOOLS_JITSIGHT_PERF_DECODER_H
