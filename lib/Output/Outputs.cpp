//===- Outputs.cpp - Hands each object to every output --------------------===//

#include "Output/Outputs.h"
#include "Support/Errors.h"
#include "Support/MemoryProbe.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace jitsight {

Expected<OutputFile::Pointer> OutputContext::createFile(const Twine &Name,
                                                        OutputFile::Use How) {
  if (Folder.empty())
    if (Error E = createProcessFolder(Options.Directory).moveInto(Folder))
      return E;
  return OutputFile::create((Folder + "/" + Name).str(), How);
}

Outputs::Outputs(const Settings &Options, const Registry &Live,
                 const Lifecycle &Process, Warnings &Warn)
    : Context(Options, Live, Process, Warn) {
#define JITSIGHT_OUTPUT(Id, Name)                                              \
  Context.Entries.push_back({create##Id##Output(Context), Name});
#include "Core/Outputs.def"
  for (Entry &E : Context.Entries) {
    E.IsForProfilers = E.Sink->isForProfilers();
    BuiltIn.push_back(E.Sink.get());
  }
}

void Outputs::insert(const void *Id, std::unique_ptr<Output> Sink) {
  if (any_of(Context.Entries, [&](const Entry &E) { return E.Id == Id; }))
    return;
  Entry &New = Context.Entries.emplace_back();
  New.Sink = std::move(Sink);
  New.Id = Id;
  New.IsOn = New.IsStarting = true;
  replay(Context.Process.now());
}

std::unique_ptr<Output> Outputs::extract(const void *Id) {
  auto It =
      find_if(Context.Entries, [&](const Entry &E) { return E.Id == Id; });
  if (It == Context.Entries.end())
    return nullptr;
  std::unique_ptr<Output> Sink = std::move(It->Sink);
  Context.Entries.erase(It);
  return Sink;
}

/// An output that has failed gets a new file when it is switched on again, or
/// is given another folder.
void Outputs::settingsChanged() {
  const Settings &Options = Context.Options;
  OutputSet Chosen = Options.outputs();
  bool HasMoved =
      std::exchange(Directory, Options.Directory) != Options.Directory;
  Context.Budget.Limit = Options.MaxBytes;
  for (size_t Index = 0; Index < BuiltIn.size(); ++Index) {
    Entry &E = Context.Entries[Index];
    auto Kind = static_cast<OutputKind>(Index);
    bool UsesFolder = Kind != OutputKind::PerfMap;
    bool WasOn = std::exchange(E.IsOn, Chosen.count(Kind));
    E.IsStarting = E.IsOn && !Context.Process.isIdleChild() &&
                   (!WasOn || (E.HasFailed && UsesFolder && HasMoved));
    if (!E.IsStarting || !std::exchange(E.HasFailed, false))
      continue;
    E.Sink->reset();
    Context.Budget.IsSpent = false;
    if (UsesFolder)
      Context.Folder.clear();
  }
  replay(Context.Process.now());
}

void Outputs::startChild(uint64_t ForkTime) {
  for (Entry &E : Context.Entries)
    if (E.IsForProfilers) {
      E.Sink->reset();
      E.HasFailed = false;
      E.IsStarting = E.IsOn;
    }
  Context.Folder.clear();
  Context.Budget.Used = 0;
  Context.Budget.IsSpent = false;
  // With a time before the fork, perf goes on using the parent's records for
  // inherited code, which have lines and stacks. samply needs the child's.
  replay(ForkTime);
}

/// A host may free code, or a part of it, without our hearing of it.
static bool isStillThere(const CodeObject &Code) {
  uint64_t Size = pageSize(), Page = 0;
  for (const Function &F : Code.Functions)
    for (Page = std::max(Page, F.Address & -Size); Page < F.end(); Page += Size)
      if (!isReadable(Page))
        return false;
  return true;
}

void Outputs::replay(uint64_t Time) {
  if (any_of(Context.Entries, [](const Entry &E) { return E.IsStarting; }))
    Context.Live.forEachLive([&](const CodeObject &Code) {
      commit({Code, Time}, /*IsReplay=*/true);
    });
  for (Entry &E : Context.Entries)
    E.IsStarting = false;
}

/// One cause often stops several outputs, so they get one warning.
struct Outputs::Failures {
  SmallVector<std::string, 0> Causes;
  SmallVector<const Entry *, 0> Stopped;
};

void Outputs::stop(Entry &Failed, Error Cause, Failures &Report) {
  std::string Text = toString(std::move(Cause));
  if (Failed.HasFailed)
    return;
  for (Entry &E : Context.Entries) {
    bool IsCapped = Context.Budget.IsSpent && E.IsForProfilers;
    if ((&E != &Failed && !IsCapped) || std::exchange(E.HasFailed, true))
      continue;
    E.Sink->stop(causeOfFileError(Text));
    if (E.IsOn || &E == &Failed)
      Report.Stopped.push_back(&E);
  }
  if (!is_contained(Report.Causes, Text))
    Report.Causes.push_back(std::move(Text));
}

void Outputs::warn(const Failures &Report) {
  SmallVector<StringRef, 4> Names;
  for (const Entry &E : Context.Entries)
    if (is_contained(Report.Stopped, &E))
      Names.push_back(E.Name ? E.Name : "host's");
  std::string Subject = Names.size() > 1
                            ? join(ArrayRef(Names).drop_back(), ", ") +
                                  " and " + Names.back().str() + " outputs are"
                            : join(Names, "") + " output is";
  bool FallsBack =
      is_contained(Report.Stopped, &Context.entry(OutputKind::Image)) &&
      mapStandsIn();
  Context.Warn.warn(join(Report.Causes, "; ") + "; the " + Subject + " off" +
                    (FallsBack ? ", and names go to the perf map" : ""));
}

template <typename Fn> void Outputs::forEach(const CodeObject *Code, Fn Call) {
  bool SuitsProfilers =
      (!Code || (!Code->IsRemote && !Code->Functions.empty())) &&
      Context.Process.mayWrite();
  Context.Budget.FileLimit.reset();
  Failures Report;
  auto Visit = [&](Entry &E) {
    if (SuitsProfilers || !E.IsForProfilers)
      if (Error Cause = Call(E))
        stop(E, std::move(Cause), Report);
  };
  // By index, since a host's handler or sink may add another.
  for (size_t Index = 0; Index < Context.Entries.size(); ++Index) {
    Visit(Context.Entries[Index]);
    if (Index + 1 >= BuiltIn.size() && !Report.Causes.empty())
      warn(std::exchange(Report, {}));
  }
}

void Outputs::addNeeds(NeedSet &Needs) const {
  for (const Entry &E : Context.Entries) {
    Needs.Profile |= E.IsOn && E.IsForProfilers;
    Needs.Demangling |= E.IsOn && E.Name;
    if (E.isWorking())
      E.Sink->addNeeds(Needs);
  }
}

/// Code that gets no image needs names from somewhere.
bool Outputs::mapStandsIn() const {
  return !Context.isWorking(OutputKind::JitDump) &&
         !Context.entry(OutputKind::PerfMap).HasFailed;
}

void Outputs::commit(Commit C, bool IsReplay) {
  auto IsAsked = [&](const Entry &E) {
    return IsReplay ? E.IsStarting : E.IsOn;
  };
  auto StandsIn = [&](const Entry &E) {
    return &E == &Context.entry(OutputKind::PerfMap) && !E.IsOn &&
           IsAsked(Context.entry(OutputKind::Image)) && !C.HasImage &&
           mapStandsIn();
  };
  LastId = IsReplay ? 0 : C.Code.Id;
  std::optional<bool> IsThere;
  forEach(&C.Code, [&](Entry &E) {
    E.HasLastObject = !E.HasFailed && (IsAsked(E) || StandsIn(E));
    if (E.HasLastObject && IsReplay && E.IsForProfilers) {
      IsThere = IsThere ? *IsThere : isStillThere(C.Code);
      E.HasLastObject = *IsThere;
    }
    return E.HasLastObject ? E.Sink->add(C) : Error::success();
  });
}

void Outputs::add(const CodeObject &Code) {
  commit({Code, Context.Process.now()}, /*IsReplay=*/false);
}

void Outputs::remove(const CodeObject &Code) {
  LastId = 0;
  Commit C{Code, Context.Process.now()};
  forEach(&Code, [&](Entry &E) { return E.Sink->remove(C); });
}

/// Files are cut only at their ends. If another thread wrote in between, the
/// entries stay, like those of removed code.
void Outputs::withdraw(const CodeObject &Code) {
  bool IsLast = std::exchange(LastId, 0) == Code.Id;
  Commit C{Code, Context.Process.now()};
  forEach(&Code, [&](Entry &E) {
    return IsLast && E.HasLastObject && !E.HasFailed ? E.Sink->withdraw(C)
                                                     : E.Sink->remove(C);
  });
}

void Outputs::refreshCode(uint64_t Address) {
  forEach(nullptr, [&](Entry &E) {
    return E.HasFailed ? Error::success() : E.Sink->refreshCode(Address);
  });
}

void Outputs::syncDebugger(DebuggerInterface Interface) {
  for (Entry &E : Context.Entries)
    if (E.isWorking())
      E.Sink->syncDebugger(Interface);
}

void Outputs::finish() {
  forEach(nullptr, [](Entry &E) {
    return E.HasFailed ? Error::success() : E.Sink->finish();
  });
}

void Outputs::releaseMemory(uint64_t Address) {
  for (Output *Sink : BuiltIn)
    Sink->releaseMemory(Address);
}

Expected<std::string> Outputs::saveFile(StringRef Name, StringRef Contents) {
  if (!Context.Process.mayWrite())
    return makeError("the process is ending");
  // Only this process writes in its folder, and it leaves no file half written.
  std::string Path = (Context.folder() + "/" + Name).str();
  if (struct stat Status;
      !Context.folder().empty() && !lstat(Path.c_str(), &Status) &&
      static_cast<uint64_t>(Status.st_size) == Contents.size())
    return Path;
  Expected<OutputFile::Pointer> File =
      Context.createFile(Name, OutputFile::WrittenOnce);
  if (!File)
    return File.takeError();
  Context.Budget.FileLimit.reset();
  Batch Whole;
  Whole.Bytes.append(Contents.begin(), Contents.end());
  Whole.endRecord();
  if (Error E = (*File)->append(Whole, Context.Budget)) {
    (*File)->removeFromDisk();
    return E;
  }
  return (*File)->path();
}

} // namespace jitsight
