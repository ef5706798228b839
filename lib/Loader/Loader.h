//===- Loader.h - What the plugin's modules share ---------------*- C++ -*-===//

#ifndef JITSIGHT_LIB_LOADER_LOADER_H
#define JITSIGHT_LIB_LOADER_LOADER_H

#include "Capture/Codegen/Codegen.h"
#include "Loader/Interface.h"
#include "Runtime/Runtime.h"

namespace jitsight {

constexpr ModuleInterface
makeInterface(decltype(ModuleInterface::Activate) Activate,
              decltype(ModuleInterface::AfterLoad) AfterLoad) {
  return {Activate,
          {beginCodegen, visitInCodegen, endCodegen},
          beforeHookedLoad,
          AfterLoad,
          afterHookedRelocation,
          beforeHookedDelete,
          runtime::removeRange,
          beforeHookedLink,
          afterHookedLink,
          forgetHookedLink};
}

/// Prints the counters of -stats when the process ends.
void printCounters();
/// The same, or gives them to an LLVM that has statistics. Only for a module
/// that shares the host's LLVM.
void startCounters();

/// Has a crash name the JIT function and print the statistics.
void precedeLLVMCrashHandler(const HostLLVM &LLVM);

} // namespace jitsight

#endif // JITSIGHT_LIB_LOADER_LOADER_H
