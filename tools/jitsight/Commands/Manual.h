//===- Manual.h - What is generated from the options ------------*- C++ -*-===//

#ifndef JITSIGHT_TOOLS_JITSIGHT_COMMANDS_MANUAL_H
#define JITSIGHT_TOOLS_JITSIGHT_COMMANDS_MANUAL_H

#include "llvm/Support/raw_ostream.h"

namespace jitsight::tool {

constexpr llvm::StringLiteral ToolSummary =
    "Sizes, names, source lines and stacks for code from LLVM's JITs";

/// jitsight(1), in roff.
void printManPage(llvm::raw_ostream &OS, llvm::StringRef Version);

/// A script for bash to source.
void printBashCompletion(llvm::raw_ostream &OS);

} // namespace jitsight::tool

#endif // JITSIGHT_TOOLS_JITSIGHT_COMMANDS_MANUAL_H
