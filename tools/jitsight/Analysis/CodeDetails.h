//===- CodeDetails.h - The lines and code of functions ----------*- C++ -*-===//

#ifndef JITSIGHT_TOOLS_JITSIGHT_ANALYSIS_CODEDETAILS_H
#define JITSIGHT_TOOLS_JITSIGHT_ANALYSIS_CODEDETAILS_H

#include "Analysis/JITSpace.h"
#include "Analysis/NativeFile.h"

namespace jitsight::tool {

/// Visits each address that \p Code may call or load, among many that it does
/// not: bytes are looked at without decoding instructions.
void forEachPossibleTarget(uint16_t Machine, llvm::StringRef Code,
                           uint64_t Address,
                           llvm::function_ref<void(uint64_t)> Visit);

/// Turns \p D into the finished profile. Functions get their source names, and
/// frames their inline chains. Profile::Function says which keep their code.
Profile addCodeDetails(Draft &D, std::deque<JITSource> &Sources,
                       llvm::ArrayRef<NativeFile *> Files);

} // namespace jitsight::tool

#endif // JITSIGHT_TOOLS_JITSIGHT_ANALYSIS_CODEDETAILS_H
