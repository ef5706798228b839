//===- CallThrough.cpp - The code that ORC writes for lazy calls ----------===//

#include "Capture/Lazy/CallThrough.h"
#include "Capture/Details.h"
#include "Object/Functions.h"
#include "Runtime/Runtime.h"
#include "Support/Bytes.h"
#include "Support/MemoryProbe.h"
#include "Support/System.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/BinaryFormat/Dwarf.h"

using namespace llvm;
using namespace llvm::dwarf;

namespace jitsight {

static constexpr StringLiteral ResolverName = "orc.resolver@stub";

template <typename T> static T codeAt(uint64_t Address) {
  return loadValue<T>(reinterpret_cast<const void *>(Address));
}

// The resolver goes on to the function and never returns to the trampoline. So
// its rules lead past that, to the caller of the stub.

#ifdef __x86_64__

/// jmp *pointer(%rip), and two invalid bytes.
static bool hasStubCode(uint64_t Bytes) {
  return (Bytes & 0xFFFF00000000FFFF) == 0xF1C40000000025FF;
}

static constexpr uint32_t TrampolineSize = 8, ResolverSize = 0x6C;

/// call *pointer(%rip), and two invalid bytes.
static uint64_t pointerOfTrampoline(uint64_t Address) {
  if ((codeAt<uint64_t>(Address) & 0xFFFF00000000FFFF) != 0xF1C40000000015FF)
    return 0;
  return Address + 6 + codeAt<int32_t>(Address + 2);
}

/// From push %rbp and mov %rsp, %rbp, to pop %rbp and ret.
static bool hasResolverCode(uint64_t Address) {
  return codeAt<uint32_t>(Address) == 0xE5894855 &&
         codeAt<uint16_t>(Address + ResolverSize - 2) == 0xC35D;
}

static constexpr uint8_t RBP = 6, RSP = 7;
// clang-format off
static constexpr uint8_t ResolverRules[] = {
    DW_CFA_def_cfa_offset, 16,
    DW_CFA_advance_loc | 1, DW_CFA_def_cfa_offset, 24, DW_CFA_offset | RBP, 3,
    DW_CFA_advance_loc | 3, DW_CFA_def_cfa_register, RBP,
    DW_CFA_advance_loc1, ResolverSize - 5,
    DW_CFA_def_cfa, RSP, 16, DW_CFA_same_value, RBP};
// clang-format on

#else

/// ldr x16, pointer and br x16.
static bool hasStubCode(uint64_t Bytes) {
  return (Bytes & 0xFFFFFFFFFF00001F) == 0xD61F020058000010;
}

static constexpr uint32_t TrampolineSize = 12, ResolverSize = 0x110;

/// mov x17, x30, then ldr x16, pointer and blr x16.
static uint64_t pointerOfTrampoline(uint64_t Address) {
  auto Load = codeAt<uint32_t>(Address + 4);
  if (codeAt<uint32_t>(Address) != 0xAA1E03F1 ||
      (Load & 0xFF00001F) != 0x58000010 ||
      codeAt<uint32_t>(Address + 8) != 0xD63F0200)
    return 0;
  return Address + 4 + SignExtend64<19>(Load >> 5) * 4;
}

/// From stp x29, x17 and mov x29, sp, to ldp x29, x30 and ret x17.
static bool hasResolverCode(uint64_t Address) {
  return codeAt<uint64_t>(Address) == 0x910003FDA9BF47FD &&
         codeAt<uint64_t>(Address + ResolverSize - 8) == 0xD65F0220A8C17BFD;
}

static constexpr uint8_t X17 = 17, FP = 29, LR = 30, SP = 31;
// clang-format off
static constexpr uint8_t ResolverRules[] = {
    DW_CFA_register, LR, X17,
    DW_CFA_advance_loc | 4, DW_CFA_def_cfa_offset, 16,
    DW_CFA_offset | FP, 4, DW_CFA_offset | LR, 2,
    DW_CFA_advance_loc | 4, DW_CFA_def_cfa_register, FP,
    DW_CFA_advance_loc2, (ResolverSize - 12) % 256, (ResolverSize - 12) / 256,
    DW_CFA_def_cfa, SP, 0, DW_CFA_same_value, FP, DW_CFA_same_value, LR};
// clang-format on

#endif

bool isLazyStub(uint64_t Address) {
  return Address % LazyStubSize == 0 && isReadable(Address) &&
         hasStubCode(codeAt<uint64_t>(Address));
}

/// Whether \p Size bytes at \p Address can be read, and are in one page.
static bool isInReadablePage(uint64_t Address, uint64_t Size) {
  return Address % pageSize() + Size <= pageSize() && isReadable(Address);
}

void addCallThrough(CodeObject &Code, uint64_t Address) {
  if (runtime::overlaps(Address, Address + 1) ||
      !isInReadablePage(Address, TrampolineSize))
    return;
  // Trampolines fill a page from its start, and end in the resolver's address.
  uint64_t Page = alignDown(Address, pageSize());
  uint64_t Pointer = pointerOfTrampoline(Address);
  if (Pointer <= Address || Pointer + sizeof(uint64_t) > Page + pageSize() ||
      pointerOfTrampoline(Page) != Pointer)
    return;
  auto Add = [&](StringRef Name, uint64_t Start, uint32_t Size) {
    Code.Functions.push_back({Name, Name, Start, Size, /*IsStub=*/true});
  };
  Add("orc.trampolines@stub", Page, alignDown(Pointer - Page, TrampolineSize));
  auto Resolver = codeAt<uint64_t>(Pointer);
  if (isInReadablePage(Resolver, ResolverSize) && hasResolverCode(Resolver))
    Add(ResolverName, Resolver, ResolverSize);
}

static void addResolverRules(CodeObject &Code) {
  Details &D = Code.Detail;
  for (auto [F, Frame] : llvm::zip(Code.Functions, D.FrameOf))
    if (F.Name == ResolverName) {
      Frame.Instructions = {static_cast<uint32_t>(D.FrameBytes.size()),
                            sizeof(ResolverRules)};
      appendBytes(D.FrameBytes, ResolverRules);
    }
}

void publishLazyCode(OwnerKey Owner, const void *JITDylib, NeedSet Needs,
                     CodeObject &Code) {
  llvm::erase_if(Code.Functions, [](const Function &F) {
    return runtime::overlaps(F.Address, F.end());
  });
  if (Code.Functions.empty())
    return;
  sortFunctions(Code);
  // Raw code is refused where another thread has just recorded the same.
  Code.IsRaw = true;
  readDetails(nullptr, Needs, Code);
  addResolverRules(Code);
  runtime::add(Owner, JITDylib, Code);
}

} // namespace jitsight
