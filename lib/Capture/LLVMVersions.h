//===- LLVMVersions.h - What differs between LLVM 19 and 24 -----*- C++ -*-===//

#ifndef JITSIGHT_LIB_CAPTURE_LLVMVERSIONS_H
#define JITSIGHT_LIB_CAPTURE_LLVMVERSIONS_H

#include "Capture/PrivateMember.h"

#include "llvm/Config/llvm-config.h"
#include "llvm/ExecutionEngine/JITLink/JITLink.h"
#include "llvm/ExecutionEngine/Orc/ObjectLinkingLayer.h"
#include "llvm/ExecutionEngine/Orc/Shared/OrcRTBridge.h"
#if LLVM_VERSION_MAJOR >= 20
#include "llvm/ExecutionEngine/Orc/DylibManager.h"
#endif

namespace jitsight {

#if LLVM_VERSION_MAJOR >= 20
using LayerWithPlugins = llvm::orc::LinkGraphLinkingLayer;
#else
using LayerWithPlugins = llvm::orc::ObjectLinkingLayer;
#endif

/// What a layer's JITLinkContext, whose class is private, has behind its base.
struct LayerContextFields {
  LayerWithPlugins *Layer;
  std::vector<std::shared_ptr<LayerWithPlugins::Plugin>> Plugins;
  std::unique_ptr<llvm::orc::MaterializationResponsibility> MR;
  std::unique_ptr<llvm::MemoryBuffer> Input;
};

inline llvm::StringRef nameOf(const llvm::jitlink::Symbol &S) {
#if LLVM_VERSION_MAJOR >= 20
  return S.hasName() ? *S.getName() : llvm::StringRef();
#else
  return S.getName();
#endif
}

#if LLVM_VERSION_MAJOR < 20
JITSIGHT_EXPOSE_MEMBER(SectionOrdinalTag, llvm::jitlink::Section, SecOrdinal);
#endif

inline void setOrdinal(llvm::jitlink::Section &S, unsigned Ordinal) {
#if LLVM_VERSION_MAJOR >= 20
  S.setOrdinal(Ordinal);
#else
  S.*pointerTo(SectionOrdinalTag()) = Ordinal;
#endif
}

/// A plugin that is shown the object file of each link. LLVM's one callback for
/// that is deprecated, and has no successor yet.
class PluginWithInput : public llvm::orc::ObjectLinkingLayer::Plugin {
protected:
  /// Comes before modifyPassConfig(). \p Input is empty for a bare graph.
  virtual void notifyStarting(llvm::orc::MaterializationResponsibility &MR,
                              llvm::jitlink::LinkGraph &G,
                              llvm::StringRef Input) = 0;

private:
  void notifyMaterializing(llvm::orc::MaterializationResponsibility &MR,
                           llvm::jitlink::LinkGraph &G,
                           llvm::jitlink::JITLinkContext &,
                           llvm::MemoryBufferRef Input) final {
    notifyStarting(MR, G, Input.getBuffer());
  }
};

/// Whether JIT code calls back into ORC through something other than \p EPC
/// itself, as it does from another process.
inline bool dispatchesFromAfar(llvm::orc::ExecutorProcessControl &EPC) {
#if LLVM_VERSION_MAJOR >= 24
  llvm::orc::ExecutorAddr Context =
      EPC.getBootstrapSymbolsMap().lookup(llvm::orc::rt::DispatchCtxName);
#else
  llvm::orc::ExecutorAddr Context = EPC.getJITDispatchInfo().JITDispatchContext;
#endif
  return Context && Context != llvm::orc::ExecutorAddr::fromPtr(&EPC);
}

/// The address in the executor's program of each of \p Names, or 0. Empty on
/// failure.
inline llvm::SmallVector<llvm::orc::ExecutorAddr, 2>
lookUpInExecutor(llvm::orc::ExecutorProcessControl &EPC,
                 const llvm::orc::SymbolLookupSet &Names) {
#if LLVM_VERSION_MAJOR >= 23
  auto Manager = llvm::expectedToOptional(EPC.createDefaultDylibMgr());
  if (!Manager)
    return {};
  auto &Dylibs = **Manager;
#elif LLVM_VERSION_MAJOR >= 20
  auto &Dylibs = EPC.getDylibMgr();
#else
  auto &Dylibs = EPC;
#endif
  auto Program = llvm::expectedToOptional(Dylibs.loadDylib(nullptr));
  if (!Program)
    return {};

  llvm::SmallVector<llvm::orc::ExecutorAddr, 2> Addresses;
#if LLVM_VERSION_MAJOR >= 23
  if (auto Found =
          llvm::expectedToOptional(Dylibs.lookupSymbols(*Program, Names)))
    for (const auto &Each : *Found)
      Addresses.push_back(Each.value_or(llvm::orc::ExecutorAddr()));
#else
  auto Found =
      llvm::expectedToOptional(Dylibs.lookupSymbols({{*Program, Names}}));
  if (Found && Found->size() == 1)
    for (std::optional<llvm::orc::ExecutorSymbolDef> Each : Found->front())
      Addresses.push_back(Each ? Each->getAddress()
                               : llvm::orc::ExecutorAddr());
#endif
  return Addresses;
}

} // namespace jitsight

#endif // JITSIGHT_LIB_CAPTURE_LLVMVERSIONS_H
