//===- Cut.h - Why a stack is not whole -------------------------*- C++ -*-===//

#ifndef JITSIGHT_TOOLS_JITSIGHT_UNWIND_CUT_H
#define JITSIGHT_TOOLS_JITSIGHT_UNWIND_CUT_H

#include <cstdint>

namespace jitsight::tool {

/// Recordings store these numbers.
enum class StackCut : uint8_t {
  No,
  StackCopy,      ///< The stack was deeper than what perf copied.
  NoRule,         ///< Code had neither an unwind rule nor a frame pointer.
  NoFile,         ///< The file of native code is gone, or has changed.
  Depth,          ///< The kernel followed no more frame pointers.
  NoFramePointer, ///< Only frame pointers were recorded, and code had none.
  AbsentPage,     ///< The kernel's copy ended at a page that was not in memory.
  OtherStack,     ///< A signal handler ran on a stack of its own.
  NoMapping,      ///< The stack has an address of which nothing is known.
  DeadEnd,        ///< Code had an unwind rule, which led to no caller.
  LongChain,      ///< A recording's perf.data had no room for more frames.
  Last = LongChain,
};

} // namespace jitsight::tool

#endif // JITSIGHT_TOOLS_JITSIGHT_UNWIND_CUT_H
