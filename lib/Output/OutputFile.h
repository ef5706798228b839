//===- OutputFile.h - Files, descriptors and failed writes ------*- C++ -*-===//
//
// Every file that JITSight writes goes through here. Files are private and
// close-on-exec, a write never lands in a file that is not ours or raises a
// signal, and a failed write leaves only whole records behind.
//
//===----------------------------------------------------------------------===//

#ifndef JITSIGHT_LIB_OUTPUT_OUTPUTFILE_H
#define JITSIGHT_LIB_OUTPUT_OUTPUTFILE_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <memory>
#include <optional>
#include <string>
#include <sys/stat.h>

namespace jitsight {

/// Records on their way to a file, in one write.
class Batch {
public:
  llvm::SmallVector<char, 0> Bytes;

  void endRecord() { Ends.push_back(Bytes.size()); }
  /// Large enough to spread the cost of a write, and still in the cache.
  bool isFull() const { return Bytes.size() >= FullSize; }
  /// The size of the whole records that fit in \p Size bytes.
  size_t wholeRecordsIn(uint64_t Size) const;
  void clear();

private:
  static constexpr size_t FullSize = size_t(256) << 10;

  llvm::SmallVector<size_t, 0> Ends;
};

/// The cap on what a process writes for profilers, over all of its files.
struct ByteBudget {
  uint64_t Limit = UINT64_MAX;
  uint64_t Used = 0;
  bool IsSpent = false;
  /// RLIMIT_FSIZE. The host can change it, so reset this for each object.
  std::optional<uint64_t> FileLimit;
};

class OutputFile {
public:
  using Pointer = std::unique_ptr<OutputFile>;

  enum Use {
    Lasting,
    /// Read-only, and closed before we return to the host, so that its
    /// descriptor needs no checks.
    WrittenOnce,
  };

  /// A new file, which nobody else writes.
  static llvm::Expected<Pointer> create(std::string Path, Use How = Lasting);

  /// A file that other code in this process may append to as well. One that an
  /// earlier process left is replaced.
  static llvm::Expected<Pointer> openShared(std::string Path);

  ~OutputFile();

  /// Writes \p Records and empties them. On error, the file ends with as many
  /// of them as could be written whole.
  llvm::Error append(Batch &Records, ByteBudget &Budget);

  /// What is appended from now on is a group, which takeBackGroup() removes if
  /// it is still the end of the file, and has no other writer's bytes in it.
  void beginGroup() { GroupSize = 0; }
  void takeBackGroup();

  /// Replaces bytes that the file has.
  llvm::Error overwrite(uint64_t Offset, llvm::ArrayRef<char> Bytes);
  /// Reads a part of the file, lets \p Change have it, and writes it back.
  llvm::Error
  rewrite(uint64_t Offset, uint64_t Length,
          llvm::function_ref<void(llvm::SmallVectorImpl<char> &)> Change);

  /// Maps the file, privately. With a nonzero \p Address it replaces what is
  /// there. The mapping outlives this object.
  llvm::Expected<void *> map(uint64_t Address, size_t Length, int Protection);

  /// Keeps the inode's number from passing to a file of the host's, which we
  /// would take for ours. A file that stays mapped has no need of it.
  void pin();

  void removeFromDisk();

  const std::string &path() const { return Path; }
  uint64_t size() const { return Size; }
  bool wasCreated() const { return WasCreated; }

private:
  OutputFile(std::string Path, bool IsShared)
      : Path(std::move(Path)), IsShared(IsShared) {}

  bool open(int Flags, struct stat &Status);
  bool isOurs(const struct stat &Status) const;
  llvm::Error checkDescriptor();
  llvm::Error writeAt(uint64_t Offset, llvm::ArrayRef<char> Bytes);

  std::string Path;
  bool IsShared;
  bool IsWrittenOnce = false;
  bool WasCreated = false;
  int FD = -1;
  struct stat Identity = {};
  uint64_t Size = 0;
  uint64_t GroupStart = 0, GroupSize = 0;
  void *Pin = nullptr;
};

/// Replaces the contents of a file that the user named. It may be a device or
/// a pipe, but not another user's file or link.
llvm::Error writeWholeFile(const std::string &Path,
                           llvm::function_ref<void(llvm::raw_ostream &)> Print);

/// Makes <Base>/jitted-<pid>-<random>, which only this user can enter. perf's
/// libdw unwinder needs a path that starts with /tmp/jitted-.
llvm::Expected<std::string> createProcessFolder(llvm::StringRef Base);

} // namespace jitsight

#endif // JITSIGHT_LIB_OUTPUT_OUTPUTFILE_H
