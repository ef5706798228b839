//===- Hooks.cpp - Getting into LLVM's linkers ----------------------------===//
//
// A host offers no way to its JIT, and LLVM binds its own calls, so interposing
// by name does nothing. But both linkers are reached through virtual methods.
// Each slot here is found by the address of its method, since the numbers
// differ between versions. A hook holds no lock while LLVM runs, which may
// throw.
//
//===----------------------------------------------------------------------===//

#include "Loader/Shim/Shim.h"
#include "Support/System.h"

#include <array>
#include <cstring>
#include <dlfcn.h>

using namespace llvm;

namespace jitsight::shim {
namespace {

LLVM_REQUIRE_CONSTANT_INITIALIZATION FoundLLVM FoundLLVMs[MaxLLVMs];

/// When this thread began to apply relocations, or 0.
thread_local uint64_t RelocationStart;
/// What ORC is about to load an object for, on this thread.
thread_local void *NextResponsibility;

template <typename Function>
bool hookMethod(FoundLLVM &LLVM, SymbolPlace VTable,
                HostSymbol<Function> Method, Function *Hook) {
  return hookSlot(LLVM, findSlot(VTable, Method.Address),
                  reinterpret_cast<void *>(Hook));
}

/// Each LLVM in a process has hooks of its own, which know its functions.
template <size_t Index> struct HooksFor {
  static HostLLVM &llvm() { return FoundLLVMs[Index].Symbols; }

  static const CodegenObserver *observer(bool IsForJIT) {
    const ModuleInterface *Module =
        IsForJIT ? activateModule(llvm()) : activeModule();
    return Module ? &Module->Codegen : nullptr;
  }

  static UniquePointer loadObject(void *Linker, const void *File) {
    const ModuleInterface *Module = activateModule(llvm());
    void *Responsibility = std::exchange(NextResponsibility, nullptr);
    uint64_t Start = Module ? Module->BeforeLoad() : 0;
    UniquePointer Info = llvm().LoadObject(Linker, File);
    RelocationStart = 0;
    if (Module && Info.Pointer) {
      Module->AfterLoad(llvm(),
                        {Linker, File, Info.Pointer, Responsibility, Start});
      startWatchingMunmap();
    }
    return Info;
  }

  /// Between loading and this, symbols are looked up, and so other objects are
  /// compiled. That time is not this link's.
  static void resolveRelocation(void *Linker, const void *Entry,
                                uint64_t Value) {
    if (!RelocationStart)
      RelocationStart = monotonicTime();
    llvm().ResolveRelocation(Linker, Entry, Value);
  }

  /// Is called also where there are no frames.
  static void registerEHFrames(void *Linker) {
    uint64_t Start = std::exchange(RelocationStart, 0);
    llvm().RegisterEHFrames(Linker);
    if (const ModuleInterface *Module = activeModule())
      Module->AfterRelocation(Linker, Start);
  }

  static void deleteLinker(void *Linker) {
    if (const ModuleInterface *Module = activeModule())
      Module->BeforeDelete(Linker);
    llvm().DeleteLinker(Linker);
  }

  static void emitWithDyld(void *Layer, void **Responsibility, void **Object) {
    NextResponsibility = *Responsibility;
    llvm().DyldEmit(Layer, Responsibility, Object);
    NextResponsibility = nullptr;
  }

  /// With this, a module needs nothing of the context's layout.
  template <bool IsBase>
  static void emit(void *Layer, void **Responsibility, void **Object) {
    FoundLLVM &Found = FoundLLVMs[Index];
    if (AttachFunction *Attach = findAttach(Found)) {
      Attach(Layer, IsBase ? LayerKind::JITLinkAsBase : LayerKind::JITLink);
    } else if (!Found.JITLink.VTable && activeModule()) {
      ErrnoKeeper Errno;
      warnOfJITLink(Found, UnknownJITLink);
    }
    (IsBase ? llvm().EmitAsBase : llvm().Emit)(Layer, Responsibility, Object);
  }

  /// Without a module, the stubs are still found through their callers.
  static void emitLazily(void *Layer, void **Responsibility, void *Module) {
    if (AttachFunction *Attach = findAttach(FoundLLVMs[Index]))
      Attach(Layer, LayerKind::OnDemand);
    llvm().LazyEmit(Layer, Responsibility, Module);
  }

  static void install() {
    FoundLLVM &Found = FoundLLVMs[Index];
    HostLLVM &L = llvm();
    if (L.canRecordRuntimeDyld()) {
      hookMethod(Found, L.DyldLayerVTable, L.DyldEmit, emitWithDyld);
      // Loading is last, so that no link begins whose end would not be seen.
      hookMethod(Found, L.LinkerVTable, L.ResolveRelocation, resolveRelocation);
      if (!hookMethod(Found, L.LinkerVTable, L.DeleteLinker, deleteLinker) ||
          !hookMethod(Found, L.LinkerVTable, L.RegisterEHFrames,
                      registerEHFrames) ||
          !hookMethod(Found, L.LinkerVTable, L.LoadObject, loadObject))
        warn(Warning::Unreached,
             "cannot get into RuntimeDyld in %s, so that code is not recorded; "
             "link JITSight's library into the host",
             Found.File.name());
    }
    hookContext(Found, Index);
    bool SeesObjects = hookMethod(Found, L.LayerVTable, L.Emit, emit<false>) &&
                       (!L.EmitAsBase || hookMethod(Found, L.LayerVTable,
                                                    L.EmitAsBase, emit<true>));
    // A host that links only graphs passes no hook but the context's.
    if (!Found.JITLink.VTable && (L.LayerVTable || L.contextVTable().Address))
      warnOfJITLink(Found, UnknownJITLink,
                    SeesObjects ? Warning::ToRecorderIfNoJIT
                                : Warning::Unreached);
    hookMethod(Found, L.LazyLayerVTable, L.LazyEmit, emitLazily);
    if (Found.HookedSlot && CodegenHooks<HooksFor>::hookPasses())
      forEachPart(Found.File, CodegenHooks<HooksFor>::hookTargets);
    else
      L.BeginModule = {}; // Its hooks are another copy's, if anyone's.
  }
};

template <size_t... Indices>
constexpr std::array<void (*)(), MaxLLVMs>
installersFor(std::index_sequence<Indices...>) {
  return {HooksFor<Indices>::install...};
}

/// False once its file has been unloaded, whatever is at that address now.
bool isStillHooked(const FoundLLVM &LLVM) {
  return LLVM.HookedSlot && LoadedFile::containing(LLVM.HookedSlot) &&
         *LLVM.HookedSlot == LLVM.Hook;
}

/// By this copy of the plugin or by another.
bool isHookedAlready(const HostLLVM &LLVM) {
  SymbolPlace VTable = LLVM.contextVTable();
  if (LLVM.canRecordRuntimeDyld() || LLVM.LayerVTable)
    VTable = LLVM.canRecordRuntimeDyld() ? LLVM.LinkerVTable : LLVM.LayerVTable;
  bool Found = false;
  LoadedFile::forEach([&](const LoadedFile &File) {
    if (File.findExport("jitsight_executor_add_v1").Address)
      for (void *Slot : ArrayRef(static_cast<void **>(VTable.Address),
                                 VTable.Size / sizeof(void *)))
        Found |= File.contains(Slot);
  });
  return Found;
}

using InterpreterFactory = void *(void *Module, void *Message);
InterpreterFactory *OriginalInterpreter;
const HostLLVM *InterpretersLLVM;

void *createInterpreter(void *Module, void *Message) {
  static std::atomic<bool> HasWarned{false};
  activateModule(*InterpretersLLVM);
  if (!HasWarned.exchange(true))
    warn(Warning::Plain,
         "the interpreter makes no machine code, so there is nothing to report "
         "of what it runs");
  return OriginalInterpreter(Module, Message);
}

} // namespace

bool hookSlot(FoundLLVM &LLVM, void **Slot, void *Hook) {
  std::optional<LoadedFile> File = LoadedFile::containing(Slot);
  if (!File || !File->writePointer(Slot, Hook))
    return false;
  LLVM.HookedSlot = Slot;
  LLVM.Hook = Hook;
  return true;
}

void hookLLVM(const LoadedFile &File, const HostLLVM &Symbols,
              bool ExportsJITLink) {
  if (isHookedAlready(Symbols))
    return;
  FoundLLVM *Free = llvm::find_if_not(FoundLLVMs, isStillHooked);
  if (Free == std::end(FoundLLVMs))
    return warn(Warning::Unreached,
                "the code of the LLVM in %s is not recorded: a process may "
                "have %zu LLVMs at a time",
                File.name(), MaxLLVMs);

  new (Free) FoundLLVM{Symbols, File, ExportsJITLink};
  constexpr auto Installers =
      installersFor(std::make_index_sequence<MaxLLVMs>());
  Installers[Free - FoundLLVMs]();
  forEachPart(File, redirectMunmap);
}

void forEachLLVM(function_ref<void(FoundLLVM &)> Visit) {
  for (FoundLLVM &LLVM : FoundLLVMs)
    if (LLVM.HookedSlot)
      Visit(LLVM);
}

void hookInterpreter(FoundLLVM &LLVM) {
  auto *Factory = static_cast<InterpreterFactory **>(
      dlsym(RTLD_DEFAULT, "_ZN4llvm15ExecutionEngine10InterpCtorB5cxx11E"));
  if (!Factory || !*Factory || OriginalInterpreter)
    return;
  InterpretersLLVM = &LLVM.Symbols;
  OriginalInterpreter = std::exchange(*Factory, createInterpreter);
}

} // namespace jitsight::shim
