//===- TimerSampler.cpp - Samples without perf ----------------------------===//

#include "Launch/TimerSampler.h"
#include "Perf/Decoder.h"
#include "Support/Messages.h"
#include "Support/Preload.h"

#include "Support/ProcFS.h"
#include "Support/System.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/VersionTuple.h"

#include <linux/futex.h>
#include <linux/perf_event.h>
#include <random>
#include <sys/shm.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

using namespace llvm;

namespace jitsight::tool {

using sampler::Mailbox;

static_assert(sizeof(sampler::Message::Words) == TimerStackPart);

static uint64_t namespaceId(const char *Path) {
  struct stat Status = {};
  return stat(Path, &Status) == 0 ? Status.st_ino : 0;
}

static void wakeSleeper(std::atomic<uint32_t> &Futex) {
  syscall(SYS_futex, &Futex, FUTEX_WAKE, INT_MAX);
}

static uint64_t frequencyOf(const SamplingOptions &Options) {
  // It cannot be more often than the scheduler's tick, which is this clock's.
  timespec Tick = {};
  if (clock_getres(CLOCK_MONOTONIC_COARSE, &Tick) != 0 || !Tick.tv_nsec)
    return Options.Frequency;
  return std::min<uint64_t>(Options.Frequency, 1000000000 / Tick.tv_nsec);
}

static perf::Session describeTimer(const SamplingOptions &Options) {
  perf_event_attr A = {};
  A.type = PERF_TYPE_SOFTWARE;
  A.config = PERF_COUNT_SW_CPU_CLOCK;
  A.freq = A.use_clockid = A.exclude_kernel = 1;
  A.clockid = CLOCK_MONOTONIC;
  A.sample_freq = frequencyOf(Options);
  A.sample_max_stack = sampler::Message::MaxChain;

  perf::Session S;
  perf::Event &E = S.Events.emplace_back();
  E.Name = "cpu-clock";
  E.Attributes.assign(reinterpret_cast<const char *>(&A), sizeof(A));
  if (Options.Stacks == CallGraph::FramePointers)
    E.SampleType = PERF_SAMPLE_CALLCHAIN;
  if (Options.Stacks == CallGraph::Dwarf) {
    E.StackBytes = alignTo(Options.StackBytes.value_or(MaxTimerStackBytes), 8);
    E.RegisterMask = sampler::RegisterMask;
  }
  utsname Machine = {};
  uname(&Machine);
  S.KernelRelease = Machine.release;
  S.Architecture = Machine.machine;
  S.CommandLine = {"jitsight", "record", "--sampler", "timer"};
  S.StartDate = std::chrono::nanoseconds(
                    std::chrono::system_clock::now().time_since_epoch())
                    .count();
  S.StartTime = monotonicTime() - monotonicClockOffset();
  return S;
}

bool TimerSampler::canSample(StringRef Event) {
  if (StringRef Modifiers = Event.rsplit(':').second;
      Modifiers.contains('k') && !Modifiers.contains('u'))
    return false;
  std::string Name = perf::plainEventName(Event);
  return Name.empty() || Name == "cpu-clock" || Name == "task-clock";
}

std::string TimerSampler::caveat() {
  utsname Machine = {};
  uname(&Machine);
  // These brought CONFIG_POSIX_CPU_TIMERS_TASK_WORK.
  VersionTuple Running,
      Safe(5, StringRef(Machine.machine) == "x86_64" ? 10 : 16);
  StringRef Release = Machine.release;
  if (Running.tryParse(
          Release.take_front(Release.find_first_not_of(".0123456789"))) ||
      Running >= Safe)
    return "";
  return "before Linux " + Safe.getAsString() +
         ", the timer can make a system call fail with EINTR. If the command "
         "does not try again, use perf";
}

Expected<std::unique_ptr<TimerSampler>>
TimerSampler::create(const SamplingOptions &Options) {
  std::unique_ptr<TimerSampler> S(new TimerSampler);
  if (Error E = findPreloadLibrary("sampler").moveInto(S->Library))
    return E;
  S->Session = describeTimer(Options);
  S->Interval = 1000000000 / frequencyOf(Options);

  // Only the pages that are used take memory.
  S->NumSlots = std::clamp<long>(32 * sysconf(_SC_NPROCESSORS_ONLN), 128,
                                 Mailbox::MaxSlots);
  S->Segment = shmget(IPC_PRIVATE, Mailbox::sizeWith(S->NumSlots), 0600);
  void *Start = S->Segment < 0 ? nullptr : shmat(S->Segment, nullptr, 0);
  std::string Cause = sys::StrError();
  // Linux lets others attach to it until the last has let go.
  shmctl(S->Segment, IPC_RMID, nullptr);
  if (reinterpret_cast<intptr_t>(Start) <= 0)
    return fail("the timer cannot have System V shared memory: " + Cause +
                ". Allow shmget and shmat, or raise kernel.shmmax");

  Mailbox &Box = *(S->Box = new (Start) Mailbox());
  Box.Key = std::random_device()();
  Box.Period = std::max(1000000000 / Options.Frequency, 100000u);
  // A period of just over a tick would miss one now and then.
  if (Options.Frequency == SamplingOptions().Frequency)
    Box.Period /= 2;
  Box.PidNamespace = namespaceId("/proc/self/ns/pid");
  Box.TimeNamespace = namespaceId("/proc/self/ns/time");
  Box.Stacks = Options.Stacks == CallGraph::Dwarf  ? Mailbox::Copy
               : Options.Stacks == CallGraph::None ? Mailbox::NoStack
                                                   : Mailbox::FramePointers;
  Box.StackBytes = S->Session.Events.front().StackBytes;
  Box.NumSlots = S->NumSlots;
  return S;
}

TimerSampler::~TimerSampler() {
  if (Collector.joinable())
    TimerSampler::stop();
  if (Box)
    shmdt(Box);
}

std::string TimerSampler::address() const {
  return itostr(Segment) + ":" + utostr(Box->Key);
}

Error TimerSampler::start(std::string File) {
  Out.emplace(std::move(File), Session);
  if (Error E = Out->file().error())
    return E;
  Records.emplace(*Out, Session.Events.front(), Interval);
  // Signals are for the main thread to pass on.
  SignalBlock Inherited;
  Collector = std::thread(&TimerSampler::collect, this);
  return Error::success();
}

void TimerSampler::readMailbox() {
  // Whatever a thread has posted before a message with a lower ticket than this
  // is ready by now, so its messages stay in order.
  uint32_t End = Box->NextTicket;
  std::vector<std::pair<int32_t, uint32_t>> Ready;
  for (uint32_t Slot = 0; Slot < NumSlots; ++Slot)
    if (uint32_t Ticket = Box->States[Slot]; Ticket >= Mailbox::FirstTicket)
      if (auto Order = static_cast<int32_t>(Ticket - End); Order < 0)
        Ready.emplace_back(Order, Slot);
  llvm::sort(Ready);
  constexpr uint64_t Respite = 250000000;
  bool IsHalfFull = Ready.size() > NumSlots / 2;
  if (IsHalfFull)
    CrowdedUntil = monotonicTime() + Respite;
  Box->IsCrowded = monotonicTime() < CrowdedUntil;

  for (auto [Order, Slot] : Ready) {
    const sampler::Message &M = Box->message(Slot);
    bool IsAwaited = M.IsAwaited;
    Records->add(M);
    Box->States[Slot] = Mailbox::Free;
    if (IsAwaited)
      wakeSleeper(Box->States[Slot]);
  }
  // Those who have found no slot wait for the first.
  if (IsHalfFull)
    wakeSleeper(Box->States[0]);
  Box->IsUnattended = false;
}

void TimerSampler::collect() {
  const timespec Pause = {0, 40000000};
  for (bool IsLast = false; !IsLast && Out->file().isGood();) {
    syscall(SYS_futex, &Box->Bell, FUTEX_WAIT, 0, &Pause);
    Box->Bell = 0;
    IsLast = IsStopping;
    readMailbox();
    Records->endBatch(IsLast);
    std::vector<uint64_t> Strangers = Records->findStrangers();
    Strangers.resize(Mailbox::MaxStrangers);
    llvm::copy(Strangers, Box->Strangers);
    Out->flush();
  }
  Box->IsClosed = true;
}

std::vector<std::string> TimerSampler::stop() {
  IsStopping = true;
  Box->Bell = 1;
  wakeSleeper(Box->Bell);
  Collector.join();

  std::vector<std::string> Lacks;
  if (Error E = Out->file().error())
    Lacks.push_back(toString(std::move(E)) + ". The samples end there");
  if (Records->hasHiddenProcess())
    Lacks.emplace_back(
        "a process did not let jitsight read its /proc/PID/maps, so its code "
        "may have no names. It has changed its user, or is not dumpable");
  const std::pair<uint32_t, const char *> Texts[] = {
      {sampler::OtherNamespace,
       "a process in another pid or time namespace has no samples. Run "
       "jitsight in that namespace, or use --sampler perf"},
      {sampler::NoTimer, "a thread has no samples, since the system refused it "
                         "a timer or memory. Raise 'ulimit -i' or 'ulimit -v'"},
      {sampler::HostProfiler,
       "while the command ran a profiler of its own, its threads had only four "
       "samples a second, so as not to disturb that. Use --sampler perf, or "
       "switch the other off"},
      {sampler::NoSignal,
       "for a time the timer's signal did not arrive, so that time is missing "
       "or counts for the next sample. A process blocked signal 33 by a raw "
       "system call, or its first thread came from glibc itself or from a "
       "library opened with RTLD_DEEPBIND. Use --sampler perf"},
      {sampler::Unread,
       "jitsight was held up, and the time of the samples that "
       "it missed counts for later ones. Record again"}};
  for (auto [Trouble, Text] : Texts)
    if (Box->Troubles & Trouble)
      Lacks.emplace_back(Text);
  return Lacks;
}

} // namespace jitsight::tool
