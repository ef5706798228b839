//===- TimerRecords.cpp - The timer's messages, as records ----------------===//

#include "Launch/TimerRecords.h"
#include "Support/Files.h"

#include "Support/ProcFS.h"
#include "Support/System.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MemoryBuffer.h"
#include "llvm/Support/Path.h"

#include <csignal>

using namespace llvm;

namespace jitsight::tool {

using sampler::Message;

TimerRecords::TimerRecords(perf::StreamWriter &Out, const perf::Event &Of,
                           uint64_t Interval)
    : Out(Out), Of(Of), Interval(Interval),
      ClockOffset(monotonicClockOffset()) {}

uint64_t TimerRecords::now() const { return monotonicTime() - ClockOffset; }

static StringRef threadName(const Message &M) {
  return StringRef(M.ThreadName, sizeof(M.ThreadName)).split('\0').first;
}

static ArrayRef<uint64_t> wordsOf(const Message &M) {
  return ArrayRef(M.Words).take_front(M.NumWords);
}

static perf::Words asWords(const uint64_t *First, size_t Count) {
  return {reinterpret_cast<const perf::Words::value_type *>(First), Count};
}

/// Takes "start-end rwxp offset device inode path".
static std::optional<perf::Mapping> parseMapping(StringRef Line) {
  auto Next = [&] {
    StringRef Field = Line.split(' ').first;
    Line = Line.substr(Field.size()).ltrim(' ');
    return Field;
  };
  perf::Mapping M;
  uint64_t End = 0;
  auto [From, To] = Next().split('-');
  M.IsExecutable = Next().contains('x');
  if (From.getAsInteger(16, M.Start) || To.getAsInteger(16, End) ||
      Next().getAsInteger(16, M.Offset) || Next().empty() ||
      Next().getAsInteger(10, M.Inode))
    return std::nullopt;
  M.Size = End - M.Start;
  M.Path = Line.empty() ? "//anon" : Line;
  return M;
}

void TimerRecords::readMappings(uint32_t Pid, Process &P, uint64_t Latest) {
  uint64_t Began = threadTime(), Now = now();
  P.Sampled = 0;
  P.IsInNewCode = false;
  // The main thread may have ended before the others.
  std::unique_ptr<MemoryBuffer> Text;
  for (auto It = P.Threads.begin(); It != P.Threads.end() && !Text; ++It) {
    auto File = MemoryBuffer::getFileAsStream("/proc/" + Twine(Pid) + "/task/" +
                                              Twine(It->first) + "/maps");
    if (File.getError() == std::errc::permission_denied) {
      HasHiddenProcess = true;
      return;
    }
    if (File && (*File)->getBufferSize())
      Text = std::move(*File);
  }

  std::vector<perf::Mapping> Found;
  bool IsSameProgram = false;
  for (StringRef Line : split(Text ? Text->getBuffer() : "", '\n'))
    if (std::optional<perf::Mapping> M = parseMapping(Line)) {
      IsSameProgram |= M->Start == P.MailboxAddress;
      if (M->IsExecutable && M->Path != "[vsyscall]")
        Found.push_back(*M);
    }
  if (!IsSameProgram)
    return;

  // perf takes the first file for the program. `perf inject` drops the
  // anonymous memory that comes after a jitdump, lest it hide that one's code.
  std::stable_partition(Found.begin(), Found.end(),
                        [](const perf::Mapping &M) { return M.Inode != 0; });
  std::map<uint64_t, Code> Executable;
  for (perf::Mapping &M : Found) {
    Executable[M.Start] = {M.Start + M.Size, M.Offset, M.Inode};
    auto Old = P.Executable.find(M.Start);
    if (Old != P.Executable.end() && Old->second.End >= M.Start + M.Size &&
        Old->second.Offset == M.Offset && Old->second.Inode == M.Inode)
      continue;
    M.Pid = Pid;
    Out.add({std::min(P.ReadAt, Latest - 1), M});
  }
  P.Executable = std::move(Executable);
  P.ReadAt = Now;
  P.ReadingCost = threadTime() - Began;
}

void TimerRecords::release(uint32_t Pid, uint32_t Tid, Thread &T) {
  if (T.HeldWords.empty())
    return;
  perf::Words All = asWords(T.HeldWords.data(), T.HeldWords.size());
  perf::Sample S;
  S.Of = &Of;
  S.Pid = Pid;
  S.Tid = Tid;
  S.IP = All[sampler::PCIndex];
  S.Period = T.HeldPeriod;
  S.Registers = All.take_front(sampler::NumRegisters);
  S.Chain = All.drop_front(sampler::NumRegisters);
  S.Stack = {reinterpret_cast<const char *>(S.Chain.data()),
             8 * S.Chain.size()};
  Out.add({T.HeldTime, S});
  T.HeldWords.clear();
}

void TimerRecords::releaseAll(uint32_t Pid, Process &P) {
  for (auto &[Tid, T] : P.Threads)
    release(Pid, Tid, T);
}

void TimerRecords::addExec(const Message &M, uint64_t Time) {
  Process &P = Processes[M.Pid];
  releaseAll(M.Pid, P);
  // The thread's clock runs on from its last program.
  uint64_t Accounted = P.Threads[M.Tid].CPUTime;
  P = {};
  P.MailboxAddress = M.MailboxAddress;
  P.ReadAt = Time;
  P.Threads[M.Pid].Name = threadName(M);
  P.Threads[M.Tid].CPUTime = Accounted;
  Out.add({Time, perf::Naming{M.Pid, M.Pid, threadName(M), /*IsExec=*/true}});
}

void TimerRecords::addFork(const Message &M, uint64_t Time) {
  Process Child;
  if (auto Parent = Processes.find(M.ParentPid); Parent != Processes.end()) {
    // The child starts with the JIT code that its parent is known to have.
    if (Parent->second.ReadAt < Time)
      readMappings(M.ParentPid, Parent->second, Time);
    Child.Executable = Parent->second.Executable;
    Out.add({Time, perf::Fork{M.Pid, M.Tid, M.ParentPid, M.ParentTid}});
  }
  Child.MailboxAddress = M.MailboxAddress;
  Child.ReadAt = Time;
  Child.Threads[M.Tid];
  Processes[M.Pid] = std::move(Child);
}

TimerRecords::Thread &TimerRecords::senderOf(const Message &M, uint64_t Time) {
  auto [It, IsNew] = Processes[M.Pid].Threads.try_emplace(M.Tid);
  if (IsNew) {
    Out.add({Time, perf::Fork{M.Pid, M.Tid, M.Pid, M.Pid}});
    It->second.CPUTime = M.Kind == Message::ThreadStart ? M.CPUTime : 0;
  }
  // An earlier sample has left its parts here if its last one found no slot.
  if (!M.WordsBefore)
    It->second.Stack.clear();
  return It->second;
}

void TimerRecords::addSample(const Message &M, uint64_t Time) {
  Process &P = Processes[M.Pid];
  Thread &T = senderOf(M, Time);
  if (T.Name != threadName(M)) {
    T.Name = threadName(M);
    Out.add({Time, perf::Naming{M.Pid, M.Tid, T.Name}});
  }

  release(M.Pid, M.Tid, T);
  T.HeldTime = Time + 1; // After the mappings that are dated back to an exec.
  // A clock that has gone back is another thread's, under an old id.
  T.HeldPeriod = M.CPUTime - (T.CPUTime <= M.CPUTime ? T.CPUTime : 0);
  T.CPUTime = M.CPUTime;
  T.HeldWords.assign(std::begin(M.Registers), std::end(M.Registers));
  append_range(T.HeldWords, std::exchange(T.Stack, {}));
  append_range(T.HeldWords, wordsOf(M));
  if (M.Kind == Message::Exec)
    release(M.Pid, M.Tid, T);

  P.Sampled += T.HeldPeriod;
  P.IsBusy = true;
  uint64_t PC = M.Registers[sampler::PCIndex];
  auto Above = P.Executable.upper_bound(PC);
  P.IsInNewCode |=
      Above == P.Executable.begin() || std::prev(Above)->second.End <= PC;
}

void TimerRecords::addEnd(const Message &M, uint64_t Time) {
  Thread &T = senderOf(M, Time);
  uint64_t Rest = M.CPUTime - std::min(T.CPUTime, M.CPUTime);
  T.CPUTime += Rest;
  (T.HeldWords.empty() ? Leftover : T.HeldPeriod) += Rest;
  if (!T.HeldWords.empty() && T.CPUTime < Interval)
    T.HeldPeriod += std::exchange(Leftover, 0);
  release(M.Pid, M.Tid, T);
  Processes[M.Pid].HasEnded |= M.Kind == Message::ProcessEnd;
  // The main thread's exit would stand for that of the whole process.
  if (M.Kind == Message::ProcessEnd || M.Tid == M.Pid)
    return;
  Processes[M.Pid].Threads.erase(M.Tid);
  Out.add({Time, perf::Exit{M.Pid, M.Tid}});
}

void TimerRecords::add(const Message &M) {
  uint64_t Time = M.Time - ClockOffset;
  if (M.Kind == Message::Fork)
    return addFork(M, Time);
  if (M.Kind == Message::Exec)
    addExec(M, Time);
  // Its first message has found no slot.
  Process &P = Processes[M.Pid];
  if (!P.MailboxAddress) {
    P.MailboxAddress = M.MailboxAddress;
    P.ReadAt = Time;
  }
  if (M.Kind == Message::Exec || M.Kind == Message::Sample)
    addSample(M, Time);
  else if (M.Kind == Message::StackPart)
    append_range(senderOf(M, Time).Stack, wordsOf(M));
  else if (M.Kind == Message::ThreadStart || M.Kind == Message::Closing)
    senderOf(M, Time);
  else
    addEnd(M, Time);
  if (M.IsAwaited && P.Sampled)
    readMappings(M.Pid, P);
}

std::vector<uint64_t> TimerRecords::findStrangers() {
  std::vector<uint64_t> Found;
  for (auto &[Pid, P] : Processes) {
    if (!std::exchange(P.IsBusy, false))
      continue;
    std::set<uint32_t> Before = std::exchange(P.Unknown, {});
    for (StringRef Path : listFolder("/proc/" + Twine(Pid) + "/task")) {
      uint32_t Tid = 0;
      if (sys::path::filename(Path).getAsInteger(10, Tid) ||
          P.Threads.count(Tid))
        continue;
      P.Unknown.insert(Tid);
      // At first sight, it may be about to speak for itself.
      if (Before.count(Tid))
        Found.push_back(uint64_t(Pid) << 32 | Tid);
    }
  }
  return Found;
}

void TimerRecords::endBatch(bool IsLast) {
  // A reading is due after this many times its cost in samples. One that is not
  // prompted by new code finds libraries that only call, and those that have
  // taken another's place.
  constexpr uint64_t ForNewCode = 50, InAnyCase = 500;
  constexpr uint64_t RoundLength = 1000000000;
  // The reader sorts within rounds, so none may end before its mappings.
  bool EndsRound = IsLast || now() - RoundStart > RoundLength;
  for (auto It = Processes.begin(); It != Processes.end();) {
    auto &[Pid, P] = *It;
    // A sample may be one round late.
    for (auto &[Tid, T] : P.Threads)
      if (IsLast || (EndsRound && T.HeldTime < RoundStart))
        release(Pid, Tid, T);
    bool IsIdle = !P.Sampled;
    if (!IsIdle &&
        (EndsRound ||
         P.Sampled / (P.IsInNewCode ? ForNewCode : InAnyCase) > P.ReadingCost))
      readMappings(Pid, P);
    // A process counts as ended one round after it was first missed, by when
    // its last messages have been read.
    bool IsGone = EndsRound && kill(Pid, 0) != 0 && errno == ESRCH;
    if (IsLast ? !IsGone && !P.HasEnded
               : !IsGone || !IsIdle || !std::exchange(P.IsMissed, true)) {
      ++It;
      continue;
    }
    releaseAll(Pid, P);
    for (const auto &[Tid, T] : P.Threads)
      Out.add({now(), perf::Exit{Pid, Tid}});
    It = Processes.erase(It);
  }
  if (EndsRound) {
    Out.endRound();
    RoundStart = now();
  }
}

} // namespace jitsight::tool
