//===- ProcessTable.cpp - Follows processes, threads and mappings ---------===//

#include "Analysis/ProcessTable.h"
#include "Analysis/CodeDetails.h"
#include "Support/Files.h"
#include "Support/Messages.h"

#include "Model/Names.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace jitsight::tool {

using sys::path::filename;

ProcessTable::Process &ProcessTable::get(uint32_t Pid) {
  return Processes
      .try_emplace(Pid, Pid, JITSpace(D, Session.Events.front().IsMonotonic))
      .first->second;
}

Profile::Index ProcessTable::thread(Process &P, uint32_t Tid) {
  auto [It, IsNew] = P.Threads.try_emplace(Tid, D.P.Threads.size());
  if (IsNew) {
    auto Main = P.Threads.find(P.Pid);
    std::string Name = Tid != P.Pid && Main != P.Threads.end()
                           ? D.P.Threads[Main->second].Name
                           : "";
    D.P.Threads.push_back({P.Pid, Tid, Name, Name});
  }
  return It->second;
}

void ProcessTable::advance(Process &P, uint64_t Time) {
  P.Now = std::max(P.Now, Time);
  P.Code.advanceTo(Time, [&](const JITSource &Source, uint32_t Tid) {
    // In a pid namespace, only the main thread can be told by its id.
    if (Source.Index.pid() != P.Pid && Tid != Source.Index.pid())
      return Profile::None;
    if (Tid == Source.Index.pid())
      Tid = P.Pid;
    for (const auto *Threads : {&P.Threads, &P.EndedThreads})
      if (auto It = Threads->find(Tid); It != Threads->end())
        return It->second;
    return Profile::None;
  });
}

ProcessTable::Process &ProcessTable::at(uint32_t Pid, uint64_t Time) {
  Process &P = get(Pid);
  advance(P, Time);
  return P;
}

/// Functions that never ran count too.
void ProcessTable::end(Process &P) { advance(P, UINT64_MAX); }

void ProcessTable::finish() {
  for (auto &[Pid, P] : Processes)
    end(P);
  Processes.clear();
  // One that still grows may end anywhere, at no cost to these samples.
  for (const JITSource &Source : Sources)
    if (Source.IsCutOff &&
        (HasUnnamedCode ||
         !sys::fs::exists("/proc/" + Twine(Source.Index.pid()))))
      D.P.addWarning(toString(
          fail(Source.Path,
               "it is cut off, so its last functions have no names, or those "
               "of earlier code at their addresses. A writer "
               "that buffers, as CPython does, finishes it at a normal exit")));
}

void ProcessTable::apply(const perf::Naming &N, uint64_t) {
  Process &P = get(N.Pid);
  if (N.IsExec) {
    end(P);
    Process Fresh(N.Pid, JITSpace(D, Session.Events.front().IsMonotonic));
    Fresh.Threads[N.Tid] = thread(P, N.Tid);
    Fresh.IsNew = true;
    P = std::move(Fresh);
  }
  std::string Name = printable(N.Name);
  D.P.Threads[thread(P, N.Tid)].Name = Name;
  if (N.Tid == N.Pid)
    for (const auto *Threads : {&P.Threads, &P.EndedThreads})
      for (auto [Tid, Index] : *Threads)
        D.P.Threads[Index].ProcessName = Name;
}

void ProcessTable::apply(const perf::Fork &F, uint64_t Time) {
  if (F.IsEarlier) {
    thread(get(F.Pid), F.Tid);
    return;
  }
  Process &Parent = get(F.ParentPid);
  std::string Name = D.P.Threads[thread(Parent, F.ParentTid)].Name;
  if (F.Pid != F.ParentPid) {
    advance(Parent, Time);
    Process Child(F.Pid, Parent.Code.forked());
    Child.Executable = Parent.Executable;
    for (const auto &[Path, Source] : Parent.Sources)
      Child.Sources[Path] = nullptr;
    Child.IsNew = true;
    end(get(F.Pid));
    get(F.Pid) = std::move(Child);
  }
  Process &P = get(F.Pid);
  P.Threads.erase(F.Tid);
  Profile::Thread &New = D.P.Threads[thread(P, F.Tid)];
  New.Name = Name;
  if (F.Pid == F.Tid)
    New.ProcessName = Name;
}

void ProcessTable::apply(const perf::Exit &E, uint64_t) {
  Process &P = get(E.Pid);
  P.EndedThreads.insert(P.Threads.extract(E.Tid));
  if (!P.Threads.empty() || !P.EndedThreads.count(E.Pid))
    return;
  end(P);
  Processes.erase(E.Pid);
}

/// \p Dump is the name of the dump in \p Folder, where that is known.
JITSource *ProcessTable::follow(Process &P, StringRef Folder, StringRef Dump) {
  auto [It, IsNew] = P.Sources.try_emplace(Folder.str());
  if (!IsNew)
    return It->second;
  // It may have been found under another path.
  if (JITSource *Found = OwnFolders.lookup(filename(Folder));
      Found && is_contained(make_second_range(P.Sources), Found))
    return It->second = Found;
  for (const std::string &Place :
       {Folder.str(), (Home + "/jit/" + filename(Folder)).str(),
        (Home + "/" + filename(Folder)).str(), Home}) {
    std::string Path = (Place + "/" + Dump).str();
    bool HasDump = !Dump.empty() && sys::fs::is_regular_file(Path);
    if (!HasDump && (Place == Home || !hasManifest(Place)))
      continue;
    HasMoved |= Place != Folder;
    It->second = &Sources.emplace_back(HasDump ? Path : Place);
    if (filename(Folder).starts_with("jitted-"))
      OwnFolders[filename(Folder)] = It->second;
    P.Code.follow(*It->second);
    uint32_t Writer = It->second->Index.pid();
    It->second->IsInherited =
        !P.IsNew && Writer != P.Pid && Processes.count(Writer);
    break;
  }
  return It->second;
}

/// Returns whether \p M is of a file whose code a source describes.
bool ProcessTable::followMappedFile(Process &P, const perf::Mapping &M,
                                    uint64_t Time) {
  StringRef Name = filename(M.Path), Folder = sys::path::parent_path(M.Path);
  if (Name.starts_with("jit-") && Name.ends_with(".dump")) {
    bool IsFirst = !P.Sources.count(Folder.str());
    if (!follow(P, Folder, Name) && IsFirst)
      D.P.addWarning(toString(
          fail(M.Path, "this jitdump is gone, so its code has no names")));
    return true;
  }
  // `perf inject` drops the mapping of the dump.
  if (isInjectedName(Name)) {
    IsInjected = true;
    StringRef Pid = Name.split('-').second.split('-').first;
    return follow(P, Folder, ("jit-" + Pid + ".dump").str());
  }
  uint64_t Id = 0;
  if (!isImageName(Name) || Name.drop_front(strlen("image-"))
                                .drop_back(strlen(".so"))
                                .getAsInteger(10, Id))
    return false;
  JITSource *Source =
      follow(P, Folder, ("jit-" + Twine(P.Pid) + ".dump").str());
  if (!Source)
    return false;
  Source->MappedImages.insert(Id);
  advance(P, Time);
  P.Code.imageWasMapped(*Source, Id);
  return Source->Index.origin() == CodeIndex::Manifest ||
         Session.Events.front().IsMonotonic;
}

void ProcessTable::apply(const perf::Mapping &M, uint64_t Time) {
  Process &P = get(M.Pid);
  bool IsDescribed = followMappedFile(P, M, Time);
  if (!M.IsExecutable)
    return P.Executable.erase(M.Start, M.Size);
  NativeFile *File = nullptr;
  if (!IsDescribed && NativeFile::isFileName(M.Path))
    File = &Files
                .try_emplace({M.Path.str(), M.Inode, M.BuildId.str()}, D,
                             Session, M)
                .first->second;
  P.Executable.assign(M.Start, M.Size, {File, M.Start - M.Offset, Time});
}

/// Returns whether \p P has gained a source.
bool ProcessTable::followPerfMap(Process &P) {
  if (std::exchange(P.HasLookedForMap, true))
    return false;
  std::string Path = "/tmp/perf-" + utostr(P.Pid) + ".map";
  sys::fs::file_status Status;
  if (P.Sources.count(Path) || sys::fs::status(Path, Status))
    return false;
  // An earlier process may have had the same id. Files' dates are coarse.
  uint64_t Date = (Status.getLastModificationTime() + std::chrono::seconds(1))
                      .time_since_epoch()
                      .count();
  if (P.IsNew && Session.StartDate > Date)
    return false;
  P.Code.follow(*(P.Sources[Path] = &Sources.emplace_back(Path)));
  advance(P, 0);
  return true;
}

/// Returns whether \p P has gained a source whose mapping was lost.
bool ProcessTable::followLostFolder(Process &P) {
  if (!HasGaps || std::exchange(P.HasLookedForFolder, true))
    return false;
  std::string Pid = utostr(P.Pid), Dump = "jit-" + Pid + ".dump";
  // Outside a recording's own folder, other runs may have had the same id.
  auto IsOfThisRun = [&](StringRef Folder) {
    sys::fs::file_status Status;
    if (!Session.StartDate || sys::fs::status(Folder + "/" + Dump, Status))
      return false;
    uint64_t Date = Status.getLastModificationTime().time_since_epoch().count();
    return Date >= Session.StartDate && Date <= D.EndDate;
  };
  bool IsFound = false;
  std::string Own = Home + "/jit";
  for (const std::string &Place : {Own, Home, std::string("/tmp")})
    for (StringRef Folder : listFolder(Place))
      if (filename(Folder).starts_with("jitted-" + Pid + "-") &&
          !OwnFolders.count(filename(Folder)) &&
          (Place == Own || IsOfThisRun(Folder)))
        IsFound |= follow(P, Folder, Dump) != nullptr;
  if (IsFound)
    advance(P, P.Now);
  return IsFound;
}

/// A library may have taken the place of code whose end was not recorded.
const JITSpace::Placed *ProcessTable::findJIT(const Process &P,
                                              uint64_t Address) const {
  const JITSpace::Placed *Place = P.Code.find(Address);
  const Mapped *M = Place ? P.Executable.find(Address) : nullptr;
  if (M && M->File && M->Time > Place->Time && M->File->isProgram())
    return nullptr;
  return Place;
}

void ProcessTable::nameTargets(const Process &P,
                               const JITSpace::Placed &Place) {
  const CodeIndex::Function &F = *Place.Function;
  std::map<uint64_t, std::string> Names;
  forEachPossibleTarget(D.Arch->Machine, Place.Source->Index.code(F), F.Address,
                        [&](uint64_t To) {
                          std::string Name;
                          if (const JITSpace::Placed *Other = findJIT(P, To)) {
                            if (Other->Start == To)
                              Name = printable(Other->Function->Name);
                          } else if (const Mapped *M = P.Executable.find(To);
                                     M && M->File) {
                            Name = M->File->nameAt(To - M->Bias);
                          }
                          if (!Name.empty())
                            Names[To] = std::move(Name);
                        });
  D.P.Functions[Place.Source->InProfile[F.Number]].NameAt = std::move(Names);
}

const Site &ProcessTable::unnamedCode() {
  HasUnnamedCode = true;
  return D.placeholder("[unnamed JIT code]", /*IsJIT=*/true);
}

const Site *ProcessTable::siteAt(Process &P, uint64_t Address) {
  if (const JITSpace::Placed *Place = findJIT(P, Address)) {
    if (!Place->Source->Sites.count(Place->Function->Number))
      nameTargets(P, *Place);
    return &Place->Source->siteAt(D, *Place->Function, Address - Place->Start);
  }
  const Mapped *M = P.Executable.find(Address);
  if (M && M->File)
    if (const Site *S = M->File->siteAt(Address - M->Bias))
      return S;
  // `perf inject` drops anonymous mappings.
  if (followLostFolder(P) || ((M || IsInjected) && followPerfMap(P)))
    return siteAt(P, Address);
  return M ? &unnamedCode() : nullptr;
}

const Site &ProcessTable::strayAt(const Process &P, uint64_t Address) {
  // The lowest address at which Linux usually lets a process map anything.
  constexpr uint64_t FirstAddress = 4096;
  if (Address > INT64_MAX)
    return D.placeholder("[kernel]");
  // `perf inject` has dropped the anonymous mappings, unless perf lost them.
  if (IsInjected && !HasGaps && !P.Executable.empty() &&
      Address >= FirstAddress)
    return unnamedCode();
  return D.placeholder("[unknown]");
}

std::vector<NativeFile *> ProcessTable::nativeFiles() {
  std::vector<NativeFile *> All;
  append_range(All, make_pointer_range(make_second_range(Files)));
  return All;
}

size_t ProcessTable::functionsToInject() const {
  size_t Dumped = 0;
  bool IsNeeded = false;
  for (const JITSource &Source : Sources)
    for (const CodeIndex::Function &F : Source.Index.functions()) {
      if (!F.InDump)
        continue;
      ++Dumped;
      const CodeIndex::Object *Owner = F.Owner;
      IsNeeded |= Source.InProfile[F.Number] != Profile::None &&
                  !(Owner->IsListed && Source.MappedImages.count(Owner->Id));
    }
  return IsNeeded && !IsInjected && !HasMoved ? Dumped : 0;
}

} // namespace jitsight::tool
