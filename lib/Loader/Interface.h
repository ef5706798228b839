//===- Interface.h - Between the shim and its modules -----------*- C++ -*-===//
//
// jitsight-plugin.so, the shim, holds the hooks. When one of them first has
// something to record, it opens jitsight-runtime.so, which serves any LLVM and
// has a hidden copy of the little that it needs of one. jitsight-llvm<major>.so
// does all the same with the host's LLVM, and adds a JITLink plugin and lli's
// flags.
//
//===----------------------------------------------------------------------===//

#ifndef JITSIGHT_LIB_LOADER_INTERFACE_H
#define JITSIGHT_LIB_LOADER_INTERFACE_H

#include "Capture/AnyJITLink/HookedLink.h"
#include "Capture/Codegen/Hooks.h"
#include "Capture/RuntimeDyld/HookedLinker.h"

namespace jitsight {

/// Its symbol has a version, which must rise with any change to this struct or
/// to HostLLVM.
struct ModuleInterface {
  /// Applies the plugin's defaults. Call it first, and only when the host has
  /// parsed its command line.
  void (*Activate)(const HostLLVM &LLVM, bool HasCounters);
  CodegenObserver Codegen;

  /// See Capture/RuntimeDyld/HookedLinker.h.
  uint64_t (*BeforeLoad)();
  void (*AfterLoad)(const HostLLVM &LLVM, const HookedLoad &Load);
  void (*AfterRelocation)(const void *Linker, uint64_t StartTime);
  void (*BeforeDelete)(const void *Linker);
  void (*BeforeUnmap)(uint64_t Start, uint64_t End);

  decltype(beforeHookedLink) *BeforeLink;
  decltype(afterHookedLink) *AfterLink;
  decltype(forgetHookedLink) *ForgetLink;
};

constexpr char InterfaceSymbol[] = "jitsight_module_v2";

/// These three are only in a module for one LLVM.
constexpr char StartSymbol[] = "jitsight_module_start";
using StartFunction = void();
enum class LayerKind {
  JITLink,
  JITLinkAsBase, ///< The pointer is to the ObjectLayer within it.
  OnDemand,
};
constexpr char AttachSymbol[] = "jitsight_module_attach";
using AttachFunction = void(void *Layer, LayerKind Kind);
constexpr char AdoptSymbol[] = "jitsight_module_adopt";

} // namespace jitsight

#endif // JITSIGHT_LIB_LOADER_INTERFACE_H
