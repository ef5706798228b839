//===- Format.h - The numbers that perf adds to the kernel's ----*- C++ -*-===//

#ifndef JITSIGHT_TOOLS_JITSIGHT_PERF_FORMAT_H
#define JITSIGHT_TOOLS_JITSIGHT_PERF_FORMAT_H

#include "llvm/ADT/StringRef.h"

#include <cstdint>

namespace jitsight::tool {

namespace perf {

constexpr llvm::StringLiteral FileMagic = "PERFILE2", SwappedMagic = "2ELIFREP";
constexpr uint64_t PipeHeaderSize = 16;

enum ToolRecord : uint32_t {
  EventRecord = 64,
  TracingRecord = 66,
  BuildIdRecord = 67,
  RoundRecord = 68,
  TraceRecord = 71,
  FeatureRecord = 80,
  CompressedRecord = 81,
  PaddedCompressedRecord = 83,
  /// Ours, and only in the timer's raw samples. Its flags and size are one
  /// number: the size of the next record, which is too long to give its own.
  LongSizeRecord = 200,
};

enum Feature {
  BuildIdFeature = 2,
  ReleaseFeature = 4,
  ArchitectureFeature = 6,
  CommandLineFeature = 11,
  EventNamesFeature = 12,
  ClockFeature = 29,
};

/// Ours, in the upper half of an event's config2: see Event::UnwoundBytes,
/// which is the lower half.
constexpr uint64_t UnwoundMark = 0x4a495453;

} // namespace perf

} // namespace jitsight::tool

#endif // JITSIGHT_TOOLS_JITSIGHT_PERF_FORMAT_H
