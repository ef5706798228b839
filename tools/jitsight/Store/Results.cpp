//===- Results.cpp - Makes, saves and loads a recording's profile ---------===//

#include "Launch/PerfTool.h"
#include "Launch/Target.h"
#include "Perf/Reader.h"
#include "Perf/Writer.h"
#include "Profile/SourceNames.h"
#include "Store/Folder.h"
#include "Store/Layout.h"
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

#include <fcntl.h>
#include <unistd.h>

using namespace llvm;
namespace fs = sys::fs;

namespace jitsight::tool {

std::string RecordingFolder::samples() const {
  return Folder + SamplesFile.str();
}

Error RecordingFolder::saveRun(const Run &Of) const {
  if (!fs::exists(Folder + CommandFile))
    if (Error E = writeFile(Folder + CommandFile.str(), [&](raw_ostream &OS) {
          OS << Of.CommandLine << '\n';
        }))
      return E;
  return writeFile(Folder + RunFile.str(),
                   [&](raw_ostream &OS) { Of.write(OS); });
}

static std::string readText(const Twine &Path) {
  auto File = MemoryBuffer::getFile(Path);
  return File ? (*File)->getBuffer().str() : "";
}

/// Without a \p Draft, it writes nothing.
static Expected<RecordingFolder::Finished>
analyseSamples(const std::string &Folder, const Run &Of,
               perf::FileWriter *Draft) {
  // A recording of an earlier version has its samples in perf.data.
  std::string Path = Folder + SamplesFile.str();
  if (!fs::exists(Path))
    Path = Folder + DataFile.str();
  RunCheck Check;
  Expected<Analysed> A = analyseFile(Path, "", [&](const perf::Record &R) {
    Check.see(R);
    if (Draft)
      Draft->add(R);
  });
  if (!A)
    return A.takeError();
  A->P.CommandLine = Of.CommandLine;
  A->P.AskedForIR = Of.AskedForIR;
  A->P.AskedForLines = Of.AskedForLines;
  std::string Cause =
      Check.addWarnings(A->P, Of, readText(Folder + JITFolder + UnreachedFile));
  return RecordingFolder::Finished{
      {std::move(*A)}, std::move(Cause), std::move(Check.ProcessOfThread)};
}

Expected<RecordingFolder::Finished> RecordingFolder::analyse(const Run &Of) {
  std::string Scratch = Folder + ScratchFile.str();
  std::optional<perf::FileWriter> Draft;
  if (!Of.IsCompact && fs::exists(samples()))
    Draft.emplace(Scratch);
  Expected<Finished> F = analyseSamples(Folder, Of, Draft ? &*Draft : nullptr);
  // The samples' own file is a perf.data too, and takes no further room.
  if (!Draft || !F || F->Event >= F->Session.Events.size() ||
      errorToBool(Draft->finish(F->Session, F->Session.Events[F->Event])))
    unlink(Scratch.c_str());
  return F;
}

static Error saveProfile(const std::string &Folder, const Profile &P) {
  std::string Scratch = Folder + ScratchProfile.str();
  Error E = writeFile(Scratch, [&](raw_ostream &OS) { writeProfile(P, OS); });
  // Some file systems tell only now that they are full.
  if (Descriptor File(open(Scratch.c_str(), O_WRONLY | O_CLOEXEC));
      !E && fsync(File.get()) != 0 && errno != EINVAL)
    E = fail(Scratch, "cannot write it: " + sys::StrError());
  if (!E && readVersion(Folder) != RecordingVersion)
    E = writeVersion(Folder);
  if (!E)
    if (std::error_code EC = fs::rename(Scratch, Folder + ProfileFile))
      E = fail(Scratch, "cannot rename it: " + EC.message());
  unlink(Scratch.c_str());
  return E;
}

Error RecordingFolder::save(const Profile &P, const Run &Of) const {
  std::string Draft = Folder + ScratchFile.str();
  if (Error E = saveProfile(Folder, P)) {
    // The profile matters more than what has taken its room.
    if (unlink(Draft.c_str()) != 0)
      return E;
    consumeError(std::move(E));
    return save(P, Of);
  }
  if (!Of.IsCompact)
    rename((fs::exists(Draft) ? Draft : samples()).c_str(),
           (Folder + DataFile.str()).c_str());
  unlink(samples().c_str());
  unlink((Folder + RunFile.str()).c_str());
  if (Error E = discardEarlier())
    warn(toString(std::move(E)));
  return Error::success();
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

void RecordingFolder::inject(size_t Functions) const {
  constexpr size_t MaxFunctions = 20000;
  std::string Data = Folder + DataFile.str();
  if (!Functions || !fs::exists(Data))
    return;
  emptyDuplicateDumps(Folder + JITFolder.str());
  std::optional<PerfTool> Tool = expectedToOptional(PerfTool::find());
  if (!Tool)
    return;
  if (Functions > MaxFunctions)
    return note("perf.data is not injected, since perf would write a file for "
                "each of " +
                Twine(Functions) + " functions. For other tools, run " +
                quoteForShell(
                    {"perf", "inject", "--jit", "-i", Data, "-o", "jit.data"}));
  if (Error E = Tool->inject(Data, Folder + ScratchFile.str()))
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
  nameFunctions(&*P);
  return P;
}

/// Does what an interrupted `jitsight record` has left undone.
static Expected<Profile> finishRecording(const std::string &Folder) {
  Run Of;
  Of.CommandLine =
      printable(StringRef(readText(Folder + CommandFile)).rtrim('\n'));
  Of.HasEnded = !fs::exists(Folder + RunFile);
  Of.read(readText(Folder + RunFile));
  std::optional<RecordingFolder> R = RecordingFolder::reopen(Folder);
  Expected<RecordingFolder::Finished> F =
      R ? R->analyse(Of) : analyseSamples(Folder, Of, nullptr);

  // One that was stopped as it began is no match for the one before.
  constexpr uint64_t FewSamples = 20;
  if (std::string Earlier = Folder + EarlierFolder.str();
      (!F || (!Of.HasEnded && F->P.SampleCount < FewSamples)) &&
      fs::exists(Earlier + ProfileFile)) {
    consumeError(F.takeError());
    Expected<Profile> P = readProfileIn(Earlier);
    if (P)
      P->addWarning(
          "the latest recording was not finished, so this is the one before");
    return P;
  }
  if (!F)
    return F.takeError();
  if (!R)
    return std::move(F->P);
  if (Error E = R->save(F->P, Of))
    warn(toString(std::move(E)) +
         ". The next report will read the samples again");
  else
    R->inject(F->FunctionsToInject);
  return std::move(F->P);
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
  if (!isKnownVersion(*Version))
    return fail(Path, "the recording has version " + Twine(*Version) +
                          ", and this jitsight reads versions 1 to " +
                          Twine(RecordingVersion) +
                          ". Use the jitsight that made it");
  bool IsUnfinished = !fs::exists(Path + ProfileFile) &&
                      (hasResult(Path) || hasResult(Path + EarlierFolder));
  return IsUnfinished ? finishRecording(Path) : readProfileIn(Path);
}

} // namespace jitsight::tool
