//===- ProcFS.h - What /proc says of this process ---------------*- C++ -*-===//

#ifndef JITSIGHT_LIB_SUPPORT_PROCFS_H
#define JITSIGHT_LIB_SUPPORT_PROCFS_H

#include <cstdint>
#include <ctime>
#include <optional>
#include <string>

namespace jitsight {

struct Mapping {
  uint64_t Start, End;
  int Protection; ///< As for mmap().
  bool IsShared;
  uint64_t Inode; ///< 0 for anonymous memory.
};

/// Keeps /proc/self/maps open, since opening it costs far more than a question.
class MappingFinder {
public:
  MappingFinder() = default;
  ~MappingFinder();
  MappingFinder(const MappingFinder &) = delete;

  /// The mapping that holds \p Address. Nothing if there is none, or no /proc.
  std::optional<Mapping> find(uint64_t Address);

private:
  bool isOpen() const;

  int FD = -1;
  int OpenedBy = 0; ///< In a child, the descriptor still shows the parent.
  uint64_t Device = 0, Inode = 0;
};

inline std::optional<Mapping> findMapping(uint64_t Address) {
  return MappingFinder().find(Address);
}

/// The same without the ioctl that Linux has from 6.11 on. Takes time in
/// proportion to the number of mappings below \p Address.
std::optional<Mapping> findMappingInText(uint64_t Address);

/// vm.max_map_count.
uint64_t mappingLimit();

/// Takes time in proportion to the number of mappings.
std::optional<uint64_t> countMappings();

/// Whether the path of some mapped file has \p Part in it.
bool hasMappedFile(const char *Part);

/// What a time namespace adds to CLOCK_MONOTONIC, in nanoseconds. perf's times
/// lack it.
int64_t monotonicClockOffset();

/// Whether \p Time is surely before the fork that made this process.
bool isBeforeProcessStart(timespec Time);

/// Empty, with errno set, if it cannot be found.
std::string workingFolder();

} // namespace jitsight

#endif // JITSIGHT_LIB_SUPPORT_PROCFS_H
