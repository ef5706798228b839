//===- LinkObserver.cpp - Recording what JITLink links --------------------===//
//
// Reads after fixups, and publishes when the memory is final and before ORC
// lets anyone call the code. No callback ever returns an error.
//
//===----------------------------------------------------------------------===//

#include "jitsight/JITSight.h"

#include "Capture/Codegen/Codegen.h"
#include "Capture/Debugger.h"
#include "Capture/Details.h"
#include "Capture/JITLink/GraphReader.h"
#include "Capture/JITLink/ImageSpace.h"
#include "Capture/LLVMVersions.h"
#include "Capture/Lazy/LazyStubs.h"
#include "Capture/Session.h"
#include "Format/Wire.h"
#include "Runtime/Runtime.h"
#include "Support/Bytes.h"
#include "Support/MemoryProbe.h"
#include "Support/System.h"

using namespace llvm;
using namespace llvm::jitlink;
using namespace llvm::orc;

namespace jitsight {

JITSIGHT_EXPOSE_MEMBER(LayerMutexTag, LayerWithPlugins, LayerMutex);
JITSIGHT_EXPOSE_MEMBER(PluginsTag, LayerWithPlugins, Plugins);

JITDylib &hostJITDylib(JITDylib &JD) {
  StringRef Name = JD.getName();
  JITDylib *Outer = Name.consume_back(".impl")
                        ? JD.getExecutionSession().getJITDylibByName(Name)
                        : nullptr;
  return Outer ? *Outer : JD;
}

bool hasRemoteExecutor(ExecutionSession &ES) {
  return ES.getExecutorProcessControl().getBootstrapSymbolsMap().count(
      "__llvm_orc_SimpleRemoteEPC_dispatch_ctx");
}

namespace {

using ActionArguments = shared::WrapperFunctionCall::ArgDataBufferType;

/// Our part in a remote executor. Both are null if it has none.
struct ExecutorPart {
  ExecutorAddr Add, Remove;
};

ExecutorPart findExecutorPart(ExecutionSession &ES) {
  SymbolLookupSet Names(
      {ES.intern(ExecutorAddName), ES.intern(ExecutorRemoveName)},
      orc::SymbolLookupFlags::WeaklyReferencedSymbol);
  auto Found = lookUpInExecutor(ES.getExecutorProcessControl(), Names);
  return Found.size() == 2 ? ExecutorPart{Found[0], Found[1]} : ExecutorPart();
}

/// The start of the object that this thread has added, until its link is over.
thread_local uint64_t JustAdded;
thread_local bool WasJustAnnounced;

/// Held by a pass, since JITLink destroys those when a link is over.
struct EndOfLink {
  ~EndOfLink() {
    JustAdded = 0;
    // A plugin that comes after ours may have announced the code.
    if (std::exchange(WasJustAnnounced, false))
      runtime::syncDebugger(linkedDebugger());
  }
};

/// Keeps the registry from pointing into memory that is freed unannounced: when
/// a link fails after notifyEmitted(), or the host has removed the plugin.
ActionResult forgetFreedCode(const char *Arguments, size_t) {
  auto Address = loadValue<uint64_t>(Arguments);
  runtime::releaseMemory(Address, /*CouldRun=*/Address != JustAdded);
  return ActionSucceeded;
}

shared::WrapperFunctionCall callWithAddressOf(const CodeObject &Code,
                                              ExecutorAddr Callee) {
  ActionArguments Arguments;
  appendValue(Arguments, Code.start());
  return {Callee, std::move(Arguments)};
}

struct Link {
  Link(MaterializationResponsibility &MR, LinkGraph &G, StringRef Input,
       NeedSet Needs)
      : MR(MR), Needs(Needs),
        Reader(G, Input, /*WithData=*/Needs.Image || Needs.Debugger, Code) {}

  MaterializationResponsibility &MR;
  NeedSet Needs;
  CodeObject Code;
  GraphReader Reader;
  ImageSpace Space;
  std::unique_ptr<LazyStubs> Stubs; ///< Only for a lazy body.
  /// When the linker last got the turn back, from us or from a lookup.
  uint64_t Resumed = monotonicTime();
  void pause() { Code.Times.Link += monotonicTime() - Resumed; }
  void resume() { Resumed = monotonicTime(); }

  bool IsSent = false; ///< To our part in a remote executor.
};

class LinkObserver final : public PluginWithInput {
public:
  /// While it lives, it is the observer of \p Layer, if there is one.
  explicit LinkObserver(const void *Layer = nullptr) : Layer(Layer) {}
  ~LinkObserver() override { runtime::stopObserving(Layer, this); }

  void notifyStarting(MaterializationResponsibility &MR, LinkGraph &G,
                      StringRef Input) override {
    auto L = std::make_unique<Link>(MR, G, Input, runtime::beginLink());
    if (L->Needs.Debugger)
      runtime::syncDebugger(linkedDebugger());
    if (runtime::observe(&MR, this, L.get()))
      std::ignore = L.release();
  }

  void modifyPassConfig(MaterializationResponsibility &MR, LinkGraph &,
                        PassConfiguration &Config) override;
  Error notifyEmitted(MaterializationResponsibility &MR) override;

  Error notifyFailed(MaterializationResponsibility &MR) override {
    takeLink(MR);
    return Error::success();
  }

  Error notifyRemovingResources(JITDylib &, ResourceKey Key) override {
    runtime::remove(Key);
    return Error::success();
  }

  void notifyTransferringResources(JITDylib &, ResourceKey To,
                                   ResourceKey From) override {
    runtime::transfer(To, From);
  }

  /// The first call waits for the executor, so it must come early: once memory
  /// is allocated, a link may go on in the thread that reads the answers.
  bool hasExecutorPart(ExecutionSession &ES) {
    std::call_once(AskedExecutor, [&] { Executor = findExecutorPart(ES); });
    return Executor.Add && Executor.Remove;
  }

private:
  std::unique_ptr<Link> takeLink(MaterializationResponsibility &MR) {
    return std::unique_ptr<Link>(
        static_cast<Link *>(runtime::stopObserving(&MR, this)));
  }

  void readLocal(LinkGraph &G, Link &L);
  void readRemote(LinkGraph &G, Link &L);

  const void *Layer;

  std::once_flag AskedExecutor;
  ExecutorPart Executor;

  /// Set when room for an image was in vain, so that no more memory is wasted.
  std::atomic<bool> CannotMapImages{false};
};

uint64_t sizeOfUnwindTables(const ELFObject *Object) {
  uint64_t Size = 0;
  for (StringRef Name : {".eh_frame", ".debug_frame"})
    if (const auto *S = Object ? Object->findData(Name) : nullptr)
      Size += Object->contents(*S).size();
  return Size;
}

void LinkObserver::modifyPassConfig(MaterializationResponsibility &MR,
                                    LinkGraph &G, PassConfiguration &Config) {
  auto *L = static_cast<Link *>(runtime::stateOf(&MR, this));
  if (!L)
    return;
  L->Code.IsRemote = hasRemoteExecutor(MR.getExecutionSession());
  if (L->Code.IsRemote && L->Needs.Profile) {
    L->IsSent = hasExecutorPart(MR.getExecutionSession());
    if (!L->IsSent)
      runtime::warnOnce(
          "executor",
          "the remote executor lacks JITSight, so its code gets sizes "
          "but no profile; start it with jitsight-plugin.so in "
          "LD_PRELOAD");
  }

  if (L->Needs.Image && !L->Code.IsRemote && !CannotMapImages)
    Config.PostPrunePasses.push_back([L](LinkGraph &G) {
      L->Space.reserve(G, sizeOfUnwindTables(L->Reader.object()));
      return Error::success();
    });
  // In between, the linker waits for its symbols, which may be compiled then.
  if (!G.external_symbols().empty()) {
    Config.PostAllocationPasses.push_back([L](LinkGraph &) {
      L->pause();
      return Error::success();
    });
    Config.PreFixupPasses.push_back([L](LinkGraph &) {
      L->resume();
      return Error::success();
    });
  }
  Config.PostFixupPasses.push_back([this, L, End = EndOfLink()](LinkGraph &G) {
    L->pause();
    L->Reader.read(G);
    if (!L->Code.Functions.empty())
      L->Code.IsRemote ? readRemote(G, *L) : readLocal(G, *L);
    L->resume();
    return Error::success();
  });
}

void LinkObserver::readLocal(LinkGraph &G, Link &L) {
  MaterializationResponsibility &MR = L.MR;
  CodeObject &Code = L.Code;
  if (!L.Reader.isLinkedInPlace()) {
    // Either the memory is mapped twice, or it is not in this process at all.
    Code.IsRemote = dispatchesFromAfar(
        MR.getExecutionSession().getExecutorProcessControl());
    Code.WhyNoImage = "its memory is mapped twice";
    CannotMapImages = true;
  } else if (L.Needs.Image && !CannotMapImages) {
    L.Space.locate(G, Code);
  }

  readDetails(L.Reader.object(), L.Needs, Code);
  JITDylib &JD = MR.getTargetJITDylib();
  if (L.Reader.isLinkedInPlace() && &hostJITDylib(JD) != &JD) {
    L.Stubs = std::make_unique<LazyStubs>();
    for (const Symbol *S : G.external_symbols())
      L.Stubs->noteReference(nameOf(*S), S->getAddress().getValue());
  }
  // Deallocation actions run last to first.
  if (!Code.IsRemote)
    G.allocActions().insert(
        G.allocActions().begin(),
        {{}, callWithAddressOf(Code, ExecutorAddr::fromPtr(&forgetFreedCode))});
}

void LinkObserver::readRemote(LinkGraph &G, Link &L) {
  MaterializationResponsibility &MR = L.MR;
  CodeObject &Code = L.Code;
  NeedSet Needs;
  Needs.Lines = L.IsSent || L.Needs.Lines;
  Needs.Unwind = L.IsSent;
  readDetails(L.Reader.object(), Needs, Code);
  if (!L.IsSent)
    return;

  JITDylib &JD = hostJITDylib(MR.getTargetJITDylib());
  consumeError(MR.withResourceKeyDo(
      [&](ResourceKey Key) { runtime::applyLabels(Key, &JD, Code); }));
  ActionArguments Encoded;
  encode(Code, Destination::Executor, Encoded);
  G.allocActions().insert(G.allocActions().begin(),
                          {{Executor.Add, std::move(Encoded)},
                           callWithAddressOf(Code, Executor.Remove)});
}

Error LinkObserver::notifyEmitted(MaterializationResponsibility &MR) {
  std::unique_ptr<Link> L = takeLink(MR);
  if (!L)
    return Error::success();
  L->pause();
  CodeObject &Code = L->Code;
  JITDylib &JD = hostJITDylib(MR.getTargetJITDylib());
  Code.JITDylib = JD.getName();
  if (!L->Reader.isLinkedInPlace() && !Code.Functions.empty() &&
      !hasRemoteExecutor(MR.getExecutionSession()) &&
      (Code.IsRemote || !isReadable(Code.start())))
    markOutOfReach(L->Needs, Code);
  if (errorToBool(MR.withResourceKeyDo(
          [&](ResourceKey Key) { runtime::applyLabels(Key, &JD, Code); })))
    return Error::success();

  // A tracker's key holds only under the session's lock, where we must not wait
  // for a file. So the link owns its code until that is written.
  auto Self = reinterpret_cast<OwnerKey>(L.get());
  if (L->Stubs)
    L->Stubs->publish(Self, &JD, Code, L->Needs);
  runtime::add(Self, &JD, Code);
  if (errorToBool(MR.withResourceKeyDo(
          [&](ResourceKey Key) { runtime::transfer(Key, Self); })))
    runtime::remove(Self);
  JustAdded = Code.Functions.empty() ? 0 : Code.start();
  WasJustAnnounced = L->Needs.Debugger;
  return Error::success();
}

} // namespace

std::shared_ptr<ObjectLinkingLayer::Plugin> createPlugin() {
  hookLinkedCodegen();
  return std::make_shared<LinkObserver>();
}

static void attachTo(LayerWithPlugins &Layer) {
  // Under the lock, no thread finds an observer before the plugin is in place.
  std::unique_lock Guard(Layer.*pointerTo(LayerMutexTag()));
  if (runtime::isObserved(&Layer))
    return;
  auto Plugin = std::make_shared<LinkObserver>(&Layer);
  runtime::observe(&Layer, Plugin.get());
  (Layer.*pointerTo(PluginsTag())).push_back(Plugin);
  Guard.unlock();
  if (hasRemoteExecutor(Layer.getExecutionSession()))
    Plugin->hasExecutorPart(Layer.getExecutionSession());
}

void attachToLayer(ObjectLinkingLayer &Layer) { attachTo(Layer); }

bool adoptLink(JITLinkContext &Context, LinkGraph &G,
               MaterializationResponsibility &MR) {
  auto &Fields = *reinterpret_cast<LayerContextFields *>(
      reinterpret_cast<char *>(&Context) + sizeof(JITLinkContext));
  if (Fields.MR.get() != &MR)
    return false;
  attachTo(*Fields.Layer);
  // The link has taken its copy of the layer's plugins.
  auto Plugin = std::make_shared<LinkObserver>();
  Plugin->notifyStarting(MR, G, Fields.Input ? Fields.Input->getBuffer() : "");
  Fields.Plugins.push_back(std::move(Plugin));
  return true;
}

} // namespace jitsight
