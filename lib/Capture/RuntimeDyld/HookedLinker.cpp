//===- HookedLinker.cpp - The plugin's way into RuntimeDyld ---------------===//

#include "Capture/RuntimeDyld/HookedLinker.h"
#include "Capture/Codegen/Codegen.h"
#include "Capture/Debugger.h"
#include "Capture/RuntimeDyld/LoadedObject.h"
#include "Runtime/Runtime.h"
#include "Support/Bytes.h"
#include "Support/MemoryProbe.h"
#include "Support/ProcFS.h"
#include "Support/System.h"

#include <atomic>

using namespace llvm;

namespace jitsight {
namespace {

/// The virtual methods of RuntimeDyld::LoadedObjectInfo.
struct InfoMethods {
  void (*Destroy)(const void *Info);
  void (*Delete)(const void *Info);
  uint64_t (*GetSectionLoadAddress)(const void *Info, const void *Section);
  void *GetLoadedSectionContents;
  UniquePointer (*Clone)(const void *Info);
};

const InfoMethods &methodsOf(const void *Info) {
  return *loadValue<const InfoMethods *>(Info);
}

struct InfoDeleter {
  void operator()(const void *Info) const { methodsOf(Info).Delete(Info); }
};

/// An object between loading and relocation.
struct HookedObject {
  HookedObject(const HookedLoad &Load, StringRef Bytes, StringRef Name);
  void place();

  /// The host may have freed these two, so they only serve as keys.
  const void *File;
  const char *Original;

  bool IsFromORC;
  /// Only ORC is known to keep the object and its info until it is linked.
  std::string CopyOfBytes, CopyOfName;
  std::unique_ptr<const void, InfoDeleter> CopyOfInfo;
  const void *Info;
  uint64_t SectionTable = 0;
  std::optional<LoadedObject> Loaded;
};

HookedObject::HookedObject(const HookedLoad &Load, StringRef Bytes,
                           StringRef Name)
    : File(Load.File), Original(Bytes.data()), IsFromORC(Load.Responsibility),
      Info(Load.Info) {
  if (Bytes.size() >= sizeof(ELF::Elf64_Ehdr))
    SectionTable = loadValue<ELF::Elf64_Ehdr>(Original).e_shoff;
  if (!IsFromORC) {
    Bytes = CopyOfBytes = Bytes;
    Name = CopyOfName = Name;
    CopyOfInfo.reset(Info = methodsOf(Info).Clone(Info).Pointer);
  }
  Loaded.emplace(Bytes, Name);
}

void HookedObject::place() {
  Loaded->place([&](size_t Index) {
    // A SectionRef.
    const void *Section[] = {
        Original + SectionTable + Index * sizeof(ELF::Elf64_Shdr), File};
    return methodsOf(Info).GetSectionLoadAddress(Info, Section);
  });
}

/// Links nest and move between threads, so this is found by its linker.
struct LinkerState {
  SmallVector<std::unique_ptr<HookedObject>, 1> Waiting;
  /// The owner of an object that LLVM's listener is yet to write, or 0.
  OwnerKey Provisional = 0;
  std::optional<DebuggerInterface> Debugger;
};

/// Its address stands for the hooks.
char TheHooks;

LinkerState *stateOfLinker(const void *Linker) {
  return static_cast<LinkerState *>(runtime::stateOf(Linker, &TheHooks));
}

/// Hosts make LLVM's perf listener before they link, so one look is enough.
bool hasDumpOfLLVM() {
  enum { Unknown, No, Yes };
  static std::atomic<int> Answer{Unknown};
  if (Answer == Unknown)
    Answer = hasMappedFile("/llvm-IR-jit-") ? Yes : No;
  return Answer == Yes;
}

void publishHooked(HookedObject &Object, LinkerState &State) {
  // The library knows more of it. MCJIT has told its listener by now, with the
  // object's bytes as the key.
  if (runtime::isObserved(Object.File) ||
      (!Object.IsFromORC &&
       runtime::refreshCode(reinterpret_cast<OwnerKey>(Object.Original))))
    return;

  // The memory manager may have moved the sections since they were loaded.
  Object.place();
  LoadedObject &Loaded = *Object.Loaded;
  if (!Loaded.read([&](uint64_t Address) {
        return !Loaded.isMoved() || isReadable(Address);
      }))
    return;
  CodeObject &Code = Loaded.Code;
  OwnerKey Owner = ownerOfHookedCode(Code.Functions.empty() ? 0 : Code.start());
  // Of two dumps that have a function, perf believes the later record, and ORC
  // calls its listeners after this.
  Code.IsProvisional =
      Object.IsFromORC && Loaded.needs().Profile && hasDumpOfLLVM();
  if (Code.IsProvisional)
    State.Provisional = Owner;
  Loaded.publish(Owner, /*IsRelocated=*/true);
}

} // namespace

uint64_t beforeHookedLoad() {
  runtime::beginLink();
  return monotonicTime();
}

LoadedObject *afterHookedLoad(const HostLLVM &LLVM, const HookedLoad &Load) {
  uint64_t LoadTime = monotonicTime() - Load.StartTime;
  ErrnoKeeper Errno;
  if (methodsOf(Load.Info).GetSectionLoadAddress !=
      LLVM.GetSectionLoadAddress) {
    runtime::warnOnce("layout",
                      "the host's RuntimeDyld is not laid out as in any LLVM "
                      "that we know, so its code is not recorded; link "
                      "JITSight's library into the host");
    return nullptr;
  }
  if (LLVM.BeginModule && !LLVM.SeesCodegen)
    possibleAdditions(LLVM);

  LinkerState *State = stateOfLinker(Load.Linker);
  if (!State) {
    auto New = std::make_unique<LinkerState>();
    if (!runtime::observe(Load.Linker, &TheHooks, New.get()))
      return nullptr;
    State = New.release();
  }
  StringRef Name = LLVM.GetObjectName ? LLVM.GetObjectName(Load.File) : "";
  HookedObject &Object =
      *State->Waiting.emplace_back(std::make_unique<HookedObject>(
          Load, LLVM.GetObjectData(Load.File), Name));
  Object.place();
  LoadedObject &Loaded = *Object.Loaded;
  Loaded.Code.Times.Link = LoadTime;
  if (Loaded.needs().Debugger)
    runtime::syncDebugger(State->Debugger.emplace(debuggerOf(LLVM)));
  if (Name.contains(".submodule"))
    Loaded.Lazy = std::make_unique<LazyStubs>();
  return &Loaded;
}

void afterHookedRelocation(const void *Linker, uint64_t StartTime) {
  uint64_t Time = StartTime ? monotonicTime() - StartTime : 0;
  ErrnoKeeper Errno;
  LinkerState *State = stateOfLinker(Linker);
  if (!State)
    return;
  // MCJIT relocates all its new objects together.
  for (const std::unique_ptr<HookedObject> &Object : State->Waiting) {
    Object->Loaded->Code.Times.Link += Time / State->Waiting.size();
    publishHooked(*Object, *State);
  }
  State->Waiting.clear();
}

void beforeHookedDelete(const void *Linker) {
  ErrnoKeeper Errno;
  std::unique_ptr<LinkerState> State(
      static_cast<LinkerState *>(runtime::stopObserving(Linker, &TheHooks)));
  if (State && State->Provisional)
    runtime::refreshCode(State->Provisional);
  if (State && State->Debugger)
    runtime::syncDebugger(*State->Debugger);
}

} // namespace jitsight
