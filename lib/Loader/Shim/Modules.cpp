//===- Modules.cpp - Opening the plugin's modules -------------------------===//

#include "Loader/Shim/Shim.h"
#include "Support/System.h"

#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <dlfcn.h>

using namespace llvm;

namespace jitsight::shim {
namespace {

char ModuleFolder[PATH_MAX];

/// The one that startModuleEarly() opened, which then serves every LLVM.
std::atomic<const ModuleInterface *> EarlyModule{nullptr};
std::atomic<const ModuleInterface *> ActiveModule{nullptr};
std::atomic<bool> HasSeenJIT{false};

/// For each major version, the vtable of the LLVM that its module is bound to.
std::atomic<const void *> BoundLLVMs[100];

/// Binding now turns a missing symbol into an error here, not a later abort.
constexpr int OpenFlags = RTLD_NOW | RTLD_LOCAL;

/// On the heap, since the host's stack may be small.
class ModulePath {
public:
  /// With \p Major 0, that of jitsight-runtime.so.
  explicit ModulePath(unsigned Major) {
    findFolder();
    if ((Major ? asprintf(&Path, "%s/jitsight-llvm%u.so", ModuleFolder, Major)
               : asprintf(&Path, "%s/jitsight-runtime.so", ModuleFolder)) < 0)
      Path = nullptr;
  }
  ModulePath(const ModulePath &) = delete;
  ~ModulePath() { free(Path); }

  const char *get() const { return Path ? Path : "/"; }

private:
  char *Path;
};

enum class Scope { Local, Global, Shadowed };

/// Which LLVM a module would bind to by itself: none, this one or another.
Scope scopeOf(const FoundLLVM &LLVM) {
  const void *Global = dlsym(RTLD_DEFAULT, "_ZN4llvm11raw_ostream5writeEPKcm");
  if (!Global) {
    dlerror();
    return Scope::Local;
  }
  bool IsThisOne = false;
  forEachPart(LLVM.File, [&](const LoadedFile &Part) {
    IsThisOne |= Part.contains(Global);
  });
  return IsThisOne ? Scope::Global : Scope::Shadowed;
}

/// Returns null, and sets \p Cause, if there is no module that \p LLVM can use.
void *openModuleFor(const FoundLLVM &LLVM, unsigned Major, const char *&Cause) {
  Scope Reach = scopeOf(LLVM);
  const void *Mine = LLVM.Symbols.LayerVTable.Address, *Bound = nullptr;
  if (Reach == Scope::Shadowed ||
      (!BoundLLVMs[Major].compare_exchange_strong(Bound, Mine) &&
       Bound != Mine)) {
    Cause = "it would bind to another LLVM in this process";
    return nullptr;
  }
  ModulePath Path(Major);
  if (Reach == Scope::Local && !LLVM.File.isProgram())
    return openBeside(Path.get(), LLVM.File.path(), Cause);
  void *Module = dlopen(Path.get(), OpenFlags);
  if (!Module)
    Cause = dlerror();
  return Module;
}

void useModule(FoundLLVM &LLVM, void *Module) {
  LLVM.Adopt = reinterpret_cast<AdoptFunction *>(dlsym(Module, AdoptSymbol));
  LLVM.Attach = reinterpret_cast<AttachFunction *>(dlsym(Module, AttachSymbol));
}

/// Returns why there is none, or null.
const char *openModule(FoundLLVM &LLVM) {
  if (!LLVM.ExportsJITLink)
    return "no module can bind to an LLVM that is hidden";
  unsigned Major = findMajorVersion(LLVM);
  if (!Major)
    return "nothing tells its version, so export LLVMGetVersion from it";
  if (Major < OldestWithModule)
    return "this one is too old for a module";
  const char *Cause = nullptr;
  void *Module = openModuleFor(LLVM, Major, Cause);
  if (!Module) {
    const char *Copy = Cause ? strdup(Cause) : nullptr;
    return Copy ? Copy : "it cannot be loaded";
  }
  if (!dlsym(Module, InterfaceSymbol)) {
    dlerror();
    return "the one beside the plugin is of another release";
  }
  useModule(LLVM, Module);
  return nullptr;
}

} // namespace

// A static LLVM may lack LLVMGetVersion(), as all do before 16. Then its
// constants are searched.
unsigned findMajorVersion(const FoundLLVM &LLVM) {
  unsigned Major = 0;
  if (LLVM.Symbols.GetVersion)
    LLVM.Symbols.GetVersion(&Major, nullptr, nullptr);
  else
    LLVM.File.findConstant("LLVM", [&](StringRef Text) {
      return (Major = versionInSignature(Text)) != 0;
    });
  return Major < std::size(BoundLLVMs) ? Major : 0;
}

void findFolder() {
  if (!*ModuleFolder &&
      realpath(LoadedFile::containing(ModuleFolder)->path(), ModuleFolder))
    *strrchr(ModuleFolder, '/') = 0;
}

bool startModuleEarly(FoundLLVM &LLVM) {
  if (scopeOf(LLVM) != Scope::Global)
    return false;
  // A libLLVM without the function is too old, and need not be searched.
  if (!LLVM.ExportsJITLink ||
      (!LLVM.Symbols.GetVersion && !LLVM.File.isProgram()))
    return true;
  unsigned Major = findMajorVersion(LLVM);
  const char *Ignored; // Until JITLink is used, no module is missed.
  void *Module =
      Major >= OldestWithModule ? openModuleFor(LLVM, Major, Ignored) : nullptr;
  if (void *Interface = Module ? dlsym(Module, InterfaceSymbol) : nullptr) {
    reinterpret_cast<StartFunction *>(dlsym(Module, StartSymbol))();
    // Now, so that no link has to wait for the loader's lock.
    useModule(LLVM, Module);
    LLVM.Symbols.IsBoundToModule = !activeModule();
    EarlyModule = static_cast<ModuleInterface *>(Interface);
  }
  return true;
}

void *findInRuntimeModule(const char *Symbol) {
  static std::atomic<void *> Module{nullptr};
  static std::atomic<bool> HasFailed{false};
  if (HasFailed)
    return nullptr;
  ErrnoKeeper Errno;
  if (!Module)
    Module = dlopen(ModulePath(0).get(), OpenFlags);
  if (void *Found = Module ? dlsym(Module, Symbol) : nullptr)
    return Found;
  const char *Cause = dlerror();
  if (!HasFailed.exchange(true))
    warn(Warning::Unreached,
         "a part of the plugin cannot be loaded: %s; JITSight is off", Cause);
  return nullptr;
}

const ModuleInterface *activeModule() {
  return ActiveModule.load(std::memory_order_acquire);
}

bool hasSeenJIT() { return HasSeenJIT; }

const ModuleInterface *activateModule(const HostLLVM &LLVM) {
  const ModuleInterface *Active = activeModule();
  if (Active)
    return Active;
  ErrnoKeeper Errno;
  HasSeenJIT = true;
  const ModuleInterface *Module = EarlyModule;
  if (!Module)
    Module =
        static_cast<ModuleInterface *>(findInRuntimeModule(InterfaceSymbol));
  if (!Module)
    return nullptr;
  Module->Activate(LLVM,
                   LLVM.AreStatisticsEnabled && LLVM.AreStatisticsEnabled());
  return ActiveModule.compare_exchange_strong(Active, Module) ? Module : Active;
}

AttachFunction *findAttach(FoundLLVM &LLVM) {
  if (!activateModule(LLVM.Symbols))
    return nullptr;
  if (!LLVM.Attach && !LLVM.WhyNoModule) {
    ErrnoKeeper Errno;
    if (const char *Cause = openModule(LLVM))
      LLVM.WhyNoModule = Cause;
  }
  return LLVM.Attach;
}

} // namespace jitsight::shim
