//===- CodeDetails.h - What annotating JIT code needs -----------*- C++ -*-===//

#ifndef JITSIGHT_TOOLS_JITSIGHT_ANALYSIS_CODEDETAILS_H
#define JITSIGHT_TOOLS_JITSIGHT_ANALYSIS_CODEDETAILS_H

#include "Analysis/JITSpace.h"

namespace jitsight::tool {

/// Visits each address that \p Code may call or load, among many that it does
/// not: bytes are looked at without decoding instructions.
void forEachPossibleTarget(uint16_t Machine, llvm::StringRef Code,
                           uint64_t Address,
                           llvm::function_ref<void(uint64_t)> Visit);

/// Turns \p D into the finished profile. The JIT functions on stacks get their
/// code, lines and source text, and their frames their inline chains.
Profile addCodeDetails(Draft &D, std::deque<JITSource> &Sources);

} // namespace jitsight::tool

#endif // JITSIGHT_TOOLS_JITSIGHT_ANALYSIS_CODEDETAILS_H
