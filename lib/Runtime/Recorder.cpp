//===- Recorder.cpp - From captured code to the outputs -------------------===//

#include "Runtime/Recorder.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace jitsight {

void Recorder::beforeFork() {
  Mutex.lock();
  Live.mutex().lock();
  PendingLabels.mutex().lock();
  LabelSource.mutex().lock();
  KnownObservers.mutex().lock();
  Names.mutex().lock();
  PendingTimes.mutex().lock();
  Process.beforeFork();
}

void Recorder::afterForkInParent() {
  PendingTimes.mutex().unlock();
  Names.mutex().unlock();
  KnownObservers.mutex().unlock();
  LabelSource.mutex().unlock();
  PendingLabels.mutex().unlock();
  Live.mutex().unlock();
  Mutex.unlock();
}

void Recorder::afterForkInChild() {
  Process.afterForkInChild();
  Live.forgetReaders();
  afterForkInParent();
}

void Recorder::startIfChild() {
  if (!Process.isIdleChild())
    return;
  Sinks.startChild(Process.startChild());
  updateNeeds();
}

NeedSet Recorder::beginLink() {
  // perf must see a child's dump before it sees new code merge with the old.
  if (Process.hasRunForkHandlers()) {
    ErrnoKeeper Errno;
    Lock Guard(Mutex);
    startIfChild();
  }
  return Needs.load(std::memory_order_relaxed);
}

void Recorder::updateNeeds() {
  NeedSet All = Options.Keep;
  All.Demangling = AnswersQueries;
  Sinks.addNeeds(All);
  Needs.store(All, std::memory_order_relaxed);
}

void Recorder::requireNames() {
  Lock Guard(Mutex);
  AnswersQueries = true;
  updateNeeds();
}

void Recorder::labelFromHost(CodeObject &Code) {
  Expected<std::string> Text = LabelSource.read();
  if (Text) {
    Code.Label = Code.save(std::move(*Text));
    return;
  }
  Lock Guard(Mutex);
  Warn.warnOnce("label-from", "label-from: " + toString(Text.takeError()) +
                                  "; code gets no label from it");
}

uint64_t Recorder::commit(OwnerKey Owner, const void *JITDylib,
                          CodeObject &Code) {
  ErrnoKeeper Errno;
  if (!Code.Times.Codegen)
    Code.Times.Codegen = PendingTimes.take(Code);
  if (LabelSource.isOn() && Code.Label.empty())
    labelFromHost(Code);
  // Demangling is slow, and other threads need not wait for it.
  Names.name(Code, Needs.load(std::memory_order_relaxed).Demangling);
  Lock Guard(Mutex);
  if (Code.IsRaw)
    for (const Function &F : Code.Functions)
      if (const StoredFunction *Old = Live.findOverlap(F.Address, F.end()))
        return Old->address();
  reportLostLabels();
  Live.removeOverlapped(Code, [&](const CodeObject &C) { Sinks.remove(C); });
  startIfChild();
  Live.add(Owner, JITDylib, Code, Options.Keep);
  Sinks.add(Code);
  updateNeeds();
  return 0;
}

void Recorder::remove(OwnerKey Owner) {
  PendingLabels.remove(Owner);
  if (Live.forgetIfEmpty(Owner))
    return;
  ErrnoKeeper Errno;
  Lock Guard(Mutex);
  Live.remove(Owner, [&](const CodeObject &C) { Sinks.remove(C); });
}

void Recorder::removeRange(uint64_t Start, uint64_t End) {
  if (Start >= End || !Live.overlaps(Start, End))
    return;
  ErrnoKeeper Errno;
  Lock Guard(Mutex);
  Live.removeRange(Start, End, [&](const CodeObject &C) { Sinks.remove(C); });
}

bool Recorder::removeRaw(uint64_t Address) {
  Lock Guard(Mutex);
  const StoredFunction *F = Live.find(Address);
  if (!F || !Live.hasObject(Address, [&](const StoredObject &Object) {
        return Object.isRaw() && &Object == &F->object();
      }))
    return false;
  remove(Address);
  return true;
}

void Recorder::releaseMemory(uint64_t Address, bool CouldRun) {
  if (Live.overlaps(Address, Address + 1)) {
    ErrnoKeeper Errno;
    Lock Guard(Mutex);
    if (CouldRun)
      removeRange(Address, Address + 1);
    else if (const StoredFunction *F = Live.find(Address))
      Live.withdraw(*F, [&](const CodeObject &C) { Sinks.withdraw(C); });
  }
  Sinks.releaseMemory(Address);
}

void Recorder::transfer(OwnerKey To, OwnerKey From) {
  Live.transfer(To, From);
  PendingLabels.release(From);
}

/// Not at once, since ORC releases a tracker under its session lock.
void Recorder::reportLostLabels() {
  if (PendingLabels.takeLoss())
    Warn.warnOnce("labels",
                  "a ResourceTracker with a tier or label was released before "
                  "any code was linked under it, so they are lost; keep the "
                  "tracker until its code has been looked up");
}

bool Recorder::refreshCode(OwnerKey Owner) {
  uint64_t Address = 0;
  bool HasObject = Live.hasObject(Owner, [&](const StoredObject &First) {
    Address = First.isProvisional() ? First.start() : 0;
    return true;
  });
  if (Address) {
    ErrnoKeeper Errno;
    Lock Guard(Mutex);
    Sinks.refreshCode(Address);
  }
  return HasObject;
}

void Recorder::syncDebugger(DebuggerInterface Interface) {
  ErrnoKeeper Errno;
  Lock Guard(Mutex);
  Sinks.syncDebugger(Interface);
}

void Recorder::configure(Settings New) {
  ErrnoKeeper Errno;
  Lock Guard(Mutex);
  OutputSet Before = Options.outputs(), After = New.outputs();
  Options = std::move(New);
  Additions = Options.Add;
  LabelSource.setVariable(Options.LabelVariable);
  Live.keepHistory(After.count(OutputKind::Statistics));
  Sinks.settingsChanged();
  if (!std::includes(Before.begin(), Before.end(), After.begin(), After.end()))
    startIfChild();
  updateNeeds();
}

void Recorder::addOutput(const void *Id, std::unique_ptr<Output> O) {
  Lock Guard(Mutex);
  Sinks.insert(Id, std::move(O));
  updateNeeds();
}

void Recorder::removeOutput(const void *Id) {
  std::unique_ptr<Output> Removed; // Destroyed outside the lock.
  Lock Guard(Mutex);
  Removed = Sinks.extract(Id);
  updateNeeds();
}

Expected<std::string> Recorder::saveFile(StringRef Name, StringRef Contents) {
  ErrnoKeeper Errno;
  beginLink();
  Lock Guard(Mutex);
  return Sinks.saveFile(Name, Contents);
}

void Recorder::finishOutputs() {
  Process.beginFinish();
  Warn.useStderr();
  reportLostLabels();
  Sinks.finish();
}

} // namespace jitsight
