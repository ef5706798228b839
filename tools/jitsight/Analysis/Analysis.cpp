//===- Analysis.cpp - From perf.data to a profile -------------------------===//

#include "Analysis/Analysis.h"
#include "Analysis/CodeDetails.h"
#include "Analysis/ProcessTable.h"
#include "Code/InputFile.h"
#include "Perf/Reader.h"
#include "Profile/Warnings.h"
#include "Support/Messages.h"
#include "Support/Process.h"
#include "Support/Progress.h"

#include "Model/Names.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace jitsight::tool {

class Analyser {
public:
  /// \p Home is the folder of the file.
  explicit Analyser(StringRef Home) : Processes(D, Records.session(), Home) {}

  Draft D;
  perf::Reader Records{[this](const perf::Record &R) {
    std::visit([&](const auto &Body) { visit(Body, R.Time); }, R.Body);
    if (Observe && !std::holds_alternative<perf::Sample>(R.Body))
      Observe(R);
  }};
  ProcessTable Processes;
  std::string WantedEvent;
  function_ref<void(const perf::Record &)> Observe;

  /// The first event with samples, if the chosen one has none and was not asked
  /// for. Otherwise empty.
  StringRef betterEvent() const;

  /// \p Damage is what has ended the reading, if anything.
  Expected<Analysed> finish(StringRef Path, Error Damage);

private:
  void visit(std::monostate, uint64_t) {}
  void visit(const perf::DeferredChain &, uint64_t) {}
  void visit(const perf::Loss &L, uint64_t) {
    (L.IsOfSamples ? LostSamples : Lost) += L.Count;
    if (!L.IsOfSamples)
      Processes.expectGaps();
  }
  template <typename T> void visit(const T &Change, uint64_t Time) {
    Processes.apply(Change, Time);
  }
  void visit(const perf::Sample &S, uint64_t Time);
  void passOn(perf::Sample S, uint64_t Time, StackCut Cause);
  void begin();
  void makeTimesRelative();
  void addWarnings();

  const perf::Event *Chosen = nullptr;
  std::set<std::string> OtherEvents;
  bool HasRepeat = false;
  uint64_t Lost = 0, LostSamples = 0, Strays = 0;
  /// The number of samples in each file that could not be read.
  std::map<StringRef, uint64_t> InMissingFile;
  SmallVector<const Site *, 128> Sites;
  /// All that was looked up for them, in order.
  SmallVector<std::pair<const Site *, uint64_t>, 128> Lookups;
};

/// In a stream, the description of the session is whole only now.
void Analyser::begin() {
  const perf::Session &Session = Records.session();
  if (Chosen || Session.Events.empty())
    return;
  auto First = find_if(Session.Events, [&](const perf::Event &E) {
    return WantedEvent.empty()
               ? E.Name != "dummy"
               : StringRef(E.Name).equals_insensitive(WantedEvent);
  });
  Chosen = First == Session.Events.end() ? &Session.Events.front() : &*First;
  D.P.Event = printable(Chosen->Name);
  D.P.StackBytes = std::max(Chosen->StackBytes, Chosen->UnwoundBytes);
  D.P.CommandLine = quoteForShell(Session.CommandLine);
  D.StartDate = Session.StartDate ? Session.StartDate : D.EndDate;
  if (!Session.Architecture.empty())
    D.Arch = Architecture::named(Session.Architecture);
}

StringRef Analyser::betterEvent() const {
  if (WantedEvent.empty() && D.P.Samples.empty())
    for (const perf::Event &E : Records.session().Events)
      if (OtherEvents.count(printable(E.Name)))
        return E.Name;
  return "";
}

void Analyser::passOn(perf::Sample S, uint64_t Time, StackCut Cause) {
  SmallVector<perf::Words::value_type, 128> Chain;
  if (S.Of->StackBytes && !Sites.empty()) {
    Chain.emplace_back(Lookups.front().second);
    auto *Next = Lookups.begin() + 1;
    for (const Site *Caller : drop_begin(Sites)) {
      while (Next->first != Caller)
        ++Next;
      Chain.emplace_back(Next++->second + 1);
    }
    if (Chain.size() > MaxChainLength) {
      Chain.truncate(MaxChainLength);
      Cause = StackCut::LongChain;
    }
    if (Cause != StackCut::No)
      Chain.emplace_back(static_cast<uint64_t>(Cause));
    S.Chain = Chain;
  }
  Observe({Time, S});
}

void Analyser::visit(const perf::Sample &S, uint64_t Time) {
  begin();
  // A hybrid CPU has one event of this name for each kind of core.
  if (S.Of->Name != Chosen->Name) {
    OtherEvents.insert(printable(S.Of->Name));
    return;
  }
  HasRepeat |= S.Of->IsRepeat;
  if (S.Of->IsRepeat || !D.Arch)
    return;
  ProcessTable::Process &Process = Processes.at(S.Pid, Time);
  auto Find = [&](uint64_t Address) {
    return Lookups.emplace_back(Processes.siteAt(Process, Address), Address)
        .first;
  };

  Sites.clear();
  Lookups.clear();
  StackCut Cause = StackCut::No;
  auto SampledAt = [&](uint64_t Address) -> const Site & {
    const Site *Found = Find(Address);
    return Found ? *Found : Processes.strayAt(Process, Address);
  };
  // Also an event for user code may come late, at an address of the kernel.
  bool IsInKernel = S.IsInKernel || S.IP > INT64_MAX;
  std::optional<uint64_t> Address = userAddress(*D.Arch, S);
  if (Address && *Address <= INT64_MAX) {
    Sites.push_back(&SampledAt(*Address));
    const FunctionEntry &Leaf = D.P.Functions[Sites.back()->Function];
    bool IsStray = !Leaf.IsJIT && Leaf.Object.empty();
    Strays += IsStray;
    if (Sites.back()->IsFileMissing && !Leaf.IsJIT)
      ++InMissingFile[Leaf.Object];
    Cause = unwind(*D.Arch, S, Find, Sites);
    bool EndsOutsideCode = !Lookups.back().first;
    if ((IsStray && Cause != StackCut::No) ||
        (Lost && EndsOutsideCode && Cause == StackCut::DeadEnd))
      Cause = StackCut::NoMapping;
  }
  if (Observe)
    passOn(S, Time, Cause);
  if (!Sites.empty() && !IsInKernel && S.IP && S.IP != *Address)
    undoSkid(SampledAt(S.IP), Sites);
  if (IsInKernel || Sites.empty())
    Sites.insert(Sites.begin(), &D.placeholder("[kernel]"));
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
  // Without a date of its own, the file was finished at the last sample.
  D.P.Date = Records.session().StartDate;
  if (!D.P.Date && D.EndDate != UINT64_MAX && !D.P.Samples.empty())
    D.P.Date =
        D.EndDate - std::min<uint64_t>(D.EndDate, D.P.Samples.back().Time);
}

void Analyser::addWarnings() {
  if (!OtherEvents.empty())
    D.P.addWarning("this is the profile of " + D.P.Event + " alone, without " +
                   join(OtherEvents, ", ") +
                   ". --event chooses one in a perf.data");
  if (HasRepeat)
    D.P.addWarning("the file has " + D.P.Event +
                   " more than once, and this is the profile of the first");
  // A few lost records matter only if one of them was a mapping.
  size_t Kept = D.P.Samples.size();
  if (uint64_t Most = std::max(Lost, LostSamples);
      Most > Kept / 100 || (Lost && Strays))
    D.P.addWarning("perf lost " + Twine(Most) + " records and kept " +
                   Twine(Kept) +
                   " samples. Record at a lower frequency, with -F");
  for (auto [Name, Count] : InMissingFile)
    if (Count > Kept / 100)
      D.P.addWarning(describeMissingFile(Name));
  if (Strays > Kept / 100)
    D.P.addWarning(Twine(Strays) + " of " + Twine(Kept) +
                   " samples are at addresses for which the recording has no "
                   "mapping, so their code is [unknown]");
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
  if (!WantedEvent.empty() &&
      !StringRef(D.P.Event).equals_insensitive(printable(WantedEvent))) {
    std::set<std::string> Names;
    for (const perf::Event &E : Records.session().Events)
      if (E.Name != "dummy")
        Names.insert(printable(E.Name));
    return fail(Path, "it has no event '" + printable(WantedEvent) +
                          "'. It has: " + join(Names, ", "));
  }
  if (IsDamaged)
    D.P.addWarning(
        toString(fail(Path, Cause + ". This is the profile up to there")));
  addWarnings();

  Processes.finish();
  makeTimesRelative();
  D.P.sumSamples();
  const std::deque<perf::Event> &Events = Records.session().Events;
  auto IsChosen = [&](const perf::Event &E) { return &E == Chosen; };
  return Analysed{
      addCodeDetails(D, Processes.sources(), Processes.nativeFiles()),
      IsDamaged ? 0 : Processes.functionsToInject(), Records.session(),
      static_cast<size_t>(find_if(Events, IsChosen) - Events.begin())};
}

Expected<Analysed>
analyseFile(StringRef Path, StringRef Event,
            function_ref<void(const perf::Record &)> Observe) {
  Expected<std::unique_ptr<MemoryBuffer>> File =
      openInput(Path, "a recording or a perf.data");
  if (!File)
    return File.takeError();
  Analyser A(sys::path::has_parent_path(Path) ? sys::path::parent_path(Path)
                                              : ".");
  A.Observe = Observe;
  A.WantedEvent = Event.str();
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
  if (StringRef Better = A.betterEvent(); !Better.empty() && !Observe) {
    consumeError(std::move(Damage));
    return analyseFile(Path, Better);
  }
  return A.finish(Path, std::move(Damage));
}

} // namespace jitsight::tool
