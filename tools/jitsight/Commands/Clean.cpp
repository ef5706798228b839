//===- Clean.cpp - jitsight clean -----------------------------------------===//

#include "Commands/Command.h"
#include "Store/Folder.h"

#include "Core/Settings.h"
#include "Model/Names.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"

#include <csignal>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

using namespace llvm;
using namespace jitsight;
using namespace jitsight::tool;

static Expected<int> run();
static Command Cmd("clean", "Remove the dumps and perf maps of ended processes",
                   "jitsight clean --dry-run\n"
                   "jitsight clean /var/tmp/dumps",
                   run);

static cl::opt<std::string> Folder(cl::Positional, cl::desc("[FOLDER]"),
                                   cl::sub(Cmd), cl::cat(commandOptions()));
static cl::opt<bool> DryRun("dry-run",
                            cl::desc("List what would go, and remove nothing"),
                            cl::sub(Cmd), cl::cat(commandOptions()));
static cl::alias DryRunAlias("n", cl::desc("Short for --dry-run"),
                             cl::aliasopt(DryRun), cl::NotHidden);

/// Returns the status of \p Name itself, if it has the type \p Type and belongs
/// to this user.
static std::optional<struct stat> statOwn(int Parent, const std::string &Name,
                                          mode_t Type) {
  struct stat Status = {};
  if (fstatat(Parent, Name.c_str(), &Status, AT_SYMLINK_NOFOLLOW) != 0 ||
      (Status.st_mode & S_IFMT) != Type || Status.st_uid != geteuid())
    return std::nullopt;
  return Status;
}

/// A process's number comes round again. A map that was created long after the
/// plugin's marker is some later process's.
static bool createdTogether(const std::string &Marker, const std::string &Map) {
  struct statx A = {}, B = {};
  if (statx(AT_FDCWD, Marker.c_str(), AT_SYMLINK_NOFOLLOW, STATX_MTIME, &A) ||
      statx(AT_FDCWD, Map.c_str(), AT_SYMLINK_NOFOLLOW, STATX_BTIME, &B))
    return false;
  constexpr int64_t SlackSeconds = 5;
  return !(B.stx_mask & STATX_BTIME) ||
         B.stx_btime.tv_sec <= A.stx_mtime.tv_sec + SlackSeconds;
}

namespace {

class Cleaner {
public:
  void visit(const std::string &Path) {
    static const Regex ProcessFolder("^jitted-([1-9][0-9]*)-[0-9A-Za-z]+$");
    StringRef Name = sys::path::filename(Path);
    SmallVector<StringRef, 2> Parts;
    pid_t Pid = 0;
    if (Name.starts_with(StagingPrefix)) {
      if (statOwn(AT_FDCWD, Path, S_IFLNK) &&
          sys::fs::access(Path, sys::fs::AccessMode::Exist) ==
              std::errc::no_such_file_or_directory)
        remove(Path, 0);
    } else if (ProcessFolder.match(Name, &Parts) &&
               !Parts[1].getAsInteger(10, Pid) && kill(Pid, 0) != 0 &&
               errno == ESRCH) {
      cleanProcess(Path, itostr(Pid));
    }
  }

  unsigned Removed = 0;
  bool Failed = false;

private:
  void cleanProcess(const std::string &Path, const std::string &Pid) {
    // All is removed through this descriptor, so a link that takes the folder's
    // place meanwhile leads nowhere.
    Descriptor Opened(
        open(Path.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
    if (!statOwn(Opened.get(), ".", S_IFDIR))
      return;

    // The last kind is what `perf inject` adds.
    Regex Ours("^(manifest|perf-map|ir-[-_0-9A-Za-z]+\\.ll|jit-" + Pid +
               "\\.dump|image-[0-9]+\\.so|jitted-" + Pid + "-[0-9]+\\.so)$");
    std::vector<std::string> Names;
    for (StringRef File : listFolder(Path)) {
      const std::string &Name = Names.emplace_back(sys::path::filename(File));
      if (!Ours.match(Name) || !statOwn(Opened.get(), Name, S_IFREG))
        return warn("kept '" + printable(Path) + "', since '" +
                    printable(Name) + "' in it is not from JITSight");
    }

    std::string Map = "/tmp/perf-" + Pid + ".map";
    if (statOwn(AT_FDCWD, Map, S_IFREG) &&
        createdTogether(Path + "/perf-map", Map))
      remove(Map, 0);
    // A file that stays makes the folder's removal fail, which is reported.
    if (!DryRun)
      for (const std::string &Name : Names)
        unlinkat(Opened.get(), Name.c_str(), 0);
    remove(Path, AT_REMOVEDIR);
  }

  void remove(const std::string &Path, int Flags) {
    if (!DryRun && unlinkat(AT_FDCWD, Path.c_str(), Flags) != 0) {
      std::string Cause = sys::StrError();
      warn("cannot remove '" + printable(Path) + "': " + Cause);
      Failed = true;
      return;
    }
    outs() << (DryRun ? "would remove " : "removed ") << printable(Path)
           << '\n';
    ++Removed;
  }
};

} // namespace

static Expected<int> run() {
  std::string Base = Folder.getNumOccurrences()
                         ? Folder
                         : Settings::fromEnvironment(consumeError).Directory;
  std::error_code EC;
  if (sys::fs::directory_iterator Probe(Base, EC); EC)
    return fail(Base, EC.message() + ". Name the folder that holds the "
                                     "jitted-<pid>-<random> folders");
  Cleaner C;
  for (const std::string &Path : listFolder(Base))
    C.visit(Path);
  if (!C.Removed && !C.Failed)
    outs() << "nothing to remove in " << printable(Base) << '\n';
  return C.Failed ? 1 : 0;
}
