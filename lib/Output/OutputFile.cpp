//===- OutputFile.cpp - Files, descriptors and failed writes --------------===//

#include "Output/OutputFile.h"
#include "Support/ChunkStream.h"
#include "Support/Errors.h"
#include "Support/ProcFS.h"
#include "Support/System.h"

#include "llvm/ADT/STLExtras.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/sysmacros.h>
#include <unistd.h>

using namespace llvm;

namespace jitsight {

size_t Batch::wholeRecordsIn(uint64_t Size) const {
  const size_t *After = llvm::upper_bound(Ends, Size);
  return After == Ends.begin() ? 0 : After[-1];
}

void Batch::clear() {
  // Moving a vector out is the only way to have it give up its memory.
  if (Bytes.capacity() > 4 * FullSize)
    decltype(Bytes) Released = std::move(Bytes);
  Bytes.clear();
  Ends.clear();
}

static bool isOwnRegularFile(const struct stat &Status) {
  return S_ISREG(Status.st_mode) && Status.st_uid == geteuid() &&
         Status.st_nlink == 1;
}

bool OutputFile::open(int Flags, struct stat &Status) {
  FD = openPrivately(Path.c_str(),
                     Flags | O_RDWR | O_NOFOLLOW | (IsShared ? O_APPEND : 0),
                     IsWrittenOnce ? 0400 : 0600);
  if (FD >= 0 && !IsWrittenOnce && fstat(FD, &Status)) {
    ErrnoKeeper Errno;
    close(std::exchange(FD, -1));
    if (Flags & O_EXCL)
      removeFromDisk();
  }
  return FD >= 0;
}

Expected<OutputFile::Pointer> OutputFile::create(std::string Path, Use How) {
  Pointer File(new OutputFile(std::move(Path), /*IsShared=*/false));
  File->IsWrittenOnce = How == WrittenOnce;
  if (!File->open(O_CREAT | O_EXCL, File->Identity))
    return fileError("create", File->Path);
  File->WasCreated = true;
  return File;
}

Expected<OutputFile::Pointer> OutputFile::openShared(std::string Path) {
  struct stat Old;
  bool Exists = !lstat(Path.c_str(), &Old);
  if (Exists && isOwnRegularFile(Old) && isBeforeProcessStart(Old.st_mtim)) {
    if (unlink(Path.c_str()))
      return fileError("replace the stale", Path);
    Exists = false;
  }

  Pointer File(new OutputFile(std::move(Path), /*IsShared=*/true));
  bool IsForeign = Exists && !isOwnRegularFile(Old);
  if (!IsForeign && !File->open(O_CREAT, File->Identity))
    return fileError("open", File->Path);
  if (IsForeign || !isOwnRegularFile(File->Identity))
    return fileError("open", File->Path,
                     "it is a link, or not a regular file of this user's");
  File->WasCreated = !Exists;
  File->pin();
  return File;
}

void OutputFile::pin() {
  Pin = expectedToOptional(map(0, 1, PROT_NONE)).value_or(nullptr);
}

OutputFile::~OutputFile() {
  struct stat Status;
  if (FD >= 0 && (IsWrittenOnce || (!fstat(FD, &Status) && isOurs(Status))))
    close(FD);
  if (Pin)
    munmap(Pin, 1);
}

bool OutputFile::isOurs(const struct stat &Status) const {
  return Status.st_dev == Identity.st_dev && Status.st_ino == Identity.st_ino;
}

/// Fills in the identity, the link count and the size. To ask for the times, as
/// fstat() does, makes the next write update the inode, which doubles its cost.
static bool quickStatus(int FD, struct stat &Status) {
  constexpr unsigned Wanted = STATX_INO | STATX_NLINK | STATX_SIZE;
  struct statx Found;
  if (statx(FD, "", AT_EMPTY_PATH, Wanted, &Found) ||
      (Found.stx_mask & Wanted) != Wanted)
    return !fstat(FD, &Status);
  Status.st_dev = makedev(Found.stx_dev_major, Found.stx_dev_minor);
  Status.st_ino = Found.stx_ino;
  Status.st_nlink = Found.stx_nlink;
  Status.st_size = Found.stx_size;
  return true;
}

/// The host may have closed our descriptor, and opened another file under its
/// number.
Error OutputFile::checkDescriptor() {
  if (IsWrittenOnce)
    return Error::success();
  struct stat Status;
  if (!quickStatus(FD, Status) || !isOurs(Status)) {
    if (!open(0, Status))
      return fileError("reopen", Path);
    if (!isOurs(Status)) {
      close(std::exchange(FD, -1));
      return fileError("reopen", Path, "it was replaced");
    }
    lseek(FD, 0, SEEK_END);
  }
  if (!Status.st_nlink)
    return fileError("write", Path, "it was deleted");
  if (!IsShared && static_cast<uint64_t>(Status.st_size) != Size)
    return fileError("write", Path, "something else has changed it");
  Size = Status.st_size;
  return Error::success();
}

/// A write at the limit would raise SIGXFSZ.
static uint64_t roomUnderSizeLimit(uint64_t Size, ByteBudget &Budget) {
  if (!Budget.FileLimit) {
    rlimit Found;
    // With a limit that is not known, the signal must be blocked.
    Budget.FileLimit =
        getrlimit(RLIMIT_FSIZE, &Found) ? INT64_MAX : Found.rlim_cur;
  }
  uint64_t Limit = *Budget.FileLimit;
  return Limit == RLIM_INFINITY ? UINT64_MAX : Limit - std::min(Size, Limit);
}

Error OutputFile::append(Batch &Records, ByteBudget &Budget) {
  size_t Wanted = Records.Bytes.size();
  if (!Wanted)
    return Error::success();
  if (Error E = checkDescriptor()) {
    Records.clear();
    return E;
  }

  uint64_t Allowed = Budget.Limit - std::min(Budget.Used, Budget.Limit);
  uint64_t Room = roomUnderSizeLimit(Size, Budget);
  StringRef Data(Records.Bytes.data(),
                 Records.wholeRecordsIn(std::min(Allowed, Room)));
  size_t Written =
      Room == UINT64_MAX ? writeFully(FD, Data) : writeWithoutSignals(FD, Data);
  int Cause = Written < Data.size() ? errno : Room < Allowed ? EFBIG : 0;
  size_t Whole = Records.wholeRecordsIn(Written);
  Records.clear();

  // What another writer has added behind a broken record is not ours to cut.
  struct stat Status;
  if (Whole < Written && !fstat(FD, &Status) &&
      Status.st_size == lseek(FD, 0, SEEK_CUR))
    std::ignore = ftruncate(FD, Status.st_size - (Written - Whole));
  GroupStart = GroupSize ? GroupStart : Size;
  GroupSize += Whole;
  Size += Whole;
  Budget.Used += Whole;

  if (Whole == Wanted)
    return Error::success();
  if (Cause)
    return fileError("write", Path, Cause);
  Budget.IsSpent = true;
  return fileError("write", Path,
                   "the limit of " + Twine(Budget.Limit) +
                       " bytes is reached (JITSIGHT_MAX_BYTES)");
}

void OutputFile::takeBackGroup() {
  if (GroupSize && !errorToBool(checkDescriptor()) &&
      Size == GroupStart + GroupSize && !ftruncate(FD, GroupStart))
    Size = lseek(FD, 0, SEEK_END);
  GroupSize = 0;
}

Error OutputFile::rewrite(uint64_t Offset, uint64_t Length,
                          function_ref<void(SmallVectorImpl<char> &)> Change) {
  if (Error E = checkDescriptor())
    return E;
  SmallVector<char, 0> Bytes(Length);
  errno = EIO;
  if (pread(FD, Bytes.data(), Length, Offset) != static_cast<ssize_t>(Length))
    return fileError("read", Path);
  Change(Bytes);
  return writeAt(Offset, Bytes);
}

Error OutputFile::overwrite(uint64_t Offset, ArrayRef<char> Bytes) {
  if (Error E = checkDescriptor())
    return E;
  return writeAt(Offset, Bytes);
}

Error OutputFile::writeAt(uint64_t Offset, ArrayRef<char> Bytes) {
  if (lseek(FD, Offset, SEEK_SET) < 0)
    return fileError("write", Path);
  size_t Written = writeWithoutSignals(FD, {Bytes.data(), Bytes.size()});
  int Cause = errno;
  lseek(FD, 0, SEEK_END);
  return Written == Bytes.size() ? Error::success()
                                 : fileError("write", Path, Cause);
}

Expected<void *> OutputFile::map(uint64_t Address, size_t Length,
                                 int Protection) {
  // Without MAP_NORESERVE, a page that the host has made writable for a moment
  // would stay a mapping of its own.
  void *Mapped =
      mmap(reinterpret_cast<void *>(Address), Length, Protection,
           MAP_PRIVATE | MAP_NORESERVE | (Address ? MAP_FIXED : 0), FD, 0);
  if (Mapped != MAP_FAILED)
    return Mapped;
  if (errno == EPERM || errno == EACCES)
    return fileError("map", Path,
                     "its folder is mounted noexec, or a security policy "
                     "forbids it; set JITSIGHT_DIR to another");
  return fileError("map", Path);
}

void OutputFile::removeFromDisk() { unlink(Path.c_str()); }

Error writeWholeFile(const std::string &Path,
                     function_ref<void(raw_ostream &)> Print) {
  struct stat Status;
  bool IsOwnLink = !lstat(Path.c_str(), &Status) && S_ISLNK(Status.st_mode) &&
                   (Status.st_uid == geteuid() || Status.st_uid == 0);
  int FD = openPrivately(
      Path.c_str(),
      O_WRONLY | O_CREAT | O_APPEND | (IsOwnLink ? 0 : O_NOFOLLOW), 0600);
  if (FD < 0)
    return errno == ELOOP ? fileError("open", Path, "it is another user's link")
                          : fileError("open", Path);

  auto Write = [&]() -> Error {
    if (fstat(FD, &Status))
      return fileError("open", Path);
    // These name a stream that the host has open, whose contents must stay.
    bool IsStream = StringRef(Path).starts_with("/dev/std") ||
                    StringRef(Path).starts_with("/dev/fd/") ||
                    StringRef(Path).starts_with("/proc/self/fd/");
    bool Replaces = S_ISREG(Status.st_mode) && !IsStream;
    if (!IsStream && !S_ISCHR(Status.st_mode) && Status.st_uid != geteuid())
      return fileError("open", Path, "it is another user's file");
    // Anyone may have made the second name.
    if (Replaces && Status.st_nlink > 1)
      return fileError("open", Path, "it is a hard link");
    if (Replaces && (ftruncate(FD, 0) || fchmod(FD, 0600)))
      return fileError("replace", Path);
    fcntl(FD, F_SETFL, O_APPEND);
    int Cause = 0;
    {
      ChunkStream OS([&](StringRef Chunk) {
        if (!Cause && writeWithoutSignals(FD, Chunk) < Chunk.size())
          Cause = errno;
      });
      Print(OS);
    }
    if (!Cause)
      return Error::success();
    Error E = fileError("write", Path, Cause);
    if (Replaces)
      std::ignore = ftruncate(FD, 0);
    return E;
  };
  Error E = Write();
  close(FD);
  return E;
}

Expected<std::string> createProcessFolder(StringRef Base) {
  std::string Path =
      (Base.rtrim('/') + "/jitted-" + Twine(getpid()) + "-XXXXXX").str();
  if (!mkdtemp(Path.data()))
    return fileError("make a folder in", Base);
  return Path;
}

} // namespace jitsight
