//===- Process.cpp - A child process that waits for its cue ---------------===//

#include "Support/Process.h"
#include "Support/Messages.h"

#include "Model/Names.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/Process.h"

#include <cstring>
#include <fcntl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace llvm;

namespace jitsight::tool {

void Descriptor::close() {
  if (FD >= 0)
    ::close(std::exchange(FD, -1));
}

Expected<Channel> Channel::create() {
  int Ends[2];
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, Ends) != 0)
    return fail("cannot create a socket pair: " + sys::StrError());
  return Channel{Descriptor(Ends[0]), Descriptor(Ends[1])};
}

bool Channel::send(StringRef Text) const {
  return ::send(Ours.get(), Text.begin(), Text.size(), MSG_NOSIGNAL) > 0;
}

std::string Channel::receive() const {
  char Buffer[1 << 16];
  ssize_t Size =
      sys::RetryAfterSignal(-1, ::read, Ours.get(), &Buffer[0], sizeof(Buffer));
  return {Buffer, static_cast<size_t>(std::max<ssize_t>(Size, 0))};
}

/// The signals that we ignore, and that a child is to die of as usual.
static SmallVector<int, 2> IgnoredSignals;

void surviveFailedWrites() {
  for (int Signal : {SIGPIPE, SIGXFSZ})
    if (signal(Signal, SIG_IGN) != SIG_IGN)
      IgnoredSignals.push_back(Signal);
  // No file of ours is to take a closed stream's number.
  for (int FD = 0; FD <= STDERR_FILENO; ++FD)
    if (fcntl(FD, F_GETFD) < 0)
      open("/dev/null", O_RDWR | O_CLOEXEC);
}

std::pair<std::chrono::nanoseconds, std::chrono::nanoseconds> childrensTimes() {
  rusage Used = {};
  getrusage(RUSAGE_CHILDREN, &Used);
  auto Length = [](timeval T) {
    return std::chrono::seconds(T.tv_sec) +
           std::chrono::microseconds(T.tv_usec);
  };
  return {Length(Used.ru_utime), Length(Used.ru_stime)};
}

/// The child's side: a failed exec is answered with one byte, its errno.
[[noreturn]] static void awaitCue(const Channel &Cue,
                                  const std::vector<std::string> &Arguments) {
  std::vector<char *> Argv;
  Argv.reserve(Arguments.size() + 1);
  for (const std::string &Argument : Arguments)
    Argv.push_back(const_cast<char *>(Argument.c_str()));
  Argv.push_back(nullptr);
  if (!Cue.receive().empty()) {
    execvp(Argv[0], Argv.data());
    Cue.send(std::string(1, static_cast<char>(errno)));
  }
  _exit(127);
}

Expected<Process> Process::hold(const std::vector<std::string> &Arguments,
                                function_ref<void()> Prepare) {
  Expected<Channel> Cue = Channel::create();
  if (!Cue)
    return Cue.takeError();
  // While SIGCHLD is ignored, the kernel discards children's statuses.
  static const sighandler_t Inherited = signal(SIGCHLD, SIG_DFL);
  pid_t Pid = fork();
  if (Pid < 0)
    return fail("cannot start a process: " + sys::StrError());
  if (Pid == 0)
    std::swap(Cue->Ours, Cue->Theirs);
  Cue->Theirs.close();
  if (Pid != 0)
    return Process(Pid, std::move(*Cue));
  signal(SIGCHLD, Inherited);
  for (int Signal : IgnoredSignals)
    signal(Signal, SIG_DFL);
  Prepare();
  awaitCue(*Cue, Arguments);
}

Process::~Process() {
  if (Pid) {
    kill(Pid, SIGKILL);
    wait();
  }
}

std::error_code Process::release() {
  Cue.send("!");
  std::string Answer = Cue.receive();
  if (Answer.empty())
    return {};
  return {static_cast<unsigned char>(Answer[0]), std::generic_category()};
}

int Process::wait() {
  int Status = 0;
  sys::RetryAfterSignal(-1, waitpid, std::exchange(Pid, 0), &Status, 0);
  return Status;
}

SignalBlock::SignalBlock() {
  sigemptyset(&Blocked);
  for (int Signal :
       {SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM})
    sigaddset(&Blocked, Signal);
  pthread_sigmask(SIG_BLOCK, &Blocked, &Before);
}

SignalBlock::~SignalBlock() { pthread_sigmask(SIG_SETMASK, &Before, nullptr); }

void Process::awaitEnd(
    std::optional<std::chrono::duration<double>> Limit) const {
  using namespace std::chrono;
  SignalBlock Block;
  auto End = steady_clock::now() +
             duration_cast<nanoseconds>(Limit.value_or(hours(24 * 3650)));
  while (true) {
    siginfo_t Info = {};
    nanoseconds Left = End - steady_clock::now();
    if (waitid(P_PID, Pid, &Info, WEXITED | WNOHANG | WNOWAIT) != 0 ||
        Info.si_pid || Left.count() <= 0)
      return;
    const timespec Timeout = {Left / seconds(1), (Left % seconds(1)).count()};
    int Signal = sigtimedwait(&Block.signals(), &Info, &Timeout);
    if (Signal > 0 && Signal != SIGCHLD)
      return;
  }
}

ErrorOr<int> Process::runInForeground() {
  SignalBlock Block;
  const sigset_t &Handled = Block.signals();
  std::error_code EC = release();
  int Status = 0;
  siginfo_t Info;
  while (waitpid(Pid, &Status, WNOHANG) == 0) {
    int Signal = sigwaitinfo(&Handled, &Info);
    // The terminal's keys signal the whole process group, the child included.
    if (Signal > 0 && Signal != SIGCHLD &&
        (Info.si_code != SI_KERNEL || (Signal != SIGINT && Signal != SIGQUIT)))
      kill(Pid, Signal);
  }
  Pid = 0;

  // A signal that ended the child must not also cost us its recording.
  const timespec Now = {};
  while (sigtimedwait(&Handled, &Info, &Now) > 0) {
  }
  if (EC)
    return EC;
  return Status;
}

std::string describeEnd(int WaitStatus) {
  if (!WIFSIGNALED(WaitStatus))
    return "exited with status " + itostr(WEXITSTATUS(WaitStatus));
  int Signal = WTERMSIG(WaitStatus);
  return "died of signal " + itostr(Signal) + " (" + strsignal(Signal) + ")";
}

int passOnStatus(int WaitStatus) {
  if (!WIFSIGNALED(WaitStatus))
    return WEXITSTATUS(WaitStatus);
  int Signal = WTERMSIG(WaitStatus);
  // A core dump of this process would replace the command's.
  sys::Process::PreventCoreFiles();
  signal(Signal, SIG_DFL);
  raise(Signal);
  return 128 + Signal;
}

std::string quoteForShell(ArrayRef<std::string> Arguments) {
  auto IsPlain = [](char C) {
    return isAlnum(C) || StringRef("+,-./:=@_").contains(C);
  };
  std::string Line;
  for (const std::string &Argument : Arguments) {
    if (!Line.empty())
      Line += ' ';
    if (!Argument.empty() && llvm::all_of(Argument, IsPlain)) {
      Line += Argument;
      continue;
    }
    SmallVector<StringRef> Parts;
    StringRef(Argument).split(Parts, '\'');
    Line += "'" + join(Parts, "'\\''") + "'";
  }
  return printable(Line);
}

} // namespace jitsight::tool
