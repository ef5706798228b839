//===- jitsight/Options.h - Settings and warnings ---------------*- C++ -*-===//

#ifndef JITSIGHT_OPTIONS_H
#define JITSIGHT_OPTIONS_H

#include "jitsight/Export.h"

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <functional>

namespace jitsight {

/// Changes one setting for the process, overriding the environment:
///
///     setOption("outputs", "jitdump,perf-map")
///
/// docs/reference.md lists the names. An output that is switched on late starts
/// with all live functions. On error nothing changes.
JITSIGHT_API llvm::Error setOption(llvm::StringRef Name, llvm::StringRef Value);

/// Sends warnings to \p Handler in place of stderr, or to stderr again if it is
/// empty. A handler is bound by the same rules as a Sink.
JITSIGHT_API void
setWarningHandler(std::function<void(llvm::StringRef)> Handler);

} // namespace jitsight

#endif // JITSIGHT_OPTIONS_H
