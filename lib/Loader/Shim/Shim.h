//===- Shim.h - The parts of jitsight-plugin.so -----------------*- C++ -*-===//
//
// Children inherit LD_PRELOAD, so most processes that get this library have no
// JIT. It links libc alone, and much of it runs inside the dynamic loader,
// before its own constructor.
//
//===----------------------------------------------------------------------===//

#ifndef JITSIGHT_LIB_LOADER_SHIM_SHIM_H
#define JITSIGHT_LIB_LOADER_SHIM_SHIM_H

#include "Loader/Interface.h"

#include <atomic>

namespace jitsight::shim {

constexpr size_t MaxLLVMs = 8;

struct FoundLLVM {
  HostLLVM Symbols;
  LoadedFile File;
  /// Whether a module could bind to its JITLink.
  bool ExportsJITLink = false;
  /// A slot that has a hook of ours for as long as the file stays loaded.
  void **HookedSlot = nullptr;
  void *Hook = nullptr;

  HookedJITLink JITLink{};
  /// Those of its module, if it has one.
  std::atomic<AttachFunction *> Attach{nullptr};
  std::atomic<AdoptFunction *> Adopt{nullptr};
  /// Set when none could be opened. Never freed.
  std::atomic<const char *> WhyNoModule{nullptr};
  std::atomic<bool> HasWarned{false};
};

// Warnings.cpp

enum class Warning {
  Plain,
  /// A JIT is out of reach, which `jitsight record` is told too.
  Unreached,
  /// The same, at the end of a process that has shown no JIT.
  IfNoJIT,
  /// As that, and not printed: most such processes have no JIT.
  ToRecorderIfNoJIT,
};
/// Prints one line.
[[gnu::format(printf, 2, 3)]] void warn(Warning Kind, const char *Format, ...);
/// Warns once for each LLVM. \p Fault is what its JITLink is or has done.
void warnOfJITLink(FoundLLVM &LLVM, const char *Fault,
                   Warning Kind = Warning::Unreached);
constexpr char UnknownJITLink[] =
    "is laid out in a way that JITSight does not know";
/// Prints what had to wait for our constructor.
void startWarnings();
/// Call at exit. Returns whether it has printed a warning.
bool warnOfSuspicion();
/// Not getenv(): bash has one of its own, which is not ready at its start.
const char *findVariable(llvm::StringRef Name);

// Discovery.cpp

/// Hooks the LLVM in \p File, if it has one. The file must be relocated, and
/// the caller must hold the loader's lock or be the only thread.
void examine(const LoadedFile &File);
/// Calls \p Visit for \p File, and for its siblings if it is one of the many
/// libraries of an LLVM that was built with BUILD_SHARED_LIBS.
void forEachPart(const LoadedFile &File,
                 llvm::function_ref<void(const LoadedFile &)> Visit);
/// Whether the host links JITSight's library, which needs no way in.
bool hostHasLibrary();

// SymbolTable.cpp

/// Fills in what \p LLVM lacks from the .symtab of \p File on disk.
void searchSymbolTable(const LoadedFile &File, HostLLVM &LLVM);

// Hooks.cpp

void hookLLVM(const LoadedFile &File, const HostLLVM &Symbols,
              bool ExportsJITLink);
/// Remembers in \p LLVM that it is hooked.
bool hookSlot(FoundLLVM &LLVM, void **Slot, void *Hook);
void forEachLLVM(llvm::function_ref<void(FoundLLVM &)> Visit);
/// For the LLVM that is global. Call it when LLVM's constructors have run.
void hookInterpreter(FoundLLVM &LLVM);

// ContextHooks.cpp

/// The vtable of a JITLink layer's context, in a file that has only RTTI.
SymbolPlace findContextByType(const LoadedFile &File);
bool hasKnownContext(const HostLLVM &LLVM);
/// Does nothing unless it is known. \p Index is that of \p LLVM among all.
void hookContext(FoundLLVM &LLVM, size_t Index);
/// Returns the function that was called through watchEntry(Index).
void *beforeWatchedCall(unsigned Index, const uint64_t *Arguments);

// CallWatch.cpp

constexpr unsigned NumWatchEntries = 24;
/// Can stand for any function that the C++ ABI calls.
void *watchEntry(unsigned Index);

// Modules.cpp

/// May take some milliseconds. Returns 0 if nothing tells.
unsigned findMajorVersion(const FoundLLVM &LLVM);

/// Notes where the modules are, before the host can change its directory.
void findFolder();
/// Opens the module for \p LLVM now, so that its flags can be parsed. Returns
/// false, and does nothing, unless that LLVM is global.
bool startModuleEarly(FoundLLVM &LLVM);
/// These warn once, and return null, if there is no module that can be used.
/// They hold no lock, since the loader's may be held by a thread that waits.
const ModuleInterface *activateModule(const HostLLVM &LLVM);
void *findInRuntimeModule(const char *Symbol);
/// Null if no module fits \p LLVM.
AttachFunction *findAttach(FoundLLVM &LLVM);
/// Null until activateModule() has succeeded. Async-signal-safe.
const ModuleInterface *activeModule();
/// Whether any hook has asked for a module.
bool hasSeenJIT();

// LocalBinding.cpp

/// Like dlopen(), and \p Module binds to \p Library, which stays as local as it
/// is. On failure, sets \p Cause.
void *openBeside(const char *Module, const char *Library, const char *&Cause);

// Unmapping.cpp

void findNextMunmap();
/// Hears of what \p File unmaps, also where our munmap() is not the process's.
void redirectMunmap(const LoadedFile &File);
/// From now on, tells the active module of what is unmapped.
void startWatchingMunmap();

} // namespace jitsight::shim

#endif // JITSIGHT_LIB_LOADER_SHIM_SHIM_H
