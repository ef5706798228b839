//===- LoadedObject.cpp - An object that a linker has loaded --------------===//

#include "Capture/RuntimeDyld/LoadedObject.h"
#include "Capture/Details.h"
#include "Object/Functions.h"
#include "Runtime/Runtime.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace jitsight {

LoadedObject::LoadedObject(StringRef Bytes, StringRef BufferName)
    : Object(ELFObject::create(Bytes)), Needs(runtime::beginLink()) {
  Code.Name = objectName(BufferName, Object ? &*Object : nullptr);
  Code.WhyNoImage = "RuntimeDyld linked it, and images need JITLink";
}

void LoadedObject::place(function_ref<uint64_t(size_t)> AddressOf) {
  if (!Object) {
    runtime::warnOnce(
        "format", "'" + Code.Name +
                      "' is not ELF for x86-64 or AArch64; such objects are "
                      "not recorded under RuntimeDyld");
    return;
  }
  SmallVector<MovedCode, 4> AllCode;
  for (auto [Index, S] : llvm::enumerate(Object->sections())) {
    uint64_t Address = S.sh_flags & ELF::SHF_ALLOC ? AddressOf(Index) : 0;
    if (!Address)
      continue;
    if (ELFObject::isCode(S) && S.sh_size)
      AllCode.push_back({Address, Object->address(S).value_or(Address)});
    Object->setAddress(S, Address);
  }
  IsPlaced = true;
  if (llvm::all_of(AllCode,
                   [](MovedCode M) { return M.Address == M.WrittenAt; }))
    return;
  Moves.assign(AllCode.begin(), AllCode.end());
  llvm::sort(Moves,
             [](MovedCode A, MovedCode B) { return A.Address < B.Address; });
}

/// Stubs lie behind their section, and move with it.
uint64_t LoadedObject::whereWritten(uint64_t Address) const {
  const MovedCode *After = llvm::partition_point(
      Moves, [&](MovedCode M) { return M.Address <= Address; });
  if (After == Moves.begin())
    return Address;
  return Address - After[-1].Address + After[-1].WrittenAt;
}

bool LoadedObject::read(function_ref<bool(uint64_t)> IsLocalSection) {
  if (!IsPlaced)
    return false;
  readFunctions(*Object, Code);
  readDataSizes(*Object, Code.Sizes);
  for (const ELFObject::Section &S : Object->sections())
    if (ELFObject::isCode(S) && S.sh_size && Object->address(S)) {
      if (!IsLocalSection(*Object->address(S)))
        markOutOfReach(Needs, Code);
      break;
    }
  return true;
}

void LoadedObject::publish(OwnerKey Owner, bool IsRelocated,
                           IsGraphStubFn IsGraphStub) {
  if (IsRelocated && !Code.IsRemote) {
    findStubs(
        *Object, [&](uint64_t Address) { return whereWritten(Address); },
        IsGraphStub, Code, Lazy.get());
    sortFunctions(Code);
    if (isMoved())
      for (Function &F : Code.Functions)
        F.Bytes = reinterpret_cast<const uint8_t *>(whereWritten(F.Address));
  }
  readDetails(&*Object, Needs, Code);
  runtime::add(Owner, JITDylib, Code);
  // Second, since the listener refreshes the first object of an owner.
  if (Lazy)
    Lazy->publish(Owner, JITDylib, Code, Needs);
}

} // namespace jitsight
