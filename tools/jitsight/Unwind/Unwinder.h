//===- Unwinder.h - From a sample to its callers ----------------*- C++ -*-===//

#ifndef JITSIGHT_TOOLS_JITSIGHT_UNWIND_UNWINDER_H
#define JITSIGHT_TOOLS_JITSIGHT_UNWIND_UNWINDER_H

#include "Perf/Records.h"
#include "Unwind/Cut.h"
#include "Unwind/Rule.h"

#include "llvm/ADT/STLFunctionalExtras.h"

namespace jitsight::tool {

/// What is known of one address in code.
struct Site {
  std::optional<Rule> How;
  /// The code that ends with this byte, where it is at hand.
  llvm::StringRef CodeUpTo;
  /// Equal for the sites of one function, and of one stretch of unnamed code.
  uint32_t Function = 0;
  uint32_t Frame = 0;     ///< For the caller of unwind().
  bool IsDerived = false; ///< The rule is not from a table.
  bool IsStub = false;
  bool IsFileMissing = false, IsVDSO = false;
  bool IsRoot = false; ///< `main`, or the C library's start of a thread.
};

/// Returns null where there is no code.
using SiteFinder = llvm::function_ref<const Site *(uint64_t Address)>;

/// The address in user space at which \p S was taken, if it has one.
std::optional<uint64_t> userAddress(const Architecture &Arch,
                                    const perf::Sample &S);

/// Appends the callers of the last of \p Sites, which is the one at
/// userAddress(). A caller's site is that of its call's last byte. A null site
/// stands for a caller that frame pointers have skipped.
StackCut unwind(const Architecture &Arch, const perf::Sample &S,
                SiteFinder Find, llvm::SmallVectorImpl<const Site *> &Sites);

/// With a precise event, only the sample's own address is exact, and the stack
/// is that of a few instructions later. Makes \p Exact the first of \p Sites.
void undoSkid(const Site &Exact, llvm::SmallVectorImpl<const Site *> &Sites);

} // namespace jitsight::tool

#endif // JITSIGHT_TOOLS_JITSIGHT_UNWIND_UNWINDER_H
