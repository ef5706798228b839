//===- PerfTool.cpp - Running Linux perf ----------------------------------===//

#include "Launch/PerfTool.h"
#include "Support/Messages.h"
#include "Support/Progress.h"

#include "Model/Names.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/bit.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Program.h"
#include "llvm/Support/Signals.h"

#include <csignal>
#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace llvm;

namespace jitsight::tool {

namespace {

constexpr StringLiteral HowToInstall =
    "Install linux-perf (Debian), linux-tools-$(uname -r) (Ubuntu) or perf "
    "(Fedora, Arch)";

Descriptor createLog() {
  return Descriptor(memfd_create("perf-log", MFD_CLOEXEC));
}

/// The start of what perf said, on one line.
std::string readLog(const Descriptor &Log) {
  char Buffer[400];
  ssize_t Size = pread(Log.get(), Buffer, sizeof(Buffer), 0);
  StringRef Text(Buffer, std::max<ssize_t>(Size, 0));
  SmallVector<StringRef> Words;
  for (StringRef Advice : {"Usage:", "Run 'perf list'", "Consider adjusting"})
    Text = Text.split(Advice).first;
  SplitString(Text, Words);
  return printable(join(Words, " "));
}

Error explainEnd(StringRef Subcommand, int WaitStatus, const Descriptor &Log) {
  std::string Said = readLog(Log);
  return fail("'perf " + Subcommand + "' " + describeEnd(WaitStatus) +
              (Said.empty() ? "" : ": " + Said));
}

std::optional<int> readKernelSetting(StringRef Name) {
  auto File = MemoryBuffer::getFileAsStream("/proc/sys/kernel/" + Name);
  int Value = 0;
  if (!File || (*File)->getBuffer().trim().getAsInteger(10, Value))
    return std::nullopt;
  return Value;
}

Error explainRefusal(StringRef Said, const SamplingOptions &Options) {
  if (Said.contains("operations is limited") ||
      Said.contains_insensitive("permission") ||
      Said.contains("not permitted")) {
    int Level = readKernelSetting("perf_event_paranoid").value_or(0);
    if (Level > 2)
      return fail("perf may not sample, since kernel.perf_event_paranoid is " +
                  Twine(Level) +
                  ". Run 'sudo sysctl kernel.perf_event_paranoid=2'");
    if (Options.Event.empty())
      return fail("perf may not sample here. In a container, allow the "
                  "perf_event_open system call, as 'docker run --cap-add "
                  "PERFMON' does. perf said: " +
                  Said);
  }
  if (!Options.Event.empty())
    return fail("perf cannot sample '" + printable(Options.Event) +
                "'. Pick an event from 'perf list', or leave --event out. perf "
                "said: " +
                Said);
  return fail("perf cannot sample here. Check that 'perf record true' works. "
              "perf said: " +
              Said);
}

/// perf's own 512 KiB per CPU hold just 7 samples with a copy of the stack.
/// Returns the most, up to 8 MiB, that the user may lock, or 0 for no more.
uint64_t largerBufferKiB() {
  rlimit Limit = {};
  getrlimit(RLIMIT_MEMLOCK, &Limit);
  uint64_t PerCPU =
      Limit.rlim_cur / 1024 / std::max(sysconf(_SC_NPROCESSORS_ONLN), 1L);
  uint64_t KiB = llvm::bit_floor(std::min<uint64_t>(PerCPU, 8192));
  return KiB > 512 ? KiB : 0;
}

/// The events to try for what the user has named, in turn.
std::vector<std::string> eventsFor(const std::string &Named) {
  if (Named.empty())
    return {"cpu-clock:u"};
  // Without asking, a sample's address is some instructions late.
  auto [Name, Modifiers] = StringRef(Named).split(':');
  if ((Name == "cycles" || Name == "cpu-cycles") &&
      !Modifiers.contains_insensitive('p'))
    return {(Name + ":" + Modifiers + "P").str(), Named};
  return {Named};
}

/// A version that cannot be read counts as recent.
bool isBefore(StringRef Version, unsigned Major, unsigned Minor) {
  std::pair<unsigned, unsigned> Number;
  return !Version.consumeInteger(10, Number.first) &&
         Version.consume_front(".") &&
         !Version.consumeInteger(10, Number.second) &&
         Number < std::pair(Major, Minor);
}

} // namespace

Expected<Process> PerfTool::start(const std::vector<std::string> &Arguments,
                                  int Input, int Output, int Log) const {
  std::vector<std::string> Line = {Path, "--buildid-dir", "/dev/null"};
  llvm::append_range(Line, Arguments);
  Expected<Process> Child = Process::hold(Line, [&] {
    // Ctrl-C is for the command, but perf must not outlive us. A session also
    // has a share of the CPU of its own, however many threads the command has.
    setsid();
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    signal(SIGCHLD, SIG_DFL);
    signal(SIGXFSZ, SIG_IGN);
    dup2(Input, STDIN_FILENO);
    dup2(Output, STDOUT_FILENO);
    dup2(Log, STDERR_FILENO);
    setenv("PERF_CONFIG", "/dev/null", 1);
    setenv("DEBUGINFOD_URLS", "", 1);
    setenv("LC_ALL", "C", 1);
  });
  if (Child)
    if (std::error_code EC = Child->release())
      return fail(Path, "cannot run it: " + EC.message() + ". " + HowToInstall);
  return Child;
}

Expected<std::string> PerfTool::run(const std::vector<std::string> &Arguments,
                                    function_ref<void()> Tick) const {
  Expected<Channel> Output = Channel::create();
  if (!Output)
    return Output.takeError();
  Descriptor Log = createLog(), Null(open("/dev/null", O_RDONLY | O_CLOEXEC));
  Expected<Process> Child =
      start(Arguments, Null.get(), Output->Theirs.get(), Log.get());
  if (!Child)
    return Child.takeError();
  Output->Theirs.close();

  std::string Text;
  while (true) {
    Tick();
    pollfd Readable = {Output->Ours.get(), POLLIN, 0};
    if (poll(&Readable, 1, /*timeout=*/250) <= 0)
      continue;
    std::string Piece = Output->receive();
    if (Piece.empty())
      break;
    Text += Piece;
  }
  if (int Status = Child->wait())
    return explainEnd(Arguments[0], Status, Log);
  return Text;
}

Expected<PerfTool> PerfTool::find() {
  ErrorOr<std::string> Found = sys::findProgramByName("perf");
  if (!Found)
    return fail("perf is not in PATH. " + HowToInstall);
  PerfTool P;
  P.Path = *Found;
  Expected<std::string> Text = P.run({"version", "--build-options"});
  if (!Text)
    return fail(P.Path, toString(Text.takeError()) + ". " + HowToInstall);
  for (StringRef Line : split(*Text, '\n')) {
    if (Line.consume_front("perf version "))
      P.Version = printable(Line.trim());
    auto [Feature, State] = Line.trim().split(": ");
    bool On = State.starts_with("[ on");
    P.HasLibunwind |= On && Feature == "libunwind";
    P.HasLibdw |= On && Feature == "libdw-dwarf-unwind";
    P.HasLibelf |= On && Feature == "libelf";
    P.HasZstd |= On && Feature == "zstd";
  }

  // --control came with 5.9.
  if (isBefore(P.Version, 5, 9))
    return fail("perf " + P.Version + " is too old. Install 5.9 or later");
  if (!P.HasLibelf)
    return fail(P.Path, "this perf was built without libelf, and cannot read "
                        "JIT code. " +
                            HowToInstall);
  return P;
}

Expected<std::unique_ptr<PerfSampler>>
PerfTool::record(ArrayRef<pid_t> Targets, const SamplingOptions &Options,
                 StringRef Output) const {
  // perf takes commands on its standard input, and answers there too.
  std::vector<std::string> Common = {"record",
                                     "--control=fd:0,0",
                                     "--pid=" +
                                         join(map_range(Targets, itostr), ","),
                                     "--output=" + Output.str(),
                                     "--freq=" + utostr(Options.Frequency),
                                     "--clockid=monotonic",
                                     "--no-buildid",
                                     "--no-buildid-cache",
                                     "--no-bpf-event"};
  // A held target is still a copy of this process. `perf report` would remember
  // its libLLVM beyond the exec, and could take that one's address as the base.
  if (!Options.IsRunning && !isBefore(Version, 5, 16))
    Common.emplace_back("--synth=no");
  // After half a second perf would leave out the rest of a server's mappings.
  if (Options.IsRunning)
    Common.emplace_back("--proc-map-timeout=60000");
  if (Options.Stacks == CallGraph::Dwarf)
    Common.push_back("--call-graph=dwarf," +
                     utostr(Options.StackBytes.value_or(MaxStackBytes)));
  else if (Options.Stacks == CallGraph::FramePointers)
    Common.emplace_back("--call-graph=fp");
  // Recent kernels refuse an ordinary user who asks for the kernel's frames,
  // even with an event that never fires there.
  if (Options.Stacks != CallGraph::None)
    Common.emplace_back("--user-callchains");

  // The copies of a stack are much alike, and most of each is unused room.
  if (Options.Stacks == CallGraph::Dwarf && HasZstd)
    Common.emplace_back("--compression-level=1");

  std::vector<uint64_t> Buffers = {0};
  if (uint64_t KiB = largerBufferKiB())
    Buffers = {KiB, 0};

  std::string Said;
  for (const std::string &Event : eventsFor(Options.Event)) {
    for (uint64_t KiB : Buffers) {
      std::vector<std::string> Arguments = Common;
      Arguments.push_back("--event=" + Event);
      if (KiB)
        Arguments.push_back("--mmap-pages=" + utostr(KiB) + "K");

      Expected<Channel> Control = Channel::create();
      if (!Control)
        return Control.takeError();
      Descriptor Log = createLog();
      Expected<Process> Child =
          start(Arguments, Control->Theirs.get(), Log.get(), Log.get());
      if (!Child)
        return Child.takeError();
      Control->Theirs.close();
      if (Control->send("enable\n") &&
          StringRef(Control->receive()).starts_with("ack"))
        return std::make_unique<PerfSampler>(
            std::move(*Child), std::move(*Control), std::move(Log));
      int Status = Child->wait();
      // The next perf would keep it under another name.
      if (sys::fs::is_regular_file(Output))
        unlink(Output.str().c_str());
      if (WIFSIGNALED(Status))
        return explainEnd("record", Status, Log);
      Said = readLog(Log);
    }
  }
  return explainRefusal(Said, Options);
}

Error PerfTool::probe(const SamplingOptions &Options) const {
  Expected<Process> NeverRun = Process::hold({"true"});
  if (!NeverRun)
    return NeverRun.takeError();
  return record(NeverRun->pid(), Options, "/dev/null").takeError();
}

std::vector<std::string> PerfSampler::stop() {
  kill(Child.pid(), SIGTERM);
  int Status = Child.wait();
  // Having finished its file, perf raises the signal again.
  if (Status == 0 || (WIFSIGNALED(Status) && WTERMSIG(Status) == SIGTERM))
    return {};
  return {toString(explainEnd("record", Status, Log)) +
          ". The samples end there"};
}

Error PerfTool::inject(StringRef Data, StringRef Scratch) const {
  Progress Shown("preparing perf.data for perf's own tools");
  auto SizeOf = [](StringRef File) {
    uint64_t Size = 0;
    return sys::fs::file_size(File, Size) ? 0 : static_cast<double>(Size);
  };
  sys::RemoveFileOnSignal(Scratch);
  Expected<std::string> Text = run(
      {"inject", "--jit", "--input=" + Data.str(), "--output=" + Scratch.str()},
      [&] { Shown.update(SizeOf(Scratch) / (SizeOf(Data) + 1)); });
  sys::DontRemoveFileOnSignal(Scratch);
  if (!Text) {
    unlink(Scratch.str().c_str());
    return Text.takeError();
  }
  if (std::error_code EC = sys::fs::rename(Scratch, Data))
    return fail(Data, "cannot replace it: " + EC.message());
  return Error::success();
}

} // namespace jitsight::tool
