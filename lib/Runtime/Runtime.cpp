//===- Runtime.cpp - The one recorder of a process ------------------------===//

#include "Runtime/Runtime.h"
#include "Core/Settings.h"
#include "Runtime/Instance.h"
#include "Support/Errors.h"

#include "llvm/Support/raw_ostream.h"

using namespace llvm;

namespace jitsight::runtime {

void start(Role Who, ArrayRef<FlagValue> Flags) {
  table().Start(Who, Flags.data(), Flags.size());
}

void forEachFlag(
    function_ref<void(const char *, const char *, const char *)> Visit) {
  for (const Setting &S : allSettings())
    Visit(S.Flag, S.ValueName, S.Help);
}

Error setOption(StringRef Name, StringRef Value) {
  std::string Message;
  table().SetOption(Name, Value, [&](Text T) { Message = T.str(); });
  return Message.empty() ? Error::success() : makeError(Message);
}

void setWarningHandler(std::function<void(StringRef)> Handler) {
  using Kept = decltype(Handler);
  if (!Handler)
    return table().SetWarningHandler({});
  table().SetWarningHandler(
      {new Kept(std::move(Handler)),
       [](void *Self, Text T) { (*static_cast<Kept *>(Self))(T.str()); },
       [](void *Self) { delete static_cast<Kept *>(Self); }});
}

void warn(const Twine &Message) { warnOnce("", Message); }

void warnOnce(StringRef Topic, const Twine &Message) {
  table().Warn(Topic, Message.str());
}

AdditionSet additions() {
  return unshare(table().Additions(), SharedAdditions);
}

void noteCodegen(StringRef Symbol, uint64_t Time) {
  table().NoteCodegen(Symbol, Time);
}

NeedSet beginLink() { return unshare(table().BeginLink(), SharedNeeds); }

void syncDebugger(DebuggerInterface Interface) {
  table().SyncDebugger(Interface.Descriptor, Interface.Notify);
}

uint64_t add(OwnerKey Owner, const void *JITDylib, CodeObject &Code) {
  return table().Add(Owner, JITDylib, share(Code));
}

void remove(OwnerKey Owner) { table().Remove(Owner); }

void removeRange(uint64_t Start, uint64_t End) {
  if (const Table *T = tableIfStarted())
    T->RemoveRange(Start, End);
}

bool removeRaw(uint64_t Address) { return table().RemoveRaw(Address); }

void releaseMemory(uint64_t Address, bool CouldRun) {
  table().ReleaseMemory(Address, CouldRun);
}

void transfer(OwnerKey To, OwnerKey From) { table().Transfer(To, From); }

bool refreshCode(OwnerKey Owner) { return table().RefreshCode(Owner); }

bool hasObject(OwnerKey Owner, uint64_t Start) {
  return table().HasObject(Owner, Start);
}

Expected<std::string> saveFile(StringRef Name, StringRef Contents) {
  bool IsSaved = false;
  std::string Answer;
  table().SaveFile(Name, Contents, [&](bool Succeeded, Text T) {
    IsSaved = Succeeded;
    Answer = T.str();
  });
  if (!IsSaved)
    return makeError(Answer);
  return Answer;
}

bool setLabel(OwnerKey Key, LabelKind Kind, StringRef Value) {
  return table().SetLabel(Key, Kind, Value);
}

void applyLabels(OwnerKey Tracker, const void *JITDylib, CodeObject &Code) {
  table().UseLabels(Tracker, JITDylib, [&](Text Tier, Text Label) {
    if (Tier.Size && Code.Tier.empty())
      Code.Tier = Code.save(Tier.str().str());
    if (Label.Size)
      Code.Label = Code.save(Label.str().str());
  });
}

bool observe(const void *Subject, const void *Observer, void *State) {
  return table().Observe(Subject, Observer, State);
}

bool isObserved(const void *Subject) {
  void *State = nullptr;
  return table().FindObserver(Subject, &State);
}

void *stateOf(const void *Subject, const void *Observer) {
  void *State = nullptr;
  return table().FindObserver(Subject, &State) == Observer ? State : nullptr;
}

void *stopObserving(const void *Subject, const void *Observer, void *State) {
  return table().StopObserving(Subject, Observer, State);
}

bool findAddress(uint64_t Address, AddressInfo &Info) {
  const Table *T = tableIfStarted();
  return T && T->FindAddress(Address, &Info);
}

bool overlaps(uint64_t Start, uint64_t End) {
  const Table *T = tableIfStarted();
  return T && T->Overlaps(Start, End);
}

static FunctionInfo toInfo(const FunctionFields &F) {
  FunctionInfo Info;
  Info.Name = F.Name.str();
  Info.Symbol = F.Symbol.str();
  Info.Tier = F.Tier.str();
  Info.Label = F.Label.str();
  Info.Object = F.Object.str();
  Info.Start = F.Start;
  Info.Size = F.Size;
  Info.IsStub = F.IsStub;
  Info.Bytes = {F.Bytes, F.Bytes ? F.Size : 0};
  Info.Offset = F.Offset;
  Info.File = F.File.str();
  Info.Line = F.Line;
  return Info;
}

std::optional<FunctionInfo> describeAddress(uint64_t Address) {
  std::optional<FunctionInfo> Info;
  table().DescribeAddress(Address,
                          [&](const FunctionFields *F) { Info = toInfo(*F); });
  return Info;
}

std::optional<FunctionInfo> describeSymbol(const SymbolQuery &Query) {
  std::optional<FunctionInfo> Info;
  table().DescribeSymbol(&Query,
                         [&](const FunctionFields *F) { Info = toInfo(*F); });
  return Info;
}

Totals getTotals() {
  Totals Result;
  table().GetTotals(&Result);
  return Result;
}

std::optional<uint64_t> getFigure(StringRef Key) {
  uint64_t Value = 0;
  return table().GetFigure(Key, &Value) ? std::optional(Value) : std::nullopt;
}

void forEachGroup(
    GroupBy By, StringRef Key,
    function_ref<void(StringRef, const Totals &, uint64_t)> Visit) {
  table().ForEachGroup(By, Key, [&](Text Name, const Totals *T, uint64_t V) {
    Visit(Name.str(), *T, V);
  });
}

void printStatistics(StatisticsFormat Format, raw_ostream &OS) {
  table().PrintStatistics(Format, [&](Text Chunk) { OS << Chunk.str(); });
}

namespace {

/// Our end of a SharedSink.
struct LentOutput {
  std::unique_ptr<Output> Sink;
  bool HasFailed = false;

  static void call(void *Self, function_ref<Error(Output &)> Method) {
    auto &Lent = *static_cast<LentOutput *>(Self);
    if (Lent.HasFailed)
      return;
    if (Error E = Method(*Lent.Sink)) {
      Lent.HasFailed = true;
      warn(toString(std::move(E)));
    }
  }

  template <auto Method> static void notify(void *Self, SharedObject Shared) {
    withObject(Shared, [&](const CodeObject &Code) {
      Commit C{Code};
      call(Self, [&](Output &O) { return (O.*Method)(C); });
    });
  }
};

} // namespace

void addOutput(const void *Id, std::unique_ptr<Output> O) {
  table().AddSink(
      Id,
      {new LentOutput{std::move(O)},
       [](void *Self) {
         NeedSet Needs;
         if (auto *Lent = static_cast<LentOutput *>(Self); !Lent->HasFailed)
           Lent->Sink->addNeeds(Needs);
         return share(Needs, SharedNeeds);
       },
       LentOutput::notify<&Output::add>, LentOutput::notify<&Output::remove>,
       [](void *Self) { LentOutput::call(Self, std::mem_fn(&Output::finish)); },
       [](void *Self) { delete static_cast<LentOutput *>(Self); }});
}

void removeOutput(const void *Id) { table().RemoveSink(Id); }

void finishInCopy(Callback<> Afterwards) {
  if (const Table *T = tableIfStarted())
    T->FinishInCopy(Afterwards);
}

} // namespace jitsight::runtime
