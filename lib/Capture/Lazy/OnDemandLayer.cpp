//===- OnDemandLayer.cpp - Attaching to a CompileOnDemandLayer ------------===//
//
// The layer builds a stubs manager for each JITDylib, which learns of every
// stub and of its trampoline before either can run. So the builder is wrapped.
//
//===----------------------------------------------------------------------===//

#include "Capture/Details.h"
#include "Capture/LLVMVersions.h"
#include "Capture/Lazy/CallThrough.h"
#include "Capture/Session.h"
#include "Runtime/Runtime.h"

#include "llvm/ExecutionEngine/Orc/CompileOnDemandLayer.h"

using namespace llvm;
using namespace llvm::orc;

namespace jitsight {

JITSIGHT_EXPOSE_MEMBER(OnDemandMutexTag, CompileOnDemandLayer, CODLayerMutex);
JITSIGHT_EXPOSE_MEMBER(ResourcesTag, CompileOnDemandLayer, DylibResources);
JITSIGHT_EXPOSE_MEMBER(StubsBuilderTag, CompileOnDemandLayer,
                       BuildIndirectStubsManager);

namespace {

/// Owns the stubs that it records. It owns the trampolines too, since they
/// outlive the layer and nothing calls them once that is gone.
class WatchedStubsManager final : public IndirectStubsManager {
public:
  WatchedStubsManager(CompileOnDemandLayer &Layer,
                      std::unique_ptr<IndirectStubsManager> Inner)
      : Layer(Layer), Inner(std::move(Inner)) {}
  ~WatchedStubsManager() override { runtime::remove(key()); }

  Error createStub(StringRef Name, ExecutorAddr Target,
                   JITSymbolFlags Flags) override {
    return createStubs({{Name, {Target, Flags}}});
  }
  Error createStubs(const StubInitsMap &Stubs) override;

  ExecutorSymbolDef findStub(StringRef Name, bool ExportedOnly) override {
    return Inner->findStub(Name, ExportedOnly);
  }
  ExecutorSymbolDef findPointer(StringRef Name) override {
    return Inner->findPointer(Name);
  }
  Error updatePointer(StringRef Name, ExecutorAddr Target) override {
    return Inner->updatePointer(Name, Target);
  }

private:
  OwnerKey key() const { return reinterpret_cast<OwnerKey>(this); }
  const JITDylib *findJITDylib();
  void publish(CodeObject Code, NeedSet Needs);

  CompileOnDemandLayer &Layer;
  std::unique_ptr<IndirectStubsManager> Inner;
};

const JITDylib *WatchedStubsManager::findJITDylib() {
  std::lock_guard Guard(Layer.*pointerTo(OnDemandMutexTag()));
  for (auto &[JD, Resources] : Layer.*pointerTo(ResourcesTag()))
    if (&Resources.getISManager() == this)
      return JD;
  return nullptr;
}

void WatchedStubsManager::publish(CodeObject Code, NeedSet Needs) {
  if (Code.Functions.empty())
    return;
  const JITDylib *JD = findJITDylib();
  Code.Name = "<lazy calls>";
  Code.JITDylib = JD ? StringRef(JD->getName()) : StringRef();
  publishLazyCode(key(), JD, Needs, Code);
}

Error WatchedStubsManager::createStubs(const StubInitsMap &Stubs) {
  NeedSet Needs = runtime::beginLink();
  if (Error E = Inner->createStubs(Stubs))
    return E;
  CodeObject Made;
  for (const auto &Stub : Stubs) {
    CodeObject CallThrough;
    addCallThrough(CallThrough, Stub.second.first.getValue());
    publish(std::move(CallThrough), Needs);
    uint64_t Address = findStub(Stub.first(), false).getAddress().getValue();
    if (isLazyStub(Address))
      addStub(Made, Stub.first(), "@stub", Address, LazyStubSize);
  }
  publish(std::move(Made), Needs);
  return Error::success();
}

/// Lives in the layer, and is its observer.
class WatchingBuilder {
public:
  explicit WatchingBuilder(CompileOnDemandLayer &Layer)
      : Layer(Layer), Inner(std::move(Layer.*pointerTo(StubsBuilderTag()))) {
    runtime::observe(&Layer, this);
  }
  ~WatchingBuilder() { runtime::stopObserving(&Layer, this); }

  std::unique_ptr<IndirectStubsManager> build() {
    std::unique_ptr<IndirectStubsManager> Manager = Inner();
    if (!Manager)
      return nullptr;
    return std::make_unique<WatchedStubsManager>(Layer, std::move(Manager));
  }

private:
  CompileOnDemandLayer &Layer;
  CompileOnDemandLayer::IndirectStubsManagerBuilder Inner;
};

} // namespace

void attachToLayer(CompileOnDemandLayer &Layer) {
  std::lock_guard Guard(Layer.*pointerTo(OnDemandMutexTag()));
  if (runtime::isObserved(&Layer) ||
      hasRemoteExecutor(Layer.getExecutionSession()))
    return;
  Layer.*pointerTo(StubsBuilderTag()) =
      [Builder = std::make_shared<WatchingBuilder>(Layer)] {
        return Builder->build();
      };
}

} // namespace jitsight
