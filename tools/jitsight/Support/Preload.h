//===- Preload.h - Where the preload library is -----------------*- C++ -*-===//

#ifndef JITSIGHT_TOOLS_JITSIGHT_SUPPORT_PRELOAD_H
#define JITSIGHT_TOOLS_JITSIGHT_SUPPORT_PRELOAD_H

#include "llvm/Support/Error.h"

#include <string>

namespace jitsight::tool {

/// Returns the absolute path of the jitsight-<Part>.so that belongs to this
/// command.
llvm::Expected<std::string> findPreloadLibrary(llvm::StringRef Part = "plugin");

} // namespace jitsight::tool

#endif // JITSIGHT_TOOLS_JITSIGHT_SUPPORT_PRELOAD_H
