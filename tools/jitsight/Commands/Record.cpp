//===- Record.cpp - jitsight record ---------------------------------------===//

#include "Commands/Command.h"
#include "Launch/Death.h"
#include "Launch/PerfTool.h"
#include "Launch/Target.h"
#include "Profile/Warnings.h"
#include "Store/Folder.h"
#include "Support/Preload.h"
#include "Views/Advice.h"

#include "Model/Names.h"

#include "llvm/Support/WithColor.h"

#include <sys/wait.h>
#include <unistd.h>

using namespace llvm;
using namespace jitsight;
using namespace jitsight::tool;

static Expected<int> run();
static Command Cmd("record",
                   "Profile a command and the code that its JIT makes",
                   "jitsight record -- lli program.ll\n"
                   "jitsight record -o slow-query -F 99 -- ./engine query.sql\n"
                   "jitsight record --lines -- python script.py\n"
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
    Event("event", cl::desc("The perf event (default: cpu-clock:u)"),
          cl::value_desc("name"), cl::sub(Cmd), cl::cat(commandOptions()));
static cl::alias EventAlias("e", cl::desc("Short for --event"),
                            cl::aliasopt(Event), cl::NotHidden);
static cl::opt<std::string> SamplerName(
    "sampler",
    cl::desc(
        "Who takes the samples: perf or timer (default: perf if it works)"),
    cl::value_desc("name"), cl::sub(Cmd), cl::cat(commandOptions()));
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
    Lines("lines",
          cl::desc("Have Numba give its lines, and Python its callers"),
          cl::sub(Cmd), cl::cat(commandOptions()));
static cl::opt<std::string> LabelFrom(
    "label-from",
    cl::desc("Label code with the text in this char * variable of the host"),
    cl::value_desc("symbol"), cl::sub(Cmd), cl::cat(commandOptions()));
static cl::opt<bool> Compact("compact",
                             cl::desc("Keep no perf.data for other tools"),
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
  bool MayUsePerf = true, MayUseTimer = true;
  Run Facts;
  std::optional<Launch> Program;
  std::string JITFolder;
  /// Set from the start of sampling until the samples are safe.
  std::optional<SignalBlock> Shield;
  Ending End;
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
  if (Bytes.empty())
    return Error::success();
  unsigned &Size = Sampling.StackBytes.emplace();
  if (Bytes.getAsInteger(10, Size) || !Size || Size > MaxStackBytes)
    return fail("--call-graph dwarf,BYTES takes a number from 1 to " +
                Twine(MaxStackBytes));
  return Error::success();
}

static Error readSampler(Job &J) {
  std::string Name = StringRef(SamplerName).trim().lower();
  if (SamplerName.getNumOccurrences() && Name != "perf" && Name != "timer")
    return fail("unknown --sampler '" + printable(SamplerName) +
                "'. The choices are: perf, timer");
  J.MayUsePerf = Name != "timer";
  J.MayUseTimer = Name != "perf" && !Pid.getNumOccurrences() &&
                  TimerSampler::canSample(Event);
  if (J.MayUsePerf || J.MayUseTimer)
    return Error::success();
  if (Pid.getNumOccurrences())
    return fail("--pid needs perf, since the timer must be loaded when a "
                "process starts. Leave --sampler out");
  return fail("the event '" + printable(Event) +
              "' needs perf, since the timer counts only CPU time. Leave "
              "--sampler or --event out");
}

static Error readRunningTarget(Job &J) {
  if (Pid <= 0)
    return fail("--pid takes the id of a process");
  if (!J.Arguments.empty())
    return fail("--pid and a command exclude each other. Leave one out");
  if (IR)
    return fail("--ir cannot change a running process. Start that with "
                "JITSIGHT_ADD=unwind,ir-lines");
  if (Lines)
    return fail("--lines cannot change a running process. Have 'jitsight "
                "record' start the program");
  if (LabelFrom.getNumOccurrences())
    return fail("--label-from cannot change a running process. Start that with "
                "JITSIGHT_LABEL_FROM=" +
                printable(LabelFrom));
  if (TimeLimit.getNumOccurrences()) {
    double Seconds = 0;
    if (StringRef(TimeLimit).trim().rtrim("sS ").getAsDouble(Seconds) ||
        !(Seconds > 0 && Seconds < 1e9))
      return fail("--duration takes a number of seconds, such as 30 or 0.5");
    J.Limit.emplace(Seconds);
  }
  J.Sampling.IsRunning = true;
  return checkRunningProcess(Pid).moveInto(J.Facts.CommandLine);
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
  J.Facts.AskedForIR = IR;
  J.Facts.AskedForLines = Lines;
  J.Facts.IsCompact = Compact;
  if (Error E = readCallGraph(J.Sampling))
    return E;
  if (Error E = readSampler(J))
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
  J.Facts.IsLaunched = true;
  J.Facts.CommandLine = quoteForShell(J.Arguments);
  return Error::success();
}

static Expected<std::unique_ptr<PerfSampler>>
startPerf(const Job &J, pid_t Target, StringRef File) {
  Expected<PerfTool> Tool = PerfTool::find();
  if (!Tool)
    return Tool.takeError();
  if (!J.Sampling.IsRunning)
    return Tool->record(Target, J.Sampling, File);
  // perf gives up if one of the processes has ended before it gets there.
  for (unsigned TriesLeft = 4;; --TriesLeft) {
    std::vector<pid_t> Family = withDescendants(Target);
    auto S = Tool->record(Family, J.Sampling, File);
    if (S || !TriesLeft || Family == withDescendants(Target))
      return S;
    consumeError(S.takeError());
  }
}

/// Says why the timer has not stood in.
static Error needsPerf(Error Why) {
  if (Pid.getNumOccurrences())
    return fail("--pid needs perf, but " + toString(std::move(Why)));
  if (!TimerSampler::canSample(Event))
    return fail("this event needs perf, but " + toString(std::move(Why)));
  return Why;
}

static Error runCommand(Job &J, Process &Child, Sampler &S) {
  J.Shield.emplace();
  auto [UserBefore, SystemBefore] = childrensTimes();
  KernelLog Log;
  J.End.Pid = Child.pid();
  ErrorOr<int> Status = Child.runInForeground();
  J.End.Faults = Log.takeFaults();
  auto [User, System] = childrensTimes();
  J.Facts.Warnings = S.stop();
  if (!Status)
    return cannotRun(J.Arguments[0], Status.getError());
  J.End.WaitStatus = *Status;
  // perf's default event leaves out the kernel.
  J.Facts.CPUTime = (User - UserBefore).count() +
                    (J.Facts.UsesTimer ? (System - SystemBefore).count() : 0);
  return Error::success();
}

static Error sampleCommand(Job &J, RecordingFolder &R) {
  Expected<std::string> Library = findPreloadLibrary();
  if (!Library)
    return Library.takeError();
  if (Error E = R.openJITFolder().moveInto(J.JITFolder))
    return E;
  J.Program.emplace(J.Arguments, *Library,
                    Launch::Options{IR, Lines, LabelFrom});

  if (J.MayUsePerf) {
    Expected<Process> Child = J.Program->hold(J.JITFolder, nullptr);
    if (!Child)
      return Child.takeError();
    auto Perf = startPerf(J, Child->pid(), R.samples());
    if (Perf)
      return runCommand(J, *Child, **Perf);
    if (!J.MayUseTimer)
      return needsPerf(Perf.takeError());
    // The remedy is for 'jitsight doctor' to give.
    note("sampling with the timer: " +
         StringRef(toString(Perf.takeError())).split(". ").first);
  }

  J.Facts.UsesTimer = true;
  if (std::string Caveat = TimerSampler::caveat(); !Caveat.empty())
    warn(Caveat);
  auto Timer = TimerSampler::create(J.Sampling);
  if (!Timer)
    return Timer.takeError();
  Expected<Process> Child = J.Program->hold(J.JITFolder, Timer->get());
  if (!Child)
    return Child.takeError();
  if (Error E = R.saveRun(J.Facts))
    return E;
  if (Error E = (*Timer)->start(R.samples()))
    return E;
  return runCommand(J, *Child, **Timer);
}

static Error sampleRunningProcess(Job &J, const RecordingFolder &R) {
  auto Perf = startPerf(J, Pid, R.samples());
  if (!Perf)
    return needsPerf(Perf.takeError());
  J.Shield.emplace();
  if (!J.Limit)
    errs() << "Recording process " << Pid << ". Press Ctrl-C to stop.\n";
  // perf ends when its target does.
  (*Perf)->Child.awaitEnd(J.Limit);
  J.Facts.Warnings = (*Perf)->stop();
  return Error::success();
}

static void printSummary(const Profile &P) {
  // Standard output is the command's.
  errs() << '\n';
  Table T = makeTable(P, Grouping::Function);
  printTable(P, T, Top, errs());
  printWarnings(P);
  printAdvice(P, T);
  printMyLines(P, errs());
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

static Error finish(Job &J, RecordingFolder &R) {
  sighandler_t Usual = explainInterrupt();
  J.Shield.reset();
  Expected<RecordingFolder::Finished> F = R.analyse(J.Facts);
  if (!F) {
    for (const std::string &Text : J.Facts.Warnings)
      warn(Text);
    return joinErrors(F.takeError(), R.restoreEarlier());
  }
  Error Unsaved = R.save(F->P, J.Facts);
  signal(SIGINT, Usual);
  printSummary(F->P);
  if (WIFSIGNALED(J.End.WaitStatus))
    note(describeDeath(J.End, F->ProcessOfThread, J.JITFolder));
  if (Unsaved)
    return fail(toString(std::move(Unsaved)) + ". " + howToFinish());
  R.inject(F->FunctionsToInject);
  return J.Program ? J.Program->checkForCode(J.JITFolder, J.End.WaitStatus,
                                             F->WhyNoCode)
                   : Error::success();
}

static Error record(Job &J) {
  Expected<RecordingFolder> R = RecordingFolder::create(Output);
  if (!R)
    return R.takeError();
  Error Result = R->saveRun(J.Facts);
  if (!Result)
    Result = J.Sampling.IsRunning ? sampleRunningProcess(J, *R)
                                  : sampleCommand(J, *R);
  if (J.Program)
    Launch::tidyUp(J.JITFolder);
  if (Result)
    return joinErrors(joinErrors(std::move(Result), R->closeJITFolder()),
                      R->abandon());
  // The files stay where the samples say that they are.
  if (Error E = R->closeJITFolder())
    warn(toString(std::move(E)));
  // Only 'jitsight report' needs this, if what follows is interrupted.
  J.Facts.HasEnded = true;
  consumeError(R->saveRun(J.Facts));
  return finish(J, *R);
}

static void printError(Error E) {
  WithColor::error(errs(), "jitsight") << toString(std::move(E)) << '\n';
}

static Expected<int> run() {
  surviveFailedWrites();
  Job J;
  if (Error E = readOptions(J))
    return E;
  if (std::error_code EC = J.Arguments.empty() ? std::error_code()
                                               : checkProgram(J.Arguments[0])) {
    printError(cannotRun(J.Arguments[0], EC));
    return EC == std::errc::no_such_file_or_directory ? 127 : 126;
  }
  if (Error E = record(J)) {
    if (J.End.WaitStatus == 0)
      return E;
    printError(std::move(E));
  }
  J.Program.reset();
  J.Shield.reset();
  errs().clear_error();
  return passOnStatus(J.End.WaitStatus);
}
