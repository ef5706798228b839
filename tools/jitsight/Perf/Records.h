//===- Records.h - What a perf.data says ------------------------*- C++ -*-===//
//
// Records are views into the bytes that they were read from.
//
//===----------------------------------------------------------------------===//

#ifndef JITSIGHT_TOOLS_JITSIGHT_PERF_RECORDS_H
#define JITSIGHT_TOOLS_JITSIGHT_PERF_RECORDS_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/Endian.h"

#include <deque>
#include <string>
#include <variant>
#include <vector>

namespace jitsight::tool {

/// A sample of perf's has at most 64 KiB.
constexpr unsigned MaxStackBytes = 65528;
/// The timer copies a deeper stack in up to four parts.
constexpr unsigned TimerStackPart = 64 << 10;
constexpr unsigned MaxTimerStackBytes = 4 * TimerStackPart;
/// As many addresses as a sample's chain surely has room for.
constexpr unsigned MaxChainLength = 8000;

namespace perf {

/// The parts of a perf_event_attr that matter here.
struct Event {
  /// Without modifiers or a hybrid CPU's kind of core: "cycles".
  std::string Name;
  std::string Attributes; ///< All of it, as it was read.
  uint64_t SampleType = 0, ReadFormat = 0, BranchType = 0;
  uint64_t Period = 0;       ///< For samples that have none.
  uint64_t RegisterMask = 0; ///< The user registers that samples hold.
  uint32_t StackBytes = 0;
  /// If not 0, `record` has unwound copies of this size, and left chains in
  /// their place. The chain of a stack that is cut ends with the number of the
  /// cause.
  uint32_t UnwoundBytes = 0;
  uint16_t MaxFrames = 0;
  bool HasIdEverywhere = false, IsMonotonic = false;
  /// An earlier event of its name counts the same in user code.
  bool IsRepeat = false;
};

/// All but the events is missing from a file that perf did not finish.
struct Session {
  std::deque<Event> Events;
  std::vector<std::string> CommandLine; ///< perf's own.
  std::string KernelRelease, Architecture;
  llvm::StringMap<std::string> BuildIds; ///< By path.
  uint64_t StartDate = 0;                ///< Nanoseconds since 1970, or 0.
  uint64_t StartTime = 0;                ///< The samples' clock at that date.
};

using Words = llvm::ArrayRef<llvm::support::ulittle64_t>;

struct Sample {
  const Event *Of = nullptr;
  uint32_t Pid = 0, Tid = 0;
  uint64_t IP = 0, Period = 0;
  bool IsInKernel = false;
  Words Chain; ///< The user's part of the kernel's call chain.
  /// If not 0, the chain comes in the DeferredChain that has this cookie.
  uint64_t Cookie = 0;
  Words Registers; ///< One for each bit of the event's mask, or none.
  llvm::StringRef Stack;
};

/// The user's part of a chain, which the kernel took on its way back there.
/// Only the reader sees it.
struct DeferredChain {
  uint32_t Tid = 0;
  uint64_t Cookie = 0;
  Words Chain;
};

struct Mapping {
  uint32_t Pid = 0;
  uint64_t Start = 0, Size = 0, Offset = 0;
  uint64_t Inode = 0;      ///< 0 if it is not known.
  llvm::StringRef BuildId; ///< Empty if it is not known.
  llvm::StringRef Path;
  bool IsExecutable = false;
};

struct Naming {
  uint32_t Pid = 0, Tid = 0;
  llvm::StringRef Name;
  bool IsExec = false;
};

struct Fork {
  uint32_t Pid = 0, Tid = 0, ParentPid = 0, ParentTid = 0;
  /// perf made it up for a thread that was there before.
  bool IsEarlier = false;
};

struct Exit {
  uint32_t Pid = 0, Tid = 0;
};

struct Loss {
  uint64_t Count = 0;
  /// It counts samples alone, and may repeat what other records have counted.
  bool IsOfSamples = false;
};

struct Record {
  uint64_t Time = 0;
  /// Empty for the kinds that do not matter here.
  std::variant<std::monostate, Sample, Mapping, Naming, Fork, Exit, Loss,
               DeferredChain>
      Body;
};

} // namespace perf

} // namespace jitsight::tool

#endif // JITSIGHT_TOOLS_JITSIGHT_PERF_RECORDS_H
