//===- Errors.h - Making errors ---------------------------------*- C++ -*-===//

#ifndef JITSIGHT_LIB_SUPPORT_ERRORS_H
#define JITSIGHT_LIB_SUPPORT_ERRORS_H

#include "llvm/ADT/Twine.h"
#include "llvm/Support/Error.h"

#include <cerrno>
#include <system_error>

namespace jitsight {

[[gnu::cold]] inline llvm::Error makeError(const llvm::Twine &Message) {
  return llvm::make_error<llvm::StringError>(Message,
                                             llvm::inconvertibleErrorCode());
}

/// Keeps \p Next in \p First, unless that is a failure already.
inline void keepFirstError(llvm::Error &First, llvm::Error Next) {
  if (First)
    llvm::consumeError(std::move(Next));
  else
    First = std::move(Next);
}

/// "cannot <Action> '<Path>': <cause>"
[[gnu::cold]] inline llvm::Error fileError(llvm::StringRef Action,
                                           llvm::StringRef Path,
                                           const llvm::Twine &Cause) {
  return makeError("cannot " + Action + " '" + Path + "': " + Cause);
}

[[gnu::cold]] inline llvm::Error
fileError(llvm::StringRef Action, llvm::StringRef Path, int Errno = errno) {
  return fileError(Action, Path, std::generic_category().message(Errno));
}

/// The cause alone, of the \p Message of a fileError().
inline llvm::StringRef causeOfFileError(llvm::StringRef Message) {
  llvm::StringRef Cause = Message.rsplit("': ").second;
  return Cause.empty() ? Message : Cause;
}

} // namespace jitsight

#endif // JITSIGHT_LIB_SUPPORT_ERRORS_H
