//===- jitsight/Query.h - Addresses, sizes and totals -----------*- C++ -*-===//

#ifndef JITSIGHT_QUERY_H
#define JITSIGHT_QUERY_H

#include "jitsight/Export.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <cstdint>
#include <map>
#include <optional>
#include <string>

namespace llvm {
class raw_ostream;
} // namespace llvm

namespace jitsight {

/// The answer of findAddress(). Its strings end in a NUL, and are cut to fit.
struct AddressInfo {
  uint64_t Start;
  uint64_t Size;
  uint64_t Offset; ///< Of the address that was asked for, from Start.
  bool IsStub;     ///< Made by the linker, not by the compiler.
  char Tier[64];
  char Name[256];
  char Label[128];
};

/// Finds the live function that holds \p Address. Returns false, and leaves
/// \p Info alone, if there is none.
///
/// Async-signal-safe: it takes no lock, allocates nothing and never waits.
JITSIGHT_API bool findAddress(const void *Address, AddressInfo &Info) noexcept;

/// All that is known of a function, and of one address in it.
struct FunctionInfo {
  std::string Name;   ///< Demangled, without ORC's decorations.
  std::string Symbol; ///< As the linker saw it.
  std::string Tier;
  std::string Label;
  std::string Object;
  uint64_t Start = 0;
  uint64_t Size = 0;
  bool IsStub = false;
  /// The code itself, valid until it is removed. Empty in a remote executor.
  llvm::ArrayRef<uint8_t> Bytes;

  uint64_t Offset = 0;
  /// Empty and 0 unless the byte has a line, and the setting "keep" kept it.
  std::string File;
  unsigned Line = 0;
};

/// Like findAddress(), with whole names, and the innermost file and line. Not
/// for signal handlers. The address of a lazy function gives "<name>@stub".
JITSIGHT_API std::optional<FunctionInfo> describeAddress(const void *Address);

/// The two Live figures fall when code is removed. The others count all that
/// was emitted, but for code whose link failed after all.
struct Totals {
  uint64_t Functions = 0;
  uint64_t CodeBytes = 0; ///< The sum of function sizes, aliases counted once.
  uint64_t LiveFunctions = 0;
  uint64_t LiveCodeBytes = 0;
  uint64_t StubBytes = 0;
  uint64_t PaddingBytes = 0;
  uint64_t ReadOnlyBytes = 0;
  uint64_t WritableBytes = 0;
  uint64_t UnwindBytes = 0;
};

/// The totals of the process. Takes constant time.
JITSIGHT_API Totals getTotals();

enum class GroupBy { Tier, JITDylib, Object };

/// The totals by name of tier, JITDylib or object. They add up to getTotals(),
/// and take time in proportion to the live code. Code without such a name is
/// under "". Removed code is kept under at most 4,096 names, and after that
/// under "(other)".
JITSIGHT_API std::map<std::string, Totals> getTotals(GroupBy Key);

/// One figure of the process, by its key in the statistics' JSON, such as
/// "link_ns". Totals never gains a field, so newer figures are only here. Takes
/// constant time, and fails only for an unknown name.
JITSIGHT_API llvm::Expected<uint64_t> getFigure(llvm::StringRef Name);

/// The same by name of tier, JITDylib or object, for a figure that adds up.
JITSIGHT_API llvm::Expected<std::map<std::string, uint64_t>>
getFigure(llvm::StringRef Name, GroupBy Key);

enum class StatisticsFormat { Table, JSON };

/// Prints the totals and each function, largest first. Removed functions are
/// listed only if the "stats" output was on when they were removed. No lock is
/// held while \p OS is written.
JITSIGHT_API void printStatistics(llvm::raw_ostream &OS,
                                  StatisticsFormat Format);

} // namespace jitsight

#endif // JITSIGHT_QUERY_H
