//===- RuntimeModule.cpp - jitsight-runtime.so ----------------------------===//
//
// Serves hosts with any LLVM, and remote executors, which may have none. It has
// hidden copies of what it needs of LLVM and of the C++ library, so that it
// brings no library into the host.
//
//===----------------------------------------------------------------------===//

#include "jitsight/Export.h"

#include "Capture/Debugger.h"
#include "Format/Wire.h"
#include "Loader/Loader.h"
#include "Support/Bytes.h"
#include "Support/Errors.h"

#include "llvm/Support/Compression.h"

#include <mutex>

using namespace llvm;
using namespace jitsight;

// LLVM's own would need zlib and zstd. No code generator in a JIT compresses.
const char *compression::getReasonIfUnsupported(Format) {
  return "compressed sections take a module for the host's LLVM";
}

Error compression::decompress(Format F, ArrayRef<uint8_t>,
                              SmallVectorImpl<uint8_t> &, size_t) {
  return makeError(getReasonIfUnsupported(F));
}

static void activate(const HostLLVM &LLVM, bool HasCounters) {
  static std::once_flag Once;
  std::call_once(Once, [&] {
    runtime::start(HasCounters ? runtime::Role::PreloadedWithCounters
                               : runtime::Role::Preloaded);
    if (HasCounters) {
      printCounters();
      precedeLLVMCrashHandler(LLVM);
    }
  });
}

static void afterLoad(const HostLLVM &LLVM, const HookedLoad &Load) {
  afterHookedLoad(LLVM, Load);
}

static void startAsExecutor() {
  static std::once_flag Once;
  std::call_once(Once, [] { runtime::start(runtime::Role::Executor); });
}

extern "C" JITSIGHT_API const ModuleInterface jitsight_module_v2;
const ModuleInterface jitsight_module_v2 = makeInterface(activate, afterLoad);

extern "C" JITSIGHT_API void jitsight_add_encoded(const char *Data,
                                                  size_t Size) {
  startAsExecutor();
  if (runtime::beginLink().Debugger)
    runtime::syncDebugger(linkedDebugger());
  CodeObject Code;
  Code.WhyNoImage = "it was linked in another process";
  if (llvm::Error E = decode({Data, Size}, Destination::Executor, Code))
    runtime::warnOnce("wire",
                      "the controller sent an object that cannot be read: " +
                          toString(std::move(E)));
  else if (!Code.Functions.empty())
    runtime::add(Code.start(), /*JITDylib=*/nullptr, Code);
}

extern "C" JITSIGHT_API void jitsight_remove_encoded(const char *Data,
                                                     size_t Size) {
  if (Size == sizeof(uint64_t))
    runtime::remove(loadValue<uint64_t>(Data));
}
