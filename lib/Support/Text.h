//===- Text.h - Users' text, made safe to print -----------------*- C++ -*-===//

#ifndef JITSIGHT_LIB_SUPPORT_TEXT_H
#define JITSIGHT_LIB_SUPPORT_TEXT_H

#include "llvm/ADT/StringRef.h"

#include <string>

namespace jitsight {

/// Returns \p Text as one line of UTF-8: control characters and invalid bytes
/// become \xNN.
std::string printable(llvm::StringRef Text);
void appendPrintable(std::string &Out, llvm::StringRef Text);

/// Whether \p Text is all printable ASCII.
bool isPlain(llvm::StringRef Text);

/// The start of \p Text, printable and in quotes, for a message.
std::string quoted(llvm::StringRef Text);

/// For comparing what users type: case, spaces, '-' and '_' do not tell words
/// apart.
std::string foldWord(llvm::StringRef Word);

/// The longest prefix of UTF-8 \p Text that has at most \p Size bytes and does
/// not split a character. Async-signal-safe.
llvm::StringRef cutAtCharacter(llvm::StringRef Text, size_t Size);

} // namespace jitsight

#endif // JITSIGHT_LIB_SUPPORT_TEXT_H
