//===- Folder.cpp - The folder that holds a recording ---------------------===//

#include "Store/Folder.h"
#include "Analysis/Analysis.h"
#include "Perf/Reader.h"
#include "Store/ProfileFile.h"
#include "Support/JSON.h"
#include "Support/Messages.h"

#include "Format/JitDump.h"
#include "Model/Names.h"

#include "llvm/ADT/StringSet.h"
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
static constexpr StringLiteral ProfileFile = "/profile.json";
static constexpr StringLiteral JITFolder = "/jit";
static constexpr StringLiteral EarlierFolder = "/.earlier";
static constexpr StringLiteral CommandFile = "/command.txt";
static constexpr StringLiteral DataFile = "/perf.data";
static constexpr StringLiteral ScratchFile = "/perf.data.tmp";
static constexpr StringLiteral ScratchProfile = "/profile.json.tmp";
/// What hasResult() looks for is last, so a folder that has it has the others.
static constexpr StringLiteral Parts[] = {
    ScratchFile, ScratchProfile, CommandFile, JITFolder, ProfileFile, DataFile};

static bool hasResult(const Twine &Folder) {
  return fs::exists(Folder + ProfileFile) || fs::exists(Folder + DataFile);
}

/// Returns a closed descriptor if another process has the lock.
static Descriptor lockFolder(const char *Path) {
  Descriptor Lock(open(Path, O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (flock(Lock.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    Lock.close();
  return Lock;
}

/// Returns nothing if \p Folder is not a recording.
static std::optional<int64_t> readVersion(StringRef Folder) {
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

static bool isKnown(int64_t Version) {
  return Version >= 1 && Version <= RecordingVersion;
}

static Error writeVersion(const std::string &Folder) {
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
    if (isKnown(*Version))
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
  // A 'jitsight record' that was killed has left its own set aside.
  if (Error E = R.restoreEarlier())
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

Expected<std::string> RecordingFolder::openJITFolder(bool NeedsTmp) {
  bool Usable = !isOnNoexecMount(Folder);
  if (Usable && (!NeedsTmp || isOnNoexecMount("/tmp"))) {
    std::string Path = Folder + JITFolder.str();
    if (std::error_code EC = fs::create_directory(Path))
      return fail(Path, "cannot create the folder: " + EC.message());
    return Path;
  }
  if (isOnNoexecMount("/tmp"))
    return fail(Folder, "perf cannot see JIT code here, nor in /tmp, which is "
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

Error RecordingFolder::saveCommandLine(StringRef Text) const {
  return writeFile(Folder + CommandFile.str(),
                   [&](raw_ostream &OS) { OS << Text << '\n'; });
}

Error RecordingFolder::save(const Profile &P) const {
  std::string Scratch = Folder + ScratchProfile.str();
  Error E = writeFile(Scratch, [&](raw_ostream &OS) { writeProfile(P, OS); });
  if (!E && readVersion(Folder) != RecordingVersion)
    E = writeVersion(Folder);
  if (!E)
    if (std::error_code EC = fs::rename(Scratch, Folder + ProfileFile))
      E = fail(Scratch, "cannot rename it: " + EC.message());
  unlink(Scratch.c_str());
  return E;
}

/// LLVM's own dump of a process repeats ours without unwind tables, and samply
/// unwinds with the first that it sees. The header stays, as perf fails on a
/// dump that is gone.
static void emptyDuplicateDumps(const std::string &Files) {
  StringSet<> Ours;
  for (StringRef Process : listFolder(Files))
    for (StringRef File : listFolder(Process))
      Ours.insert(sys::path::filename(File));
  for (StringRef Process : listFolder(Files + "/.debug/jit"))
    for (const std::string &File : listFolder(Process))
      if (StringRef(File).ends_with(".dump") &&
          Ours.contains(sys::path::filename(File)) &&
          truncate(File.c_str(), sizeof(jitdump::FileHeader)) != 0)
        warn("cannot shorten '" + printable(File) + "': " + sys::StrError());
}

void RecordingFolder::inject(const PerfTool &Tool, size_t Functions) const {
  constexpr size_t MaxFunctions = 20000;
  emptyDuplicateDumps(Folder + JITFolder.str());
  if (Functions > MaxFunctions)
    return note("perf.data is not injected, since perf would write a file for "
                "each of " +
                Twine(Functions) + " functions. For other tools, run " +
                quoteForShell({"perf", "inject", "--jit", "-i", perfData(),
                               "-o", "jit.data"}));
  if (Error E = Tool.inject(perfData(), Folder + ScratchFile.str()))
    warn(toString(std::move(E)) + ". The profile is whole, but other tools "
                                  "will not find all JIT code in perf.data");
}

static Expected<Profile> readProfileIn(const std::string &Folder) {
  auto File = MemoryBuffer::getFile(Folder + ProfileFile);
  if (!File)
    return fail(Folder, "the recording was not finished (profile.json: " +
                            File.getError().message() + "). Record again");
  Expected<json::Value> Text = parseJSON((*File)->getBuffer());
  Expected<Profile> P = Text ? readProfile(*Text) : Text.takeError();
  if (!P)
    return fail(Folder, "profile.json is damaged (" +
                            printable(toString(P.takeError())) +
                            "). Record again");
  return P;
}

/// Does what an interrupted `jitsight record` has left undone.
static Expected<Profile> finishRecording(const std::string &Folder) {
  std::optional<RecordingFolder> R = RecordingFolder::reopen(Folder);
  Expected<Analysed> A = analyseFile(Folder + DataFile.str());
  if (!A)
    return A.takeError();
  if (auto Line = MemoryBuffer::getFile(Folder + CommandFile))
    A->P.CommandLine = printable((*Line)->getBuffer().rtrim('\n'));
  if (!R)
    return std::move(A->P);
  if (Error E = R->save(A->P))
    warn(toString(std::move(E)) +
         ". The next report will read the samples again");
  else if (A->FunctionsToInject)
    if (std::optional<PerfTool> Tool = expectedToOptional(PerfTool::find()))
      R->inject(*Tool, A->FunctionsToInject);
  return std::move(A->P);
}

static bool isPerfData(StringRef Path) {
  constexpr size_t MagicSize = 8;
  if (!fs::is_regular_file(Path))
    return false;
  auto Start = MemoryBuffer::getFileSlice(Path, MagicSize, 0);
  return Start && perf::looksLikePerfData((*Start)->getBuffer());
}

Expected<Profile> loadRecording(StringRef Given, StringRef Event) {
  std::string Path = Given.str();
  if (std::error_code EC = fs::access(Path, fs::AccessMode::Exist))
    return fail(Path, EC.message() +
                          ". Make a recording with 'jitsight record "
                          "-- COMMAND', or name its folder or a perf.data");
  // `perf record --threads` makes a folder.
  if (std::string Data = fs::is_directory(Path) ? Path + "/data" : Path;
      isPerfData(Data)) {
    Expected<Analysed> A = analyseFile(Data, Event);
    if (!A)
      return A.takeError();
    return std::move(A->P);
  }
  std::optional<int64_t> Version = readVersion(Path);
  if (!Version)
    return fail(Path, "not a recording, or not readable. Name the folder that "
                      "'jitsight record' made, or a perf.data");
  if (!isKnown(*Version))
    return fail(Path, "the recording has version " + Twine(*Version) +
                          ", and this jitsight reads versions 1 to " +
                          Twine(RecordingVersion) +
                          ". Use the jitsight that made it");
  if (fs::exists(Path + ProfileFile))
    return readProfileIn(Path);
  if (std::string Earlier = Path + EarlierFolder.str();
      fs::exists(Earlier + ProfileFile)) {
    Expected<Profile> P = readProfileIn(Earlier);
    if (P)
      P->addWarning(
          "the latest recording was not finished, so this is the one before");
    return P;
  }
  return fs::exists(Path + DataFile) ? finishRecording(Path)
                                     : readProfileIn(Path);
}

} // namespace jitsight::tool
