//===- ContextHooks.cpp - Noticing every link of a JITLink layer ----------===//

#include "Loader/Shim/Shim.h"
#include "Support/System.h"

#include <cstring>
#include <elf.h>

using namespace llvm;

/// Not a constant, so that the tests can make it wrong in a copy of the plugin.
extern "C" {
LLVM_REQUIRE_CONSTANT_INITIALIZATION jitsight::JITLinkLayout jitsight_layout;
}

namespace jitsight::shim {
namespace {

enum ContextMethod { Delete, Finalize, Configure, NumContextMethods };
static_assert(MaxLLVMs * NumContextMethods == NumWatchEntries);

struct WatchedMethod {
  FoundLLVM *LLVM;
  void *Original;
};
WatchedMethod WatchedMethods[NumWatchEntries];

void **slotsOfContext(const HostLLVM &LLVM) {
  return static_cast<void **>(LLVM.contextVTable().Address) + VTableHeaderWords;
}

bool isCode(const void *Address) {
  std::optional<LoadedFile> File = LoadedFile::containing(Address);
  return File && File->hasFlag(Address, PF_X);
}

/// The vtable of the class whose type_info has \p Name.
SymbolPlace findVTableOfType(const LoadedFile &File, const char *Name) {
  // Constants that share the code's segment cannot be told from methods.
  size_t MaxSlots = ContextSlots + !isCode(Name);
  SymbolPlace VTable;
  File.findPointer(Name, [&](void **NameField) {
    return File.findPointer(NameField - 1, [&](void **TypeField) {
      void **Start = TypeField - 1, **Slots = Start + VTableHeaderWords;
      if (!File.contains(Start) || *Start)
        return false;
      size_t Count = 0;
      while (Count < MaxSlots && File.contains(Slots + Count) &&
             isCode(Slots[Count]))
        ++Count;
      if (Count)
        VTable = {Start, (VTableHeaderWords + Count) * sizeof(void *)};
      return Count != 0;
    });
  });
  return VTable;
}

void report(FoundLLVM &LLVM, LinkFault Fault) {
  switch (Fault) {
  case LinkFault::None:
    return;
  case LinkFault::UnknownLayout:
    return warnOfJITLink(LLVM, UnknownJITLink);
  case LinkFault::CannotProbe:
    return warnOfJITLink(LLVM, "cannot be read safely in this sandbox");
  case LinkFault::NoObject:
    return warnOfJITLink(LLVM, "has linked code that comes from no ELF object");
  case LinkFault::CodeDiffers:
    return warnOfJITLink(LLVM, "has linked code that is not in this process, "
                               "or is not as its object has it");
  }
}

} // namespace

SymbolPlace findContextByType(const LoadedFile &File) {
  // One search serves both names.
  constexpr StringLiteral Shared = "JITLinkC";
  SymbolPlace VTable;
  File.findConstant(Shared, [&](StringRef Rest) {
    for (StringRef Name : ContextTypeNames) {
      const char *Start = Rest.data() - std::string_view(Name).find(Shared);
      if (!VTable.Address && Rest.size() > Name.size() &&
          File.contains(Start) && !memcmp(Start, Name.data(), Name.size() + 1))
        VTable = findVTableOfType(File, Start);
    }
    return VTable.Address != nullptr;
  });
  return VTable;
}

bool hasKnownContext(const HostLLVM &LLVM) {
  const JITLinkLayout &Layout = jitsight_layout;
  if (!LLVM.hasContextOfKnownSize())
    return false;
  void **Slots = slotsOfContext(LLVM);
  auto Agrees = [&](SymbolPlace Method, unsigned Slot) {
    return !Method.Address || Method.Address == Slots[Slot];
  };
  return Agrees(LLVM.Configure, Layout.ConfigureSlot) &&
         Agrees(LLVM.OldConfigure, Layout.ConfigureSlot) &&
         Agrees(LLVM.Finalize, Layout.FinalizeSlot) &&
         Agrees(LLVM.OldFinalize, Layout.FinalizeSlot);
}

void hookContext(FoundLLVM &LLVM, size_t Index) {
  if (!hasKnownContext(LLVM.Symbols))
    return;
  const JITLinkLayout &Layout = jitsight_layout;
  void **Slots = slotsOfContext(LLVM.Symbols);
  LLVM.JITLink.LLVM = &LLVM.Symbols;
  LLVM.JITLink.Layout = &Layout;
  LLVM.JITLink.VTable = Slots;
  // The beginning is last, so that no link begins whose end would not be seen.
  unsigned Entry = Index * NumContextMethods;
  for (unsigned Slot :
       {Layout.DeleteSlot, Layout.FinalizeSlot, Layout.ConfigureSlot}) {
    WatchedMethods[Entry] = {&LLVM, Slots[Slot]};
    if (!hookSlot(LLVM, &Slots[Slot], watchEntry(Entry++))) {
      LLVM.JITLink.VTable = nullptr;
      return;
    }
  }
}

void *beforeWatchedCall(unsigned Index, const uint64_t *Arguments) {
  auto [LLVM, Original] = WatchedMethods[Index];
  HookedJITLink &JITLink = LLVM->JITLink;
  unsigned Method = Index % NumContextMethods;
  if (Method != Configure && !JITLink.HasLinks)
    return Original;

  ErrnoKeeper Errno;
  const ModuleInterface *Module = activateModule(LLVM->Symbols);
  const auto *Context = reinterpret_cast<const void *>(Arguments[0]);
  if (!Module)
    return Original;
  if (Method == Configure) {
    AdoptFunction *Adopt = findAttach(*LLVM) ? LLVM->Adopt.load() : nullptr;
    report(*LLVM, Module->BeforeLink(JITLink, Arguments, Adopt));
  } else if (Method == Finalize) {
    report(*LLVM, Module->AfterLink(JITLink, Context));
    startWatchingMunmap();
  } else {
    Module->ForgetLink(JITLink, Context);
  }
  return Original;
}

} // namespace jitsight::shim
