//===- OwnDebugger.cpp - GDB's JIT interface, where the host has none -----===//
//
// gdb finds these two by name, and only if they are exported. Modules are
// opened locally, so nothing of the host's binds to them.
//
//===----------------------------------------------------------------------===//

#include "Capture/Debugger.h"

// NOLINTBEGIN(bugprone-reserved-identifier)
struct jit_descriptor {
  uint32_t Version, Action;
  void *Relevant, *First;
};
jit_descriptor __jit_debug_descriptor = {1, 0, nullptr, nullptr};

/// A debugger has a breakpoint here.
[[gnu::noinline]] void __jit_debug_register_code() {
  asm volatile("" ::: "memory");
}
// NOLINTEND(bugprone-reserved-identifier)
