//===- Entry.cpp - What jitsight-plugin.so exports ------------------------===//
//
//     lli -load jitsight-plugin.so -stats prog.ll
//     LD_PRELOAD=jitsight-plugin.so julia script.jl
//
//===----------------------------------------------------------------------===//

#include "jitsight/Export.h"

#include "Format/Wire.h"
#include "Loader/Shim/Shim.h"
#include "Support/System.h"

#include <cstring>
#include <dlfcn.h>
#include <unistd.h>

using namespace jitsight;
using namespace jitsight::shim;

namespace {

/// The process that asked for the plugin by name, and so expects a result.
int ExpectantPid = 0;

bool isPreloaded(const LoadedFile &Self) {
  const char *Preloads = findVariable("LD_PRELOAD");
  return Preloads && strstr(Preloads, Self.name());
}

[[gnu::constructor]] void startShim() {
  ErrnoKeeper Errno;
  startWarnings();
  findFolder();
  findNextMunmap();

  LoadedFile Self = *LoadedFile::containing(&ExpectantPid);
  bool IsPreloaded = isPreloaded(Self);
  bool HearsOfLibraries =
      IsPreloaded && Self.contains(dlsym(RTLD_DEFAULT, "__gmon_start__"));
  LoadedFile::forEach([&](const LoadedFile &File) {
    if (File.isProgram() || !HearsOfLibraries)
      examine(File);
  });

  forEachLLVM([&](FoundLLVM &LLVM) {
    if (startModuleEarly(LLVM))
      hookInterpreter(LLVM);
    if (!IsPreloaded)
      ExpectantPid = getpid();
  });
  dlerror(); // The host must not find a failed lookup of ours.
}

[[gnu::destructor]] void warnIfNothingWasSeen() {
  if (!warnOfSuspicion() && ExpectantPid && ExpectantPid == getpid() &&
      !hasSeenJIT() && !hostHasLibrary())
    warn(Warning::Plain, "no JIT code was seen, so there is nothing to report");
}

ActionResult callInExecutor(const char *Function, const char *Data,
                            size_t Size) {
  if (void *Call = findInRuntimeModule(Function))
    reinterpret_cast<void (*)(const char *, size_t)>(Call)(Data, Size);
  return ActionSucceeded;
}

} // namespace

/// The _init() of each library calls this, if anyone defines it: after that
/// library is relocated, and before its constructors. A wrapper of dlopen()
/// would break the caller's RUNPATH, and LD_AUDIT is told before relocation.
// NOLINTNEXTLINE(bugprone-reserved-identifier)
extern "C" JITSIGHT_API void __gmon_start__() {
  ErrnoKeeper Errno;
  std::optional<LoadedFile> File =
      LoadedFile::containing(__builtin_return_address(0));
  if (File && !File->isProgram())
    examine(*File);
}

extern "C" JITSIGHT_API ActionResult jitsight_executor_add_v1(const char *Data,
                                                              size_t Size) {
  return callInExecutor("jitsight_add_encoded", Data, Size);
}

extern "C" JITSIGHT_API ActionResult
jitsight_executor_remove_v1(const char *Data, size_t Size) {
  return callInExecutor("jitsight_remove_encoded", Data, Size);
}
