//===- LazyStubs.cpp - The stubs of LLLazyJIT -----------------------------===//

#include "Capture/Lazy/LazyStubs.h"
#include "Capture/Details.h"
#include "Capture/Lazy/CallThrough.h"
#include "Runtime/Runtime.h"

#include "llvm/Support/xxhash.h"

#include <array>
#include <atomic>

using namespace llvm;

namespace jitsight {

/// Hashes of references that led to no stub. To look takes a system call, and
/// bodies keep referring to the same library functions and variables.
static std::array<std::atomic<uint64_t>, 2048> Misses;

void LazyStubs::noteReference(StringRef Name, uint64_t Address) {
  if (Address % LazyStubSize || !Seen.insert(Address).second ||
      runtime::overlaps(Address, Address + 1))
    return;
  // With the name, since a stub can get the address of something removed.
  uint64_t Hash = xxh3_64bits(Name) + Address / LazyStubSize;
  std::atomic<uint64_t> &Miss = Misses[Hash % Misses.size()];
  if (Miss.load(std::memory_order_relaxed) == Hash)
    return;
  if (isLazyStub(Address))
    addStub(Stubs, Name, "@stub", Address, LazyStubSize);
  else
    Miss.store(Hash, std::memory_order_relaxed);
}

void LazyStubs::publish(OwnerKey Owner, const void *JITDylib,
                        const CodeObject &Body, NeedSet Needs) {
  Stubs.Name = Body.Name;
  Stubs.JITDylib = Body.JITDylib;
  Stubs.Tier = Body.Tier;
  Stubs.Label = Body.Label;
  publishLazyCode(Owner, JITDylib, Needs, Stubs);
}

} // namespace jitsight
