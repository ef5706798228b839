//===- Options.cpp - The API of jitsight/Options.h ------------------------===//

#include "jitsight/Options.h"

#include "Capture/Debugger.h"
#include "Runtime/Runtime.h"

using namespace llvm;

namespace jitsight {

Error setOption(StringRef Name, StringRef Value) {
  if (Error E = runtime::setOption(Name, Value))
    return E;
  // The code that is live now must not wait for another link.
  if (Value.contains_insensitive("gdb") && runtime::beginLink().Debugger)
    runtime::syncDebugger(linkedDebugger());
  return Error::success();
}

void setWarningHandler(std::function<void(StringRef)> Handler) {
  runtime::setWarningHandler(std::move(Handler));
}

} // namespace jitsight
