//===- Owner.cpp - The recorder, behind its table -------------------------===//

#include "Core/Snapshot.h"
#include "Model/Names.h"
#include "Runtime/Instance.h"
#include "Runtime/Recorder.h"
#include "Support/ChunkStream.h"

using namespace llvm;

namespace jitsight::runtime {
namespace {

/// It is never destroyed, so threads may go on linking while the process exits.
struct OwnedState {
  OwnedState() { R.configure(Settings::fromEnvironment(consumeError)); }

  Recorder R;
  bool HasCounters = false;
};

std::atomic<OwnedState *> Own{nullptr};

const Registry &live() { return ownRecorder().registry(); }

class SinkOutput final : public Output {
public:
  explicit SinkOutput(SharedSink S) : S(S) {}
  ~SinkOutput() override { S.Destroy(S.Self); }

  void addNeeds(NeedSet &Needs) const override {
    Needs = unshare(S.Needs(S.Self), SharedNeeds, Needs);
  }
  Error add(Commit &C) override {
    S.Added(S.Self, share(C.Code));
    return Error::success();
  }
  Error remove(const Commit &C) override {
    S.Removed(S.Self, share(C.Code));
    return Error::success();
  }
  Error finish() override {
    S.Finish(S.Self);
    return Error::success();
  }

private:
  SharedSink S;
};

void startAs(Role Who, const FlagValue *Flags, size_t NumFlags) {
  Recorder &R = ownRecorder();
  if (Who == Role::Library)
    return R.requireNames();
  Recorder::Lock Guard = R.lock();
  bool &HasCounters = Own.load()->HasCounters;
  HasCounters |= Who == Role::PreloadedWithCounters;
  Settings New = R.settings();
  // Two modules of the plugin may start, of which only one sees -stats.
  New.DefaultOutputs =
      HasCounters ? OutputSet{OutputKind::Statistics}
                  : OutputSet{OutputKind::JitDump, OutputKind::PerfMap};
  for (const FlagValue &F : ArrayRef(Flags, NumFlags))
    for (const Setting &S : allSettings())
      if (F.Flag.str() == S.Flag)
        if (Error E = S.apply("-" + F.Flag.str().str(), F.Value.str(), New))
          R.warnings().warn(toString(std::move(E)));
  if (Who == Role::Executor) {
    // The statistics are the controller's to write.
    New.ChosenOutputs = New.outputs();
    New.ChosenOutputs->erase(OutputKind::Statistics);
    New.StatsFile.clear();
  }
  R.configure(std::move(New));
}

Error changeSetting(StringRef Name, StringRef Value) {
  Expected<const Setting &> Which = findSetting(Name);
  if (!Which)
    return Which.takeError();
  Recorder &R = ownRecorder();
  Recorder::Lock Guard = R.lock();
  Settings New = R.settings();
  if (Error E = Which->apply(Which->Name, Value, New))
    return E;
  R.configure(std::move(New));
  return Error::success();
}

void replaceHandler(SharedHandler H) {
  Warnings::Handler Other; // The old one is destroyed outside the lock.
  if (H.Warn)
    Other = [Warn = H.Warn, Self = std::shared_ptr<void>(H.Self, H.Destroy)](
                StringRef Message) { Warn(Self.get(), Message); };
  Recorder::Lock Guard = ownRecorder().lock();
  Other = ownRecorder().warnings().setHandler(std::move(Other));
}

void pass(const std::optional<FunctionInfo> &F,
          Callback<const FunctionFields *> Result) {
  if (!F)
    return;
  FunctionFields Fields = {F->Name,   F->Symbol,       F->Tier,  F->Label,
                           F->Object, F->File,         F->Start, F->Size,
                           F->Offset, F->Bytes.data(), F->Line,  F->IsStub};
  Result(&Fields);
}

std::optional<FunctionInfo> findSymbol(const SymbolQuery &Q) {
  std::optional<FunctionInfo> Found;
  if (Q.Address && !Q.IsRemote)
    Found = live().describe(Q.Address);
  if (!Found || Found->IsStub || Found->Start != Q.Address)
    Found = live().describeNewest(Q.JITDylib, [&](const StoredFunction &F) {
      return !F.isStub() && F.address() == Q.Address;
    });
  if (Found || (Q.Address && !Q.IsCallable))
    return Found;
  // A name that ORC knows is never that of some module's local function.
  return live().describeNewest(Q.JITDylib, [&](const StoredFunction &Body) {
    StringRef Name = Q.Name.str();
    PlainSymbol Plain = undecorate(Body.symbol());
    return !Body.isStub() &&
           (Body.symbol() == Name ||
            (Plain.Name == Name && (!Q.Address || !Plain.Version.empty())) ||
            (!Q.Address && Body.name() == Name));
  });
}

template <typename Fields, typename Set>
bool readField(const Fields &Which, const Set &Values, Text Key,
               uint64_t &Value) {
  for (const auto &C : Which)
    if (Key.str() == C.Key) {
      Value = Values.*C.Field;
      return true;
    }
  return false;
}

bool readFigure(const Figures &Values, Text Key, uint64_t &Value) {
  return readField(Counters, Values, Key, Value) ||
         readField(MeasuredCounters, Values, Key, Value);
}

constexpr Table makeTable() {
  Table T = {};
  T.Size = sizeof(Table);

  T.Start = startAs;
  T.SetOption = [](Text Name, Text Value, Callback<Text> OnError) {
    if (Error E = changeSetting(Name.str(), Value.str()))
      OnError(toString(std::move(E)));
  };
  T.SetWarningHandler = replaceHandler;
  T.Warn = [](Text Topic, Text Message) {
    Recorder::Lock Guard = ownRecorder().lock();
    if (Topic.Size)
      ownRecorder().warnings().warnOnce(Topic.str(), Message.str());
    else
      ownRecorder().warnings().warn(Message.str());
  };

  T.BeginLink = [] { return share(ownRecorder().beginLink(), SharedNeeds); };
  T.Add = [](uintptr_t Owner, const void *JITDylib, SharedObject Shared) {
    uint64_t Obstacle = 0;
    withObject(Shared, [&](CodeObject &Code) {
      Obstacle = ownRecorder().commit(Owner, JITDylib, Code);
    });
    return Obstacle;
  };
  T.Remove = [](uintptr_t Owner) { ownRecorder().remove(Owner); };
  T.RemoveRange = [](uint64_t Start, uint64_t End) {
    ownRecorder().removeRange(Start, End);
  };
  T.RemoveRaw = [](uint64_t Start) { return ownRecorder().removeRaw(Start); };
  T.ReleaseMemory = [](uint64_t Address, bool CouldRun) {
    ownRecorder().releaseMemory(Address, CouldRun);
  };
  T.Transfer = [](uintptr_t To, uintptr_t From) {
    ownRecorder().transfer(To, From);
  };
  T.RefreshCode = [](uintptr_t Owner) {
    return ownRecorder().refreshCode(Owner);
  };
  T.HasObject = [](uintptr_t Owner, uint64_t Start) {
    return live().hasObject(
        Owner, [&](const StoredObject &O) { return O.start() == Start; });
  };
  T.SaveFile = [](Text Name, Text Contents, Callback<bool, Text> Result) {
    auto Path = ownRecorder().saveFile(Name.str(), Contents.str());
    bool IsSaved = bool(Path);
    Result(IsSaved, IsSaved ? *Path : toString(Path.takeError()));
  };

  T.SetLabel = [](uintptr_t Key, LabelKind Kind, Text Value) {
    return ownRecorder().labels().set(
        Key,
        Kind == LabelKind::Tier ? &Labels::Texts::Tier : &Labels::Texts::Label,
        Value.str());
  };
  T.UseLabels = [](uintptr_t Tracker, const void *JITDylib,
                   Callback<Text, Text> Result) {
    Labels::Texts Found = ownRecorder().labels().use(
        Tracker, reinterpret_cast<OwnerKey>(JITDylib));
    Result(Found.Tier, Found.Label);
  };

  T.Observe = [](const void *Subject, const void *Observer, void *State) {
    return ownRecorder().observers().add(Subject, {Observer, State});
  };
  T.FindObserver = [](const void *Subject, void **State) {
    Observers::Entry Found = ownRecorder().observers().find(Subject);
    *State = Found.State;
    return Found.Observer;
  };
  T.StopObserving = [](const void *Subject, const void *Observer, void *State) {
    return ownRecorder().observers().remove(Subject, {Observer, State});
  };

  T.FindAddress = [](uint64_t Address, AddressInfo *Info) {
    return live().findAddress(Address, *Info);
  };
  T.Overlaps = [](uint64_t Start, uint64_t End) {
    return Start < End && live().overlaps(Start, End);
  };
  T.DescribeAddress = [](uint64_t Address,
                         Callback<const FunctionFields *> Result) {
    pass(live().describe(Address), Result);
  };
  T.DescribeSymbol = [](const SymbolQuery *Query,
                        Callback<const FunctionFields *> Result) {
    pass(findSymbol(*Query), Result);
  };
  T.GetTotals = [](Totals *Result) { *Result = live().totals().first; };
  T.GetFigure = [](Text Key, uint64_t *Value) {
    auto [Total, Memory] = live().totals();
    return readFigure(Total, Key, *Value) ||
           readField(FootprintCounters, Memory, Key, *Value);
  };
  T.ForEachGroup = [](GroupBy By, Text Key,
                      Callback<Text, const Totals *, uint64_t> Visit) {
    for (const auto &[Name, Group] : Snapshot(live()).totals(By)) {
      uint64_t Value = 0;
      readFigure(Group, Key, Value);
      Visit(Name, &Group, Value);
    }
  };
  T.PrintStatistics = [](StatisticsFormat Format, Callback<Text> Write) {
    ChunkStream OS([&](StringRef Chunk) { Write(Chunk); });
    Snapshot(live()).print(Format, OS);
  };

  T.AddSink = [](const void *Id, SharedSink S) {
    ownRecorder().addOutput(Id, std::make_unique<SinkOutput>(S));
  };
  T.RemoveSink = [](const void *Id) { ownRecorder().removeOutput(Id); };
  T.FinishInCopy = [](Callback<> Afterwards) {
    finishInCopy(ownRecorder(), Afterwards);
  };

  T.Additions = [] {
    return share(ownRecorder().additions(), SharedAdditions);
  };
  T.NoteCodegen = [](Text Symbol, uint64_t Time) {
    ownRecorder().codegenTimes().note(Symbol.str(), Time);
  };
  T.SyncDebugger = [](void *Descriptor, void (*Notify)()) {
    ownRecorder().syncDebugger({Descriptor, Notify});
  };
  return T;
}

constexpr Table OwnTable = makeTable();

} // namespace

Recorder &ownRecorder() { return Own.load(std::memory_order_acquire)->R; }

const Table &prepareOwnTable() {
  auto *State = new OwnedState;
  OwnedState *None = nullptr;
  if (!Own.compare_exchange_strong(None, State))
    delete State;
  return OwnTable;
}

void reportWrongSettings() {
  Settings::fromEnvironment(
      [](Error E) { OwnTable.Warn({}, toString(std::move(E))); });
}

} // namespace jitsight::runtime
