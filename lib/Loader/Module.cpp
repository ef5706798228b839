//===- Module.cpp - jitsight-llvm<major>.so -------------------------------===//
//
// It links no LLVM, and takes the host's.
//
//===----------------------------------------------------------------------===//

#include "jitsight/Export.h"

#include "Capture/Session.h"
#include "Loader/Loader.h"

#include "llvm/ExecutionEngine/Orc/ObjectLinkingLayer.h"
#include "llvm/Support/CommandLine.h"

#include <mutex>

using namespace llvm;
using namespace jitsight;

using Flag = cl::list<std::string>;

/// One for each setting. Never destroyed: threads may link during exit.
static std::vector<std::unique_ptr<Flag>> *Flags;

static void activate(const HostLLVM &LLVM, bool HasCounters) {
  static std::once_flag Once;
  std::call_once(Once, [&] {
    SmallVector<runtime::FlagValue, 8> Given;
    for (const std::unique_ptr<Flag> &Values : *Flags)
      if (!Values->empty())
        Given.push_back({Values->ArgStr, (*Values)[Values->size() - 1]});
    runtime::start(HasCounters ? runtime::Role::PreloadedWithCounters
                               : runtime::Role::Preloaded,
                   Given);
    if (HasCounters) {
      startCounters();
      precedeLLVMCrashHandler(LLVM);
    }
  });
}

static void afterLoad(const HostLLVM &LLVM, const HookedLoad &Load) {
  LoadedObject *Loaded = afterHookedLoad(LLVM, Load);
  if (Loaded && Load.Responsibility && LLVM.IsBoundToModule)
    noteOrigin(
        *static_cast<orc::MaterializationResponsibility *>(Load.Responsibility),
        *Loaded);
}

extern "C" {

JITSIGHT_API extern const ModuleInterface jitsight_module_v2;
const ModuleInterface jitsight_module_v2 = makeInterface(activate, afterLoad);

JITSIGHT_API void jitsight_module_start() {
  Flags = new std::vector<std::unique_ptr<Flag>>;
  // A second flag of one name is fatal.
  if (cl::getRegisteredOptions().count("jitsight"))
    return;
  auto *Category = new cl::OptionCategory("JITSight options");
  runtime::forEachFlag([&](StringRef Name, StringRef Value, StringRef Help) {
    Flags->push_back(std::make_unique<Flag>(
        Name, cl::desc(Help), cl::value_desc(Value), cl::cat(*Category)));
  });
}

JITSIGHT_API void jitsight_module_attach(void *Layer, LayerKind Kind) {
  switch (Kind) {
  case LayerKind::JITLink:
    return attachToLayer(*static_cast<orc::ObjectLinkingLayer *>(Layer));
  case LayerKind::JITLinkAsBase:
    return attachToLayer(static_cast<orc::ObjectLinkingLayer &>(
        *static_cast<orc::ObjectLayer *>(Layer)));
  case LayerKind::OnDemand:
    return attachToLayer(*static_cast<orc::CompileOnDemandLayer *>(Layer));
  }
}

JITSIGHT_API bool jitsight_module_adopt(void *Context, void *Graph,
                                        void *Responsibility) {
  return adoptLink(
      *static_cast<jitlink::JITLinkContext *>(Context),
      *static_cast<jitlink::LinkGraph *>(Graph),
      *static_cast<orc::MaterializationResponsibility *>(Responsibility));
}

} // extern "C"
