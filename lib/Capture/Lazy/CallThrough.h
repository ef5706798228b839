//===- CallThrough.h - The code that ORC writes for lazy calls --*- C++ -*-===//
//
// A call to a lazy function goes to a stub. At first that leads to a
// trampoline, and on to the resolver, which calls the compiler. OrcABISupport
// writes all three with no linker and tells nobody, so they are known here by
// their instructions.
//
//===----------------------------------------------------------------------===//

#ifndef JITSIGHT_LIB_CAPTURE_LAZY_CALLTHROUGH_H
#define JITSIGHT_LIB_CAPTURE_LAZY_CALLTHROUGH_H

#include "Model/CodeObject.h"

namespace jitsight {

constexpr uint32_t LazyStubSize = 8;

/// \p Address need not be readable.
bool isLazyStub(uint64_t Address);

/// If there is a trampoline at \p Address, adds to \p Code its block of
/// trampolines and their resolver, unless they are recorded already.
void addCallThrough(CodeObject &Code, uint64_t Address);

/// Records \p Code, which has only stubs, trampolines and resolvers.
void publishLazyCode(OwnerKey Owner, const void *JITDylib, NeedSet Needs,
                     CodeObject &Code);

} // namespace jitsight

#endif // JITSIGHT_LIB_CAPTURE_LAZY_CALLTHROUGH_H
