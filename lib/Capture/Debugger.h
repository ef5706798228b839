//===- Debugger.h - Finding GDB's JIT interface -----------------*- C++ -*-===//

#ifndef JITSIGHT_LIB_CAPTURE_DEBUGGER_H
#define JITSIGHT_LIB_CAPTURE_DEBUGGER_H

#include "Capture/HostLLVM.h"
#include "Model/Output.h"

// NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" {
struct jit_descriptor;
[[gnu::visibility("default")]] extern jit_descriptor __jit_debug_descriptor;
[[gnu::visibility("default")]] void __jit_debug_register_code();
}
// NOLINTEND(bugprone-reserved-identifier)

namespace jitsight {

/// That of the LLVM that this copy is bound to. The plugin's modules have one
/// of their own, for a process in which they find none.
inline DebuggerInterface linkedDebugger() {
  return {&__jit_debug_descriptor, __jit_debug_register_code};
}

inline DebuggerInterface debuggerOf(const HostLLVM &LLVM) {
  if (!LLVM.DebuggerList || !LLVM.NotifyDebugger)
    return linkedDebugger();
  return {LLVM.DebuggerList.Address, LLVM.NotifyDebugger};
}

} // namespace jitsight

#endif // JITSIGHT_LIB_CAPTURE_DEBUGGER_H
