//===- Target.cpp - The program or process that is recorded ---------------===//

#include "Launch/Target.h"
#include "Analysis/NativeFile.h"
#include "Code/CodeIndex.h"
#include "Languages/Languages.h"
#include "Support/Files.h"
#include "Support/Messages.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"

#include <cstdlib>
#include <map>
#include <unistd.h>

using namespace llvm;

namespace jitsight::tool {

Launch::~Launch() {
  if (!Temporary.empty() &&
      (sys::fs::remove(Temporary + "/lib") || sys::fs::remove(Temporary)))
    warn("cannot remove " + Temporary);
}

/// A name that can stand in LD_PRELOAD, which has no escapes.
Expected<std::string> Launch::preloadName(StringRef Path) {
  if (Path.find_first_of(" :$") == StringRef::npos)
    return Path.str();
  if (Temporary.empty()) {
    std::string Folder = "/tmp/jitsight-XXXXXX";
    if (!mkdtemp(Folder.data()))
      return fail("cannot create a folder in /tmp: " + sys::StrError());
    Temporary = Folder;
    // A link to the folder, since the plugin opens its neighbours.
    if (std::error_code EC =
            sys::fs::create_link(sys::path::parent_path(Path), Folder + "/lib"))
      return fail(Folder, "cannot create a link there: " + EC.message());
  }
  return (Temporary + "/lib/" + sys::path::filename(Path)).str();
}

static bool hasOwnAdditions() {
  const char *Additions = getenv("JITSIGHT_ADD");
  return Additions && *Additions;
}

Launch::Launch(std::vector<std::string> Arguments, std::string Library,
               Options Asked)
    : Arguments(std::move(Arguments)), Library(std::move(Library)),
      Asked(std::move(Asked)) {
  if (this->Asked.AddsIR && hasOwnAdditions() &&
      !StringRef(getenv("JITSIGHT_ADD")).contains_insensitive("lines"))
    warn("--ir has no effect, since JITSIGHT_ADD is set. Add ir-lines to it");
}

static void prependToVariable(const char *Name, std::string Value) {
  if (const char *Old = getenv(Name); Old && *Old)
    Value += std::string(":") + Old;
  setenv(Name, Value.c_str(), 1);
}

static constexpr const char *LinesFolder = "/.lines";

static Expected<LineSupport> writeLineSupport(const std::string &Folder) {
  if (StringRef(Folder).contains(':'))
    return fail("--lines needs a recording without ':' in its path, which "
                "Python would split. Name another folder with -o");
  LineSupport Support = lineSupport(Folder);
  for (auto [Name, Text] : Support.Files) {
    std::string Path = Folder + "/" + Name.str();
    if (std::error_code EC =
            sys::fs::create_directories(sys::path::parent_path(Path)))
      return fail(Folder, "cannot create the folder: " + EC.message());
    if (Error E =
            writeFile(Path, [Text = Text](raw_ostream &OS) { OS << Text; }))
      return E;
  }
  return Support;
}

void Launch::tidyUp(const std::string &JITFolder) {
  std::string Folder = JITFolder + LinesFolder;
  if (sys::fs::exists(Folder) &&
      sys::fs::remove_directories(Folder, /*IgnoreErrors=*/false))
    warn("cannot remove " + Folder);
}

Expected<Process> Launch::hold(const std::string &JITFolder,
                               const TimerSampler *Timer) {
  Expected<std::string> Preload = preloadName(Library);
  if (!Preload)
    return Preload.takeError();
  if (Timer) {
    Expected<std::string> Second = preloadName(Timer->library());
    if (!Second)
      return Second.takeError();
    *Preload += ":" + *Second;
  }
  if (const char *Others = getenv("LD_PRELOAD"); Others && *Others)
    Preload->insert(0, std::string(Others) + ":");
  LineSupport Lines;
  if (Asked.AddsLines)
    if (Error E = writeLineSupport(JITFolder + LinesFolder).moveInto(Lines))
      return E;

  return Process::hold(Arguments, [&] {
    for (const auto &[Name, Value] : Lines.Variables)
      setenv(Name, Value.c_str(), 1);
    if (!Asked.LabelFrom.empty())
      setenv("JITSIGHT_LABEL_FROM", Asked.LabelFrom.c_str(), 1);
    setenv("LD_PRELOAD", Preload->c_str(), 1);
    setenv("JITSIGHT", "jitdump,image", 1);
    setenv("JITSIGHT_DIR", JITFolder.c_str(), 1);
    setenv("JITSIGHT_UNREACHED_FILE", (JITFolder + UnreachedFile.str()).c_str(),
           1);
    if (Timer)
      setenv(sampler::MailboxVariable, Timer->address().c_str(), 1);
    if (!hasOwnAdditions())
      setenv("JITSIGHT_ADD", Asked.AddsIR ? "unwind,ir-lines" : "unwind", 1);
    // Shares are right only if all JIT code is known.
    unsetenv("JITSIGHT_FILTER");
    // lli sometimes writes a dump of its own, by default into the home folder.
    setenv("JITDUMPDIR", JITFolder.c_str(), 1);
    // A shared ASan refuses to start behind any preloaded library, in case that
    // replaces malloc. Ours does not.
    prependToVariable("ASAN_OPTIONS", "verify_asan_link_order=0");
  });
}

Error Launch::checkForCode(const std::string &JITFolder, int WaitStatus,
                           StringRef Cause) const {
  for (const std::string &Folder : listFolder(JITFolder)) {
    CodeIndex Code(Folder);
    consumeError(Code.update());
    if (!Code.functions().empty())
      return Error::success();
  }
  if (!Cause.empty())
    return fail(Arguments[0], "no JIT code was recorded: " + Cause);
  if (WaitStatus)
    return fail(Arguments[0],
                "it " + describeEnd(WaitStatus) +
                    " before any JIT code was seen. Check that it runs alone");
  for (StringRef Argument : Arguments) {
    StringRef Flag = Argument.split('=').first, Name = Flag.ltrim('-');
    if (Flag != Name && (Name == "jitsight" || Name == "jitsight-dir" ||
                         Name == "jitsight-filter"))
      return fail(Arguments[0],
                  "no JIT code was recorded, since " + Flag +
                      " overrides what 'jitsight record' sets. Leave it out");
  }
  return fail(Arguments[0],
              "it ran no JIT that JITSight could see. If it has one, 'jitsight "
              "doctor PROGRAM-OR-LIBRARY' says whether that can be reached");
}

std::error_code checkProgram(StringRef Name) {
  if (Name.empty())
    return std::make_error_code(std::errc::no_such_file_or_directory);
  ErrorOr<std::string> Path = sys::findProgramByName(Name);
  return Path ? sys::fs::access(*Path, sys::fs::AccessMode::Execute)
              : Path.getError();
}

Error cannotRun(StringRef Name, std::error_code EC) {
  return fail(Name, "cannot run it: " + EC.message() +
                        ". Check the command after '--'");
}

static bool describesCode(pid_t Pid) {
  auto Maps = MemoryBuffer::getFileAsStream("/proc/" + itostr(Pid) + "/maps");
  for (StringRef Line : split(Maps ? (*Maps)->getBuffer() : "", '\n'))
    if (StringRef File = Line.rsplit('/').second;
        isImageName(File) ||
        (File.starts_with("jit-") && File.ends_with(".dump")))
      return true;
  return sys::fs::exists("/tmp/perf-" + itostr(Pid) + ".map");
}

Expected<std::string> checkRunningProcess(pid_t Pid) {
  std::string Name = "process " + itostr(Pid), Folder = "/proc/" + itostr(Pid);
  auto Maps = MemoryBuffer::getFileAsStream(Folder + "/maps");
  if (Maps.getError() == std::errc::no_such_file_or_directory)
    return fail("there is no " + Name);
  if (!Maps)
    return fail("cannot look into " + Name + ": " + Maps.getError().message() +
                ". Run jitsight as the user that it belongs to");

  StringRef Text = (*Maps)->getBuffer();
  bool HasLibrary =
      Text.contains("/jitsight-plugin.so") || Text.contains("/libjitsight.so");
  bool HasOutput = any_of(withDescendants(Pid), describesCode);
  StringRef Remedy =
      "Start it with LD_PRELOAD=jitsight-plugin.so JITSIGHT=jitdump,image "
      "JITSIGHT_ADD=unwind, or have it switch on those outputs of the library";
  if (!HasLibrary && !HasOutput)
    return fail(Name + " does not describe its JIT code. " + Remedy);
  // A server may leave the compiling to children that are yet to come.
  if (!HasOutput)
    warn(Name +
         " has JITSight, but has described no JIT code so far. If it has "
         "compiled any, its outputs are off. " +
         Remedy);

  std::vector<std::string> Arguments;
  if (auto Line = MemoryBuffer::getFileAsStream(Folder + "/cmdline"))
    for (StringRef Argument : split((*Line)->getBuffer().rtrim('\0'), '\0'))
      Arguments.push_back(Argument.str());
  return quoteForShell(Arguments);
}

std::vector<pid_t> withDescendants(pid_t Pid) {
  std::multimap<pid_t, pid_t> Children;
  for (const std::string &Folder : listFolder("/proc")) {
    pid_t Child = 0, Parent = 0;
    if (sys::path::filename(Folder).getAsInteger(10, Child) ||
        Child == getpid())
      continue;
    auto Status = MemoryBuffer::getFileAsStream(Folder + "/status");
    StringRef Field =
        Status ? (*Status)->getBuffer().split("\nPPid:").second.ltrim() : "";
    // This also leaves out those that have ended.
    if (!Field.consumeInteger(10, Parent) && sys::fs::exists(Folder + "/exe"))
      Children.emplace(Parent, Child);
  }
  std::vector<pid_t> All = {Pid};
  for (size_t Next = 0; Next < All.size(); ++Next)
    while (auto Entry = Children.extract(All[Next]))
      All.push_back(Entry.mapped());
  return All;
}

} // namespace jitsight::tool
