//===- Analysis.cpp - From perf.data to a profile -------------------------===//

#include "Analysis/Analysis.h"
#include "Analysis/CodeDetails.h"
#include "Analysis/ProcessTable.h"
#include "Code/InputFile.h"
#include "Perf/Reader.h"
#include "Support/Messages.h"
#include "Support/Process.h"
#include "Support/Progress.h"

#include "Model/Names.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <condition_variable>
#include <mutex>
#include <thread>

using namespace llvm;

namespace jitsight::tool {

class Analyser {
public:
  /// \p Home is the folder of the file.
  explicit Analyser(StringRef Home) : Processes(D, Records.session(), Home) {
    Records.OnBatch = [this] { Processes.startBatch(); };
  }

  Draft D;
  perf::Reader Records{[this](const perf::Record &R) {
    std::visit([&](const auto &Body) { visit(Body, R.Time); }, R.Body);
  }};
  ProcessTable Processes;

  /// \p Damage is what has ended the reading, if anything.
  Expected<Analysed> finish(StringRef Path, Error Damage);

private:
  void visit(std::monostate, uint64_t) {}
  void visit(const perf::Loss &L, uint64_t) { Lost += L.Count; }
  template <typename T> void visit(const T &Change, uint64_t Time) {
    Processes.apply(Change, Time);
  }
  void visit(const perf::Sample &S, uint64_t Time);
  void begin();
  void makeTimesRelative();

  const perf::Event *Chosen = nullptr;
  std::set<std::string> OtherEvents;
  uint64_t Lost = 0;
  SmallVector<const Site *, 128> Sites;
};

/// In a stream, the description of the session is whole only now.
void Analyser::begin() {
  const perf::Session &Session = Records.session();
  if (Chosen || Session.Events.empty())
    return;
  auto First = find_if(Session.Events,
                       [](const perf::Event &E) { return E.Name != "dummy"; });
  Chosen = First == Session.Events.end() ? &Session.Events.front() : &*First;
  D.P.Event = printable(Chosen->Name);
  D.P.StackBytes = Chosen->StackBytes;
  D.P.CommandLine = quoteForShell(Session.CommandLine);
  D.StartDate = Session.StartDate ? Session.StartDate : D.EndDate;
  if (!Session.Architecture.empty())
    D.Arch = Architecture::named(Session.Architecture);
}

void Analyser::visit(const perf::Sample &S, uint64_t Time) {
  begin();
  // A hybrid CPU has one event of this name for each kind of core.
  if (S.Of != Chosen && S.Of->Name != Chosen->Name) {
    OtherEvents.insert(printable(S.Of->Name));
    return;
  }
  if (!D.Arch)
    return;
  ProcessTable::Process &Process = Processes.at(S.Pid, Time);
  auto Find = [&](uint64_t Address) {
    return Processes.siteAt(Process, Address);
  };

  Sites.clear();
  StackCut Cause = StackCut::No;
  if (S.IsInKernel)
    Sites.push_back(&D.placeholder("[kernel]"));
  if (std::optional<uint64_t> Address = userAddress(*D.Arch, S)) {
    const Site *Leaf = Find(*Address);
    // What runs outside all that perf knows of was made at run time.
    if (!Leaf)
      Leaf = Process.Executable.empty()
                 ? &D.placeholder("[unknown]")
                 : &D.placeholder("[unnamed JIT code]", /*IsJIT=*/true);
    Sites.push_back(Leaf);
    Cause = unwind(*D.Arch, S, Find, Sites);
  }
  if (Cause != StackCut::No)
    Sites.push_back(&D.placeholder(Profile::cutName(Cause)));

  Profile::Index Node = Profile::None;
  for (const Site *Each : reverse(Sites))
    Node = D.Parts.node(
        (Each ? *Each : D.placeholder("[skipped caller]")).Frame, Node);
  D.P.Samples.push_back({static_cast<int64_t>(Time), S.Period,
                         Processes.thread(Process, S.Tid),
                         D.Parts.stack(Node, Cause)});
}

void Analyser::makeTimesRelative() {
  llvm::stable_sort(D.P.Samples, [](const auto &A, const auto &B) {
    return A.Time < B.Time;
  });
  uint64_t First = D.P.Samples.empty() ? 0 : D.P.Samples.front().Time;
  for (Profile::Sample &S : D.P.Samples)
    S.Time = static_cast<int64_t>(S.Time - First);
  for (Profile::Object &O : D.P.Objects)
    O.Time = O.Time && First ? static_cast<int64_t>(O.Time - First) : 0;
}

Expected<Analysed> Analyser::finish(StringRef Path, Error Damage) {
  Records.finish();
  begin();
  bool IsDamaged = static_cast<bool>(Damage);
  std::string Cause = toString(std::move(Damage));
  if (!D.Arch)
    return fail(Path, "it comes from a machine of the kind '" +
                          printable(Records.session().Architecture) +
                          "'. Only x86_64 and aarch64 are supported");
  if (IsDamaged && D.P.Samples.empty())
    return fail(Path, Cause);
  if (IsDamaged)
    warn(toString(fail(Path, Cause + ". This is the profile up to there")));
  if (!OtherEvents.empty())
    warn("this is the profile of " + D.P.Event + " alone, without " +
         join(OtherEvents, ", ") + ". Record once for each event");
  if (Lost > D.P.Samples.size() / 20)
    warn("perf lost " + Twine(Lost) + " events and kept " +
         Twine(D.P.Samples.size()) +
         " samples. Lower --frequency, or use --call-graph=fp");

  Processes.finish();
  makeTimesRelative();
  D.P.sumSamples();
  return Analysed{addCodeDetails(D, Processes.sources()),
                  IsDamaged ? 0 : Processes.functionsToInject()};
}

Expected<Analysed> analyseFile(StringRef Path) {
  Expected<std::unique_ptr<MemoryBuffer>> File =
      openInput(Path, "a recording or a perf.data");
  if (!File)
    return File.takeError();
  Analyser A(sys::path::has_parent_path(Path) ? sys::path::parent_path(Path)
                                              : ".");
  if (sys::fs::file_status Status;
      !sys::fs::status(Path, Status) && is_regular_file(Status))
    A.D.EndDate = Status.getLastModificationTime().time_since_epoch().count();

  std::optional<Progress> Shown(std::in_place, "unwinding stacks");
  A.Records.OnProgress = [&](uint64_t Done) {
    releasePages(**File);
    Shown->update(static_cast<double>(Done) /
                  static_cast<double>((*File)->getBufferSize()));
  };
  Error Damage = A.Records.readFile((*File)->getBuffer());
  A.Records.finish();
  Shown.reset();
  return A.finish(Path, std::move(Damage));
}

struct LiveAnalysis::State {
  /// A few seconds of samples, for the time that a large library takes to open.
  static constexpr size_t MaxWaitingBytes = 256 << 20;

  void work() {
    std::unique_lock Lock(Mutex);
    while (true) {
      Changed.wait(Lock, [&] { return HasEnded || !Waiting.empty(); });
      if (Waiting.empty())
        return;
      std::string Piece = std::move(Waiting.front());
      Waiting.pop_front();
      WaitingBytes -= Piece.size();
      Changed.notify_all();
      Lock.unlock();
      if (Damage.empty())
        Damage = toString(A.Records.readPiece(Piece));
      Lock.lock();
    }
  }

  void join() {
    std::unique_lock Lock(Mutex);
    HasEnded = true;
    Changed.notify_all();
    Lock.unlock();
    if (Worker.joinable())
      Worker.join();
  }

  Analyser A{"."};
  std::string Damage;
  std::thread Worker;

  std::mutex Mutex; ///< For what follows.
  std::condition_variable Changed;
  std::deque<std::string> Waiting;
  size_t WaitingBytes = 0;
  bool HasEnded = false;
};

LiveAnalysis::LiveAnalysis() : Now(std::make_unique<State>()) {
  Now->A.Processes.IsLive = true;
  Now->Worker = std::thread(&State::work, Now.get());
}

LiveAnalysis::~LiveAnalysis() { Now->join(); }

void LiveAnalysis::add(StringRef Bytes) {
  std::unique_lock Lock(Now->Mutex);
  Now->Changed.wait(Lock,
                    [&] { return Now->WaitingBytes < State::MaxWaitingBytes; });
  Now->Waiting.push_back(Bytes.str());
  Now->WaitingBytes += Bytes.size();
  Now->Changed.notify_all();
}

Expected<Analysed> LiveAnalysis::finish() {
  Now->join();
  return Now->A.finish("perf's output", Now->Damage.empty()
                                            ? Error::success()
                                            : fail(Now->Damage));
}

} // namespace jitsight::tool
