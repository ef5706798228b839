//===- Doctor.cpp - jitsight doctor ---------------------------------------===//

#include "Code/HostCheck.h"
#include "Commands/Command.h"
#include "Launch/PerfTool.h"
#include "Launch/TimerSampler.h"
#include "Store/Folder.h"
#include "Support/Preload.h"

#include "Core/Settings.h"
#include "Model/Names.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/VersionTuple.h"
#include "llvm/Support/WithColor.h"

#include <unistd.h>

using namespace llvm;
using namespace jitsight;
using namespace jitsight::tool;

static Expected<int> run();
static Command Cmd("doctor", "Check that this machine can profile JIT code",
                   "jitsight doctor\n"
                   "jitsight doctor -o /data/slow-query\n"
                   "jitsight doctor julia",
                   run);

static cl::opt<std::string>
    Output("output",
           cl::desc("The recording folder to check (default: "
                    "jitsight-recording)"),
           cl::value_desc("folder"), cl::init(DefaultRecording), cl::sub(Cmd),
           cl::cat(commandOptions()));
static cl::alias OutputAlias("o", cl::desc("Short for --output"),
                             cl::aliasopt(Output), cl::NotHidden);

static cl::opt<std::string> Host(cl::Positional,
                                 cl::desc("[program or library with a JIT]"),
                                 cl::sub(Cmd), cl::cat(commandOptions()));

using Finding = Expected<std::string>;

static std::string defaultDumpFolder() {
  return Settings::fromEnvironment(consumeError).Directory;
}

/// \p Tool is null if there is no perf that will do.
static Finding checkSampling(const PerfTool *Tool) {
  std::string WhyNot = Tool ? toString(Tool->probe({})) : "";
  if (Tool && WhyNot.empty())
    return "'jitsight record' will use perf, which may sample your processes";
  if (Error E = TimerSampler::create({}).takeError())
    return E;
  return "'jitsight record' will use the timer. -p and hardware events need "
         "perf" +
         (Tool ? ", and " + WhyNot : "");
}

/// Before 6.8, perf misjudged where the files that inject makes are loaded. Two
/// stable series have the fixes. A version that cannot be read counts as
/// recent.
static bool unwindsJitdumps(StringRef Version) {
  VersionTuple Number;
  auto IsNumeric = [](char C) { return isDigit(C) || C == '.'; };
  if (Number.tryParse(Version.take_while(IsNumeric).rtrim('.')))
    return true;
  auto IsFixedIn = [&](unsigned Minor, unsigned Patch) {
    return Number >= VersionTuple(6, Minor, Patch) &&
           Number < VersionTuple(6, Minor + 1);
  };
  return Number >= VersionTuple(6, 8) || IsFixedIn(1, 91) || IsFixedIn(6, 14);
}

/// About perf's own tools. `record` unwinds by itself, so none of it is a
/// problem.
static Finding checkUnwinder(const PerfTool &Tool) {
  if (!Tool.HasLibunwind && !Tool.HasLibdw)
    return fail("this perf cannot unwind with DWARF. Use 'jitsight record' and "
                "'jitsight report', or a perf built with libdw or libunwind");
  if (!unwindsJitdumps(Tool.Version))
    return fail("perf " + Tool.Version +
                " cannot unwind a jitdump, so 'perf report' ends stacks at JIT "
                "code. Use 'jitsight record' and 'jitsight report', "
                "JITSIGHT=image, or perf 6.8 or later");
  if (Tool.HasLibunwind)
    return "perf unwinds with libunwind";

  SmallString<128> Folder;
  if (sys::fs::real_path(defaultDumpFolder(), Folder))
    Folder = defaultDumpFolder();
  if (Folder != "/tmp" && !Folder.starts_with("/tmp/jitted-"))
    return fail("this perf unwinds with libdw, and so cannot unwind a jitdump "
                "in '" +
                printable(Folder) +
                "'. Set JITSIGHT_DIR=/tmp, or use JITSIGHT=image or 'jitsight "
                "record'");
  return "perf unwinds with libdw";
}

static std::vector<std::string> findModules(StringRef Library) {
  std::vector<std::string> Versions;
  for (StringRef Path : listFolder(sys::path::parent_path(Library))) {
    StringRef Name = sys::path::filename(Path);
    if (Name.consume_front("jitsight-llvm") && Name.consume_back(".so"))
      Versions.push_back(printable(Name));
  }
  return Versions;
}

static Finding checkModules(ArrayRef<std::string> Versions) {
  if (Versions.empty())
    return fail("no jitsight-llvm<version>.so is beside the plugin, so "
                "JITLink's code gets no images");
  return "modules for LLVM " + join(Versions, ", ") +
         ", which add images and flags; other versions need none";
}

/// What is missing of \p Path would be created in the folder that this returns.
static std::string nearestExisting(StringRef Path) {
  while (!Path.empty() && !sys::fs::exists(Path))
    Path = sys::path::parent_path(Path);
  return Path.empty() ? "." : Path.str();
}

static Finding checkWritable(StringRef Path, StringRef Remedy) {
  std::string Existing = nearestExisting(Path);
  if (!sys::fs::is_directory(Existing) || access(Existing.c_str(), W_OK | X_OK))
    return fail(Existing, "not a folder that you can write to. " + Remedy);
  return "'" + printable(Path) + "' can be written";
}

static Finding checkRecording() {
  if (Error E = RecordingFolder::checkReplaceable(Output))
    return E;
  if (isOnNoexecMount(nearestExisting(Output)) && isOnNoexecMount("/tmp"))
    return fail(Output, "it and /tmp are mounted noexec, which hides JIT code "
                        "from perf. Name another folder with -o");
  return checkWritable(Output, "Name another with -o");
}

static Finding checkDumpFolder() {
  std::string Folder = defaultDumpFolder();
  if (isOnNoexecMount(nearestExisting(Folder)))
    return fail(Folder, "it is mounted noexec, which hides JIT code from perf. "
                        "Set JITSIGHT_DIR to another folder");
  return checkWritable(Folder, "Set JITSIGHT_DIR to another");
}

static void printRow(StringRef Verdict, raw_ostream::Colors Colour,
                     StringRef Topic, const Twine &Text) {
  WithColor(outs(), Colour, /*Bold=*/true) << left_justify(Verdict, 9);
  outs() << left_justify(Topic, 11) << Text << '\n';
}

static Expected<int> showHost() {
  Expected<std::string> Library = findPreloadLibrary();
  if (!Library)
    return Library.takeError();
  auto Findings = checkHost(Host, findModules(*Library));
  if (!Findings)
    return Findings.takeError();
  int Status = 0;
  for (const HostFinding &F : *Findings) {
    if (F.Verdict == HostFinding::Ok) {
      printRow("ok", raw_ostream::GREEN, F.Topic, F.Text);
    } else if (F.Verdict == HostFinding::Note) {
      printRow("note", raw_ostream::YELLOW, F.Topic, F.Text);
    } else {
      printRow("problem", raw_ostream::RED, F.Topic, F.Text);
      Status = 1;
    }
  }
  return Status;
}

static Expected<int> run() {
  if (Host.getNumOccurrences())
    return showHost();
  bool Healthy = true;
  auto Show = [&](StringRef Topic, Finding F) {
    if (F)
      return printRow("ok", raw_ostream::GREEN, Topic, *F);
    printRow("problem", raw_ostream::RED, Topic, toString(F.takeError()));
    Healthy = false;
  };
  auto Mention = [&](StringRef Topic, Finding F) {
    if (F)
      return Show(Topic, std::move(F));
    printRow("note", raw_ostream::YELLOW, Topic, toString(F.takeError()));
  };

  if (Expected<PerfTool> Tool = PerfTool::find()) {
    Show("perf", printable(Tool->Path) + ", version " + Tool->Version);
    Show("sampling", checkSampling(&*Tool));
    Mention("stacks", checkUnwinder(*Tool));
  } else {
    Mention("perf", Tool.takeError());
    Show("sampling", checkSampling(nullptr));
  }

  if (Expected<std::string> Library = findPreloadLibrary()) {
    Show("plugin", printable(*Library));
    Mention("LLVM", checkModules(findModules(*Library)));
  } else {
    Show("plugin", Library.takeError());
  }

  Show("recording", checkRecording());
  Show("dumps", checkDumpFolder());
  return Healthy ? 0 : 1;
}
