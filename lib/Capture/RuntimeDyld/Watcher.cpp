//===- Watcher.cpp - The library's way into RuntimeDyld -------------------===//

#include "Capture/RuntimeDyld/Watcher.h"
#include "Capture/Debugger.h"
#include "Capture/RuntimeDyld/HookedLinker.h"
#include "Runtime/Runtime.h"
#include "Support/MemoryProbe.h"

#include "llvm/ExecutionEngine/JITEventListener.h"

#include <atomic>

using namespace llvm;

namespace jitsight {

/// Its address stands for this copy of the library.
static char ThisCopy;

/// How many objects watchers have seen loaded, on any thread.
static std::atomic<uint64_t> LinkCount{0};

LoadedObject *findWatched(const object::ObjectFile &File) {
  return static_cast<LoadedObject *>(runtime::stateOf(&File, &ThisCopy));
}

void placeSections(LoadedObject &Loaded, const object::ObjectFile &File,
                   const RuntimeDyld::LoadedObjectInfo &Info) {
  object::section_iterator Section = File.section_begin();
  size_t At = 0;
  Loaded.place([&](size_t Index) {
    for (; At < Index; ++At)
      ++Section;
    return Info.getSectionLoadAddress(*Section);
  });
}

FinalizationWatcher::FinalizationWatcher(OwnerKey Owner, bool IsProvisional)
    : Owner(Owner), IsProvisional(IsProvisional) {
  runtime::observe(reinterpret_cast<const void *>(Owner), this);
}

FinalizationWatcher::~FinalizationWatcher() {
  noteFinalized(/*Succeeded=*/false);
  runtime::remove(Owner);
  runtime::stopObserving(reinterpret_cast<const void *>(Owner), this);
}

void FinalizationWatcher::noteObject(const object::ObjectFile &File) {
  uint64_t LoadTime = monotonicTime() - StartTime;
  auto Loaded =
      std::make_unique<LoadedObject>(File.getData(), File.getFileName());
  if (Loaded->needs().Debugger)
    runtime::syncDebugger(linkedDebugger());
  Loaded->Code.IsProvisional = IsProvisional;
  Loaded->Code.Times.Link = LoadTime;
  // A failed link frees its object first, so the address may still be observed.
  runtime::stopObserving(&File, &ThisCopy);
  if (runtime::observe(&File, &ThisCopy, Loaded.get()))
    Waiting.push_back({&File, std::move(Loaded)});
  LinksBefore = ++LinkCount;
  LoadedTime = monotonicTime();
}

void FinalizationWatcher::noteFinalized(bool Succeeded) {
  // Relocation follows the lookup of symbols with no call in between, and that
  // lookup may have compiled other objects.
  if (!Waiting.empty() && LinkCount == LinksBefore)
    Waiting.back().Loaded->Code.Times.Link += monotonicTime() - LoadedTime;
  for (const WaitingObject &W : Waiting) {
    runtime::stopObserving(W.File, &ThisCopy, W.Loaded.get());
    if (Succeeded && W.Loaded->read([&](uint64_t Section) {
          return CodeSections.contains(Section);
        }))
      W.Loaded->publish(Owner, /*IsRelocated=*/true);
  }
  Waiting.clear();
  CodeSections = {};
}

namespace {

class Listener final : public JITEventListener {
public:
  void notifyObjectLoaded(ObjectKey Key, const object::ObjectFile &File,
                          const RuntimeDyld::LoadedObjectInfo &Info) override {
    // MCJIT's key is the object's buffer, and ORC's is its memory manager.
    bool IsRelocated =
        Key != reinterpret_cast<uintptr_t>(File.getData().data());

    // Of two dumps that have a function, perf believes the later record, and
    // the listener before us may be LLVM's.
    if (IsRelocated && runtime::refreshCode(Key))
      return;

    LoadedObject Loaded(File.getData(), File.getFileName());
    if (Loaded.needs().Debugger)
      runtime::syncDebugger(linkedDebugger());
    placeSections(Loaded, File, Info);
    CodeObject &Code = Loaded.Code;
    Code.IsProvisional = !IsRelocated;
    if (!Loaded.read(isReadable))
      return;
    uint64_t Start = Code.Functions.empty() ? 0 : Code.start();
    OwnerKey Hooked = ownerOfHookedCode(Start);
    // The plugin has been first, but is not told when the code is freed.
    if (IsRelocated && runtime::hasObject(Hooked, Start)) {
      runtime::transfer(Key, Hooked);
      runtime::refreshCode(Key);
    } else if (!runtime::hasObject(Key, Start)) {
      Loaded.publish(Key, IsRelocated);
    }
  }

  void notifyFreeingObject(ObjectKey Key) override {
    // ORC holds its layer's lock here, so a watcher removes its own objects.
    if (!runtime::isObserved(reinterpret_cast<const void *>(Key)))
      runtime::remove(Key);
  }
};

} // namespace

JITEventListener &theListener() {
  static auto *Instance = new Listener;
  return *Instance;
}

} // namespace jitsight
