//===- HookedLinker.h - The plugin's way into RuntimeDyld -------*- C++ -*-===//
//
// What the hooks on RuntimeDyldELF's virtual methods do, in any version of
// LLVM. An object is published when its frames are registered: then it is
// relocated, and cannot have run.
//
//===----------------------------------------------------------------------===//

#ifndef JITSIGHT_LIB_CAPTURE_RUNTIMEDYLD_HOOKEDLINKER_H
#define JITSIGHT_LIB_CAPTURE_RUNTIMEDYLD_HOOKEDLINKER_H

#include "Capture/HostLLVM.h"

namespace jitsight {

class LoadedObject;

/// One call of loadObject().
struct HookedLoad {
  const void *Linker, *File, *Info;
  /// ORC's MaterializationResponsibility, or null if the caller is not ORC.
  void *Responsibility;
  uint64_t StartTime;
};

/// Returns the time.
uint64_t beforeHookedLoad();
/// Returns null if the object will not be recorded.
LoadedObject *afterHookedLoad(const HostLLVM &LLVM, const HookedLoad &Load);
/// \p StartTime is when the first relocation was applied, or 0.
void afterHookedRelocation(const void *Linker, uint64_t StartTime);
/// This is no removal: ORC destroys its linker after each link.
void beforeHookedDelete(const void *Linker);

} // namespace jitsight

#endif // JITSIGHT_LIB_CAPTURE_RUNTIMEDYLD_HOOKEDLINKER_H
