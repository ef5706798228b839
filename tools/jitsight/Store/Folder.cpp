//===- Folder.cpp - The folder that holds a recording ---------------------===//

#include "Store/Folder.h"
#include "Store/Layout.h"
#include "Store/ProfileFile.h"
#include "Support/JSON.h"
#include "Support/Messages.h"

#include "llvm/Support/Errno.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

#include <cstdlib>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

using namespace llvm;
namespace fs = sys::fs;

namespace jitsight::tool {

static constexpr StringLiteral FormatName = "jitsight-recording";
static constexpr StringLiteral ManifestFile = "/recording.json";
/// What hasResult() looks for is last, so a folder that has it has the others.
static constexpr StringLiteral Parts[] = {
    ScratchFile, ScratchProfile, CommandFile, RunFile,
    JITFolder,   SamplesFile,    DataFile,    ProfileFile};

bool hasResult(const Twine &Folder) {
  return fs::exists(Folder + ProfileFile) || fs::exists(Folder + DataFile) ||
         fs::exists(Folder + SamplesFile);
}

/// Returns a closed descriptor if another process has the lock.
static Descriptor lockFolder(const char *Path) {
  Descriptor Lock(open(Path, O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (flock(Lock.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    Lock.close();
  return Lock;
}

std::optional<int64_t> readVersion(StringRef Folder) {
  auto File = MemoryBuffer::getFile(Folder + ManifestFile);
  if (!File)
    return std::nullopt;
  std::optional<json::Value> Value =
      expectedToOptional(parseJSON((*File)->getBuffer()));
  const json::Object *Manifest = Value ? Value->getAsObject() : nullptr;
  if (!Manifest || Manifest->getString("format") != FormatName)
    return std::nullopt;
  return Manifest->getInteger("version");
}

bool isKnownVersion(int64_t Version) {
  return Version >= 1 && Version <= RecordingVersion;
}

Error writeVersion(const std::string &Folder) {
  return writeFile(Folder + ManifestFile.str(), [](raw_ostream &OS) {
    OS << json::Object{{"format", FormatName}, {"version", RecordingVersion}}
       << '\n';
  });
}

static std::error_code removeTree(const std::string &Path) {
  fs::file_status Status;
  if (fs::status(Path, Status, /*follow=*/false))
    return {};
  return fs::is_directory(Status)
             ? fs::remove_directories(Path, /*IgnoreErrors=*/false)
             : fs::remove(Path);
}

static Error removeParts(const std::string &Folder) {
  for (StringRef Part : reverse(Parts))
    if (std::error_code EC = removeTree(Folder + Part.str()))
      return fail(Folder + Part.str(), "cannot remove it: " + EC.message() +
                                           ". Name another folder with -o");
  return Error::success();
}

static Error moveParts(const std::string &From, const std::string &To) {
  for (StringRef Part : Parts)
    if (std::error_code EC = fs::rename(From + Part, To + Part);
        EC && EC != std::errc::no_such_file_or_directory)
      return fail(From + Part.str(), "cannot move it: " + EC.message() +
                                         ". Name another folder with -o");
  return Error::success();
}

Error RecordingFolder::restoreEarlier() const {
  std::string Earlier = Folder + EarlierFolder.str();
  if (!hasResult(Earlier))
    return Error::success();
  if (Error E = removeParts(Folder))
    return E;
  if (Error E = moveParts(Earlier, Folder))
    return E;
  return discardEarlier();
}

Error RecordingFolder::abandon() const {
  if (!IsNew)
    return restoreEarlier();
  if (Error E = removeParts(Folder))
    return E;
  unlink((Folder + ManifestFile.str()).c_str());
  rmdir(Folder.c_str());
  return Error::success();
}

Error RecordingFolder::discardEarlier() const {
  std::string Earlier = Folder + EarlierFolder.str();
  if (Error E = removeParts(Earlier))
    return E;
  if (std::error_code EC = fs::remove(Earlier))
    return fail(Earlier, "cannot remove it: " + EC.message());
  return Error::success();
}

Error RecordingFolder::checkReplaceable(StringRef Path) {
  if (Path.empty())
    return fail("the folder's name is empty. Name one with -o");
  if (!fs::exists(Path))
    return Error::success();
  if (std::optional<int64_t> Version = readVersion(Path)) {
    if (isKnownVersion(*Version))
      return Error::success();
    return fail(Path, "another version of jitsight made this recording, so it "
                      "is left alone. Name another folder with -o");
  }
  if (fs::is_directory(Path) && !fs::access(Path, fs::AccessMode::Write) &&
      listFolder(Path).empty())
    return Error::success();
  return fail(Path, "it exists and is not a recording, so it is left alone. "
                    "Name another folder with -o");
}

Expected<RecordingFolder> RecordingFolder::create(StringRef Path) {
  if (Error E = checkReplaceable(Path))
    return E;
  bool IsNew = !fs::exists(Path);
  // Private, since the samples hold copies of the command's stack.
  SmallString<128> Real;
  std::error_code EC =
      fs::create_directories(Path, /*IgnoreExisting=*/true, fs::owner_all);
  if (!EC)
    EC = fs::real_path(Path, Real);
  if (EC)
    return fail(Path, "cannot create the folder: " + EC.message() +
                          ". Name another with -o");

  Descriptor Lock = lockFolder(Real.c_str());
  if (Lock.get() < 0)
    return fail(Path, "another 'jitsight record' is writing to it. Name "
                      "another folder with -o");

  RecordingFolder R(Real.str().str(), std::move(Lock));
  R.IsNew = IsNew;
  // A 'jitsight record' that was killed has left its own set aside.
  if (Error E = fs::exists(R.Folder + ProfileFile.str()) ? R.discardEarlier()
                                                         : R.restoreEarlier())
    return E;
  if (hasResult(R.Folder)) {
    std::string Earlier = R.Folder + EarlierFolder.str();
    if (std::error_code Refused = fs::create_directory(Earlier))
      return fail(Earlier, "cannot create the folder: " + Refused.message() +
                               ". Name another with -o");
    if (Error E = moveParts(R.Folder, Earlier))
      return E;
  } else if (Error E = removeParts(R.Folder)) {
    return E;
  }
  if (readVersion(R.Folder))
    return R;
  // Written first, so that even an interrupted recording can be replaced.
  if (Error E = writeVersion(R.Folder))
    return E;
  return R;
}

std::optional<RecordingFolder> RecordingFolder::reopen(StringRef Path) {
  Descriptor Lock = lockFolder(Path.str().c_str());
  if (Lock.get() < 0)
    return std::nullopt;
  return RecordingFolder(Path.str(), std::move(Lock));
}

Expected<std::string> RecordingFolder::openJITFolder() {
  if (!isOnNoexecMount(Folder)) {
    std::string Path = Folder + JITFolder.str();
    if (std::error_code EC = fs::create_directory(Path))
      return fail(Path, "cannot create the folder: " + EC.message());
    return Path;
  }
  if (isOnNoexecMount("/tmp"))
    return fail(Folder,
                "JIT code cannot be recorded here, nor in /tmp, which is "
                "mounted noexec. Name another folder with -o");
  std::string Path = ("/tmp/" + StagingPrefix + "XXXXXX").str();
  if (!mkdtemp(Path.data()))
    return fail("cannot create a folder in /tmp: " + sys::StrError());
  return Staging = Path;
}

/// Keeps modes, and times too: a newer file of IR would be taken as edited.
static std::error_code copyTree(const std::string &From,
                                const std::string &To) {
  struct stat Old;
  if (stat(From.c_str(), &Old) != 0)
    return errnoAsErrorCode();
  bool IsFolder = S_ISDIR(Old.st_mode);
  if (std::error_code EC =
          IsFolder ? fs::create_directory(To) : fs::copy_file(From, To))
    return EC;
  if (IsFolder)
    for (const std::string &Path : listFolder(From))
      if (std::error_code EC =
              copyTree(Path, (To + "/" + sys::path::filename(Path)).str()))
        return EC;
  const timespec Times[] = {Old.st_atim, Old.st_mtim};
  // Some file systems have no modes, and the copy is whole without them.
  chmod(To.c_str(), Old.st_mode & ALLPERMS);
  utimensat(AT_FDCWD, To.c_str(), Times, 0);
  return {};
}

Error RecordingFolder::closeJITFolder() {
  if (Staging.empty())
    return Error::success();
  std::string Home = Folder + JITFolder.str();
  std::error_code EC = fs::rename(Staging, Home);
  if (EC == std::errc::cross_device_link) {
    EC = copyTree(Staging, Home);
    if (!EC)
      EC = removeTree(Staging);
  }
  if (!EC)
    EC = fs::create_link(Home, Staging);
  if (EC)
    return fail(Staging, "cannot move it into the recording: " + EC.message());
  return Error::success();
}

} // namespace jitsight::tool
