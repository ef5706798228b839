//===- Record.cpp - jitsight record ---------------------------------------===//

#include "Analysis/Analysis.h"
#include "Commands/Command.h"
#include "Launch/Target.h"
#include "Profile/Warnings.h"
#include "Store/Folder.h"
#include "Support/Preload.h"
#include "Views/Advice.h"

#include "Model/Names.h"

#include "llvm/Support/WithColor.h"

#include <thread>
#include <unistd.h>

using namespace llvm;
using namespace jitsight;
using namespace jitsight::tool;

static Expected<int> run();
static Command Cmd("record",
                   "Profile a command and the code that its JIT makes",
                   "jitsight record -- lli program.ll\n"
                   "jitsight record -o slow-query -F 99 -- ./engine query.sql\n"
                   "jitsight record --ir -- lli query.ll\n"
                   "jitsight record -p 1234 --duration 30 --compact",
                   run, Command::RunsProgram);

static cl::opt<std::string>
    Output("output",
           cl::desc("Keep the recording here (default: jitsight-recording)"),
           cl::value_desc("folder"), cl::init(DefaultRecording), cl::sub(Cmd),
           cl::cat(commandOptions()));
static cl::alias OutputAlias("o", cl::desc("Short for --output"),
                             cl::aliasopt(Output), cl::NotHidden);
static cl::opt<unsigned>
    Frequency("frequency", cl::desc("Samples per second (default: 999)"),
              cl::value_desc("n"), cl::init(SamplingOptions().Frequency),
              cl::sub(Cmd), cl::cat(commandOptions()));
static cl::alias FrequencyAlias("F", cl::desc("Short for --frequency"),
                                cl::aliasopt(Frequency), cl::NotHidden,
                                cl::Prefix);
static cl::opt<std::string>
    Event("event",
          cl::desc("The perf event (default: cycles:u, or else cpu-clock:u)"),
          cl::value_desc("name"), cl::sub(Cmd), cl::cat(commandOptions()));
static cl::alias EventAlias("e", cl::desc("Short for --event"),
                            cl::aliasopt(Event), cl::NotHidden);
static cl::opt<std::string> Stacks(
    "call-graph",
    cl::desc("How to find callers: dwarf (default), dwarf,BYTES, fp or none"),
    cl::value_desc("method"), cl::init("dwarf"), cl::sub(Cmd),
    cl::cat(commandOptions()));
static CountOption Top("top",
                       cl::desc("Rows to print, or 0 for all (default: 15)"),
                       cl::value_desc("n"), cl::init(15), cl::sub(Cmd),
                       cl::cat(commandOptions()));
static cl::opt<bool>
    IR("ir", cl::desc("Take the IR as the source of code without debug info"),
       cl::sub(Cmd), cl::cat(commandOptions()));
static cl::opt<bool>
    Compact("compact",
            cl::desc("Unwind while recording, and keep no perf.data"),
            cl::sub(Cmd), cl::cat(commandOptions()));
static cl::opt<int>
    Pid("pid", cl::desc("Record this running process, and leave it running"),
        cl::value_desc("pid"), cl::sub(Cmd), cl::cat(commandOptions()));
static cl::alias PidAlias("p", cl::desc("Short for --pid"), cl::aliasopt(Pid),
                          cl::NotHidden);
static cl::opt<std::string> TimeLimit(
    "duration", cl::desc("With --pid, stop after this time and not at Ctrl-C"),
    cl::value_desc("seconds"), cl::sub(Cmd), cl::cat(commandOptions()));
static cl::list<std::string> Operands(cl::Positional, cl::desc("-- COMMAND..."),
                                      cl::sub(Cmd), cl::cat(commandOptions()));

namespace {

struct Job {
  std::vector<std::string> Arguments; ///< Empty for a running process.
  std::optional<std::chrono::duration<double>> Limit;
  SamplingOptions Sampling;
  std::string CommandLine;
  PerfTool Tool;
  std::optional<LiveAnalysis> Live;
  /// Set from the start of sampling until the samples are safe.
  std::optional<SignalBlock> Shield;
  int WaitStatus = 0;
};

} // namespace

static Error readCallGraph(SamplingOptions &Sampling) {
  auto [First, Bytes] = StringRef(Stacks).split(',');
  std::string Method = First.trim().lower();
  Bytes = Bytes.trim();
  if (Method == "fp" && Bytes.empty())
    Sampling.Stacks = CallGraph::FramePointers;
  else if (Method == "none" && Bytes.empty())
    Sampling.Stacks = CallGraph::None;
  else if (Method != "dwarf")
    return fail("unknown --call-graph '" + printable(Stacks) +
                "'. The choices are: dwarf, dwarf,BYTES, fp, none");
  if (!Bytes.empty() &&
      (Bytes.getAsInteger(10, Sampling.StackBytes) || !Sampling.StackBytes ||
       Sampling.StackBytes > MaxStackBytes))
    return fail("--call-graph dwarf,BYTES takes a number from 1 to " +
                Twine(MaxStackBytes));
  return Error::success();
}

static Error readRunningTarget(Job &J) {
  if (Pid <= 0)
    return fail("--pid takes the id of a process");
  if (!J.Arguments.empty())
    return fail("--pid and a command exclude each other. Leave one out");
  if (IR)
    return fail("--ir cannot change a running process. Start that with "
                "JITSIGHT_ADD=unwind,ir-lines");
  if (TimeLimit.getNumOccurrences()) {
    double Seconds = 0;
    if (StringRef(TimeLimit).trim().rtrim("sS ").getAsDouble(Seconds) ||
        !(Seconds > 0 && Seconds < 1e9))
      return fail("--duration takes a number of seconds, such as 30 or 0.5");
    J.Limit.emplace(Seconds);
  }
  J.Sampling.IsRunning = true;
  return checkRunningProcess(Pid).moveInto(J.CommandLine);
}

static Error readOptions(Job &J) {
  if (!Operands.empty())
    return fail("unexpected '" + printable(Operands[0]) +
                "' before '--'. Name the recording with -o, and put the whole "
                "command after '--'");
  if (Frequency == 0)
    return fail("--frequency must be at least 1");
  if (StringRef(Event).split('/').first.contains(','))
    return fail("--event takes one event, since shares of several do not add "
                "up. Record once for each");
  J.Sampling.Event = Event;
  J.Sampling.Frequency = Frequency;
  // The size of the copies matters little if they are not kept.
  if (Compact)
    J.Sampling.StackBytes = MaxStackBytes;
  if (Error E = readCallGraph(J.Sampling))
    return E;

  J.Arguments.assign(Cmd.program().begin(), Cmd.program().end());
  if (Pid.getNumOccurrences())
    return readRunningTarget(J);
  if (TimeLimit.getNumOccurrences())
    return fail("--duration goes with --pid. To limit a command, put 'timeout "
                "SECONDS' before it");
  if (J.Arguments.empty())
    return fail("no command to record. Put it after '--', as in 'jitsight "
                "record -- lli program.ll', or name a process with -p");
  J.CommandLine = quoteForShell(J.Arguments);
  return Error::success();
}

static Expected<Sampler> attach(const Job &J, pid_t Target, StringRef File) {
  if (!J.Sampling.IsRunning)
    return J.Tool.record(Target, J.Sampling, File);
  // perf gives up if one of the processes has ended before it gets there.
  for (unsigned TriesLeft = 4;; --TriesLeft) {
    std::vector<pid_t> Family = withDescendants(Target);
    Expected<Sampler> S = J.Tool.record(Family, J.Sampling, File);
    if (S || !TriesLeft || Family == withDescendants(Target))
      return S;
    consumeError(S.takeError());
  }
}

/// Samples \p Target until \p Wait returns.
static Error sample(Job &J, const RecordingFolder &R, pid_t Target,
                    function_ref<Error(const Sampler &)> Wait) {
  Expected<Sampler> S = attach(J, Target, Compact ? "-" : R.perfData());
  if (!S)
    return S.takeError();
  J.Shield.emplace();
  if (Compact)
    J.Live.emplace();
  std::thread Reader([&] {
    S->drain([&](StringRef Bytes) {
      if (J.Live)
        J.Live->add(Bytes);
    });
  });
  Error Result = Wait(*S);
  if (Error E = S->stop())
    warn(toString(std::move(E)) +
         ". The samples end there. If the disk is full, record with --compact");
  Reader.join();
  return Result;
}

static Error sampleCommand(Job &J, RecordingFolder &R) {
  Expected<std::string> Library = findPreloadLibrary();
  if (!Library)
    return Library.takeError();
  bool IsForLibdw = !Compact && J.Sampling.Stacks == CallGraph::Dwarf &&
                    J.Tool.HasLibdw && !J.Tool.HasLibunwind;
  Expected<std::string> JITFolder = R.openJITFolder(IsForLibdw);
  if (!JITFolder)
    return JITFolder.takeError();

  Launch Program(J.Arguments, *Library, IR);
  Expected<Process> Child = Program.hold(*JITFolder);
  if (!Child)
    return Child.takeError();
  return sample(J, R, Child->pid(), [&](const Sampler &) -> Error {
    ErrorOr<int> Status = Child->runInForeground();
    if (!Status)
      return cannotRun(J.Arguments[0], Status.getError());
    J.WaitStatus = *Status;
    return Program.checkForCode(*JITFolder, J.WaitStatus);
  });
}

static Error sampleRunningProcess(Job &J, const RecordingFolder &R) {
  return sample(J, R, Pid, [&](const Sampler &S) {
    if (!J.Limit)
      errs() << "Recording process " << Pid << ". Press Ctrl-C to stop.\n";
    // perf ends when its target does.
    S.Child.awaitEnd(J.Limit);
    return Error::success();
  });
}

static void printSummary(const Profile &P) {
  // Standard output is the command's.
  errs() << '\n';
  Table T = makeTable(P, Grouping::Function);
  printTable(P, T, Top, errs());
  printWarnings(P);
  printAdvice(P, T);
  std::vector<std::string> Next = {"jitsight", "report"};
  if (Output != DefaultRecording)
    Next.push_back(Output);
  errs() << "\nFor a flame graph: " << quoteForShell(Next)
         << " --html report.html\n";
  if (P.SampleCount == 0)
    warn("there are no samples. Give the program more work, or raise "
         "--frequency");
}

static std::string howToFinish() {
  std::vector<std::string> Words = {"jitsight", "report"};
  if (Output != DefaultRecording)
    Words.push_back(Output);
  return "The samples are kept, and '" + quoteForShell(Words) +
         "' finishes the job";
}

/// Returns the handler that it has replaced.
static sighandler_t explainInterrupt() {
  static const std::string Text =
      "\njitsight: interrupted. " + howToFinish() + "\n";
  auto Handler = [](int Signal) {
    [[maybe_unused]] ssize_t Size =
        write(STDERR_FILENO, Text.data(), Text.size());
    signal(Signal, SIG_DFL);
    raise(Signal);
  };
  sighandler_t Before = signal(SIGINT, Handler);
  if (Before == SIG_IGN)
    signal(SIGINT, SIG_IGN);
  return Before;
}

static Error analyse(Job &J, const RecordingFolder &R) {
  sighandler_t Usual = explainInterrupt();
  // With --compact, nothing is safe until the profile is saved.
  if (!J.Live)
    J.Shield.reset();
  Expected<Analysed> A = J.Live ? J.Live->finish() : analyseFile(R.perfData());
  if (!A)
    return A.takeError();
  A->P.CommandLine = J.CommandLine;
  A->P.AskedForIR = IR;
  Error Unsaved = R.save(A->P);
  signal(SIGINT, Usual);
  J.Shield.reset();
  printSummary(A->P);
  if (Unsaved)
    return fail(toString(std::move(Unsaved)) + ". " +
                (J.Live ? "Make room, and record again" : howToFinish()));
  if (A->FunctionsToInject && !J.Live)
    R.inject(J.Tool, A->FunctionsToInject);
  return Error::success();
}

static Error record(Job &J) {
  if (Error E = PerfTool::find().moveInto(J.Tool))
    return E;
  Expected<RecordingFolder> R = RecordingFolder::create(Output);
  if (!R)
    return R.takeError();
  Error Result = R->saveCommandLine(J.CommandLine);
  if (!Result)
    Result = J.Sampling.IsRunning ? sampleRunningProcess(J, *R)
                                  : sampleCommand(J, *R);
  if (Error E = joinErrors(std::move(Result), R->closeJITFolder()))
    return joinErrors(std::move(E), R->restoreEarlier());
  // From here on, 'jitsight report' can finish this recording.
  if (Error E = R->discardEarlier())
    warn(toString(std::move(E)));
  return analyse(J, *R);
}

static void printError(Error E) {
  WithColor::error(errs(), "jitsight") << toString(std::move(E)) << '\n';
}

static Expected<int> run() {
  Job J;
  if (Error E = readOptions(J))
    return E;
  if (std::error_code EC = J.Arguments.empty() ? std::error_code()
                                               : checkProgram(J.Arguments[0])) {
    printError(cannotRun(J.Arguments[0], EC));
    return EC == std::errc::no_such_file_or_directory ? 127 : 126;
  }
  if (Error E = record(J)) {
    if (J.WaitStatus == 0)
      return E;
    printError(std::move(E));
  }
  J.Shield.reset();
  return passOnStatus(J.WaitStatus);
}
