//===- ProcFS.cpp - What /proc says of this process -----------------------===//

#include "Support/ProcFS.h"
#include "Support/System.h"

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringExtras.h"

#include <cerrno>
#include <climits>
#include <fcntl.h>
#include <memory>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <vector>

using namespace llvm;

namespace jitsight {
namespace {

constexpr const char *MapsPath = "/proc/self/maps";

/// Stops early if \p Visit returns false. Returns whether the file was read.
bool forEachLine(const char *Path, function_ref<bool(StringRef)> Visit) {
  int FD = open(Path, O_RDONLY | O_CLOEXEC);
  if (FD < 0)
    return false;
  std::string Unread;
  std::vector<char> Chunk(4096);
  ssize_t Count = 0;
  for (bool Wanted = true; Wanted;) {
    Count = read(FD, Chunk.data(), Chunk.size());
    if (Count < 0 && errno == EINTR)
      continue;
    if (Count <= 0)
      break;
    Unread.append(Chunk.data(), Count);
    size_t Start = 0;
    for (size_t End; Wanted && (End = Unread.find('\n', Start)) != Unread.npos;
         Start = End + 1)
      Wanted = Visit(StringRef(Unread).slice(Start, End));
    Unread.erase(0, Start);
  }
  close(FD);
  return Count >= 0;
}

int protection(bool Read, bool Write, bool Execute) {
  return (Read ? PROT_READ : 0) | (Write ? PROT_WRITE : 0) |
         (Execute ? PROT_EXEC : 0);
}

/// The argument of PROCMAP_QUERY, which older headers lack.
struct MappingQuery {
  enum : uint64_t { Read = 1, Write = 2, Execute = 4, Shared = 8 };
  uint64_t Size, QueryFlags, Address;
  uint64_t Start, End, Flags, PageSize, Offset, Inode;
  uint64_t DeviceAndNames[4];
};

double seconds(timespec Time) {
  return static_cast<double>(Time.tv_sec) +
         static_cast<double>(Time.tv_nsec) * 1e-9;
}

} // namespace

std::optional<Mapping> findMappingInText(uint64_t Address) {
  std::optional<Mapping> Found;
  forEachLine(MapsPath, [&](StringRef Line) {
    // <start>-<end> <rwxp> <offset> <device> <inode> <path>
    Mapping M = {};
    if (Line.consumeInteger(16, M.Start) || !Line.consume_front("-") ||
        Line.consumeInteger(16, M.End))
      return false;
    if (M.End <= Address)
      return true;
    SmallVector<StringRef, 5> Fields;
    Line.ltrim().split(Fields, ' ', 4);
    if (M.Start <= Address && Fields.size() >= 4 &&
        !Fields[3].getAsInteger(10, M.Inode)) {
      StringRef Mode = Fields[0];
      M.Protection = protection(Mode.contains('r'), Mode.contains('w'),
                                Mode.contains('x'));
      M.IsShared = Mode.contains('s');
      Found = M;
    }
    return false;
  });
  return Found;
}

/// The host may have closed the descriptor, and reused its number.
bool MappingFinder::isOpen() const {
  struct stat Status;
  return FD >= 0 && !fstat(FD, &Status) && Status.st_dev == Device &&
         Status.st_ino == Inode;
}

MappingFinder::~MappingFinder() {
  if (isOpen())
    close(FD);
}

std::optional<Mapping> MappingFinder::find(uint64_t Address) {
  int Pid = getpid();
  if (bool IsOpen = isOpen(); !IsOpen || OpenedBy != Pid) {
    if (IsOpen)
      close(FD);
    FD = openPrivately(MapsPath, O_RDONLY, 0);
    struct stat Status;
    if (FD < 0 || fstat(FD, &Status))
      return std::nullopt;
    OpenedBy = Pid;
    Device = Status.st_dev;
    Inode = Status.st_ino;
  }
  MappingQuery Q = {};
  Q.Size = sizeof(Q);
  Q.Address = Address;
  if (ioctl(FD, _IOWR('f', 17, MappingQuery), &Q))
    return findMappingInText(Address);
  return Mapping{Q.Start, Q.End,
                 protection(Q.Flags & MappingQuery::Read,
                            Q.Flags & MappingQuery::Write,
                            Q.Flags & MappingQuery::Execute),
                 (Q.Flags & MappingQuery::Shared) != 0, Q.Inode};
}

uint64_t mappingLimit() {
  uint64_t Limit = 65530; // The kernel's default.
  forEachLine("/proc/sys/vm/max_map_count", [&](StringRef Line) {
    Line.getAsInteger(10, Limit);
    return false;
  });
  return Limit;
}

std::optional<uint64_t> countMappings() {
  uint64_t Count = 0;
  if (!forEachLine(MapsPath, [&](StringRef) { return ++Count; }))
    return std::nullopt;
  return Count;
}

bool hasMappedFile(const char *Part) {
  bool Found = false;
  forEachLine(MapsPath,
              [&](StringRef Line) { return !(Found = Line.contains(Part)); });
  return Found;
}

int64_t monotonicClockOffset() {
  // The file describes the namespace of children, which a process can change
  // while it stays in the first one itself.
  constexpr ino_t FirstNamespace = 0xEFFFFFFA;
  struct stat Namespace;
  if (stat("/proc/self/ns/time", &Namespace) ||
      Namespace.st_ino == FirstNamespace)
    return 0;
  int64_t Seconds = 0, Nanoseconds = 0;
  forEachLine("/proc/self/timens_offsets", [&](StringRef Line) {
    SmallVector<StringRef, 3> Fields;
    SplitString(Line, Fields);
    return Fields.size() != 3 || Fields[0] != "monotonic" ||
           Fields[1].getAsInteger(10, Seconds) ||
           Fields[2].getAsInteger(10, Nanoseconds);
  });
  return Seconds * 1000000000 + Nanoseconds;
}

bool isBeforeProcessStart(timespec Time) {
  uint64_t StartTicks = 0;
  forEachLine("/proc/self/stat", [&](StringRef Line) {
    // Field 22, counted on from the name, which is field 2 and can hold spaces.
    SmallVector<StringRef, 52> Fields;
    Line.rsplit(") ").second.split(Fields, ' ');
    return Fields.size() < 20 || Fields[19].getAsInteger(10, StartTicks);
  });
  timespec SinceBoot, Now;
  if (!StartTicks || clock_gettime(CLOCK_BOOTTIME, &SinceBoot) ||
      clock_gettime(CLOCK_REALTIME, &Now))
    return false;
  // File times lag the clock by up to a tick.
  double Tick = 1.0 / static_cast<double>(sysconf(_SC_CLK_TCK));
  double Age = seconds(SinceBoot) - static_cast<double>(StartTicks) * Tick;
  return seconds(Now) - seconds(Time) > Age + Tick;
}

std::string workingFolder() {
  std::unique_ptr<char[]> Path(new char[PATH_MAX]);
  return getcwd(Path.get(), PATH_MAX) ? Path.get() : "";
}

} // namespace jitsight
