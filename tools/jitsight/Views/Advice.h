//===- Advice.h - How to get a better recording -----------------*- C++ -*-===//

#ifndef JITSIGHT_TOOLS_JITSIGHT_VIEWS_ADVICE_H
#define JITSIGHT_TOOLS_JITSIGHT_VIEWS_ADVICE_H

#include "Views/Table.h"

namespace jitsight::tool {

/// Says on stderr what \p T cannot tell, and how to record so that it can.
void printAdvice(const Profile &P, const Table &T);

/// A remedy that can work for \p F, which is JIT code without lines.
llvm::StringRef howToGetLines(const Profile &P, const Profile::Function &F);

/// If \p F stands for the stripped code of a file, says so, with the remedy.
/// Otherwise empty.
std::string howToGetNames(const Profile &P, const FunctionEntry &F);

} // namespace jitsight::tool

#endif // JITSIGHT_TOOLS_JITSIGHT_VIEWS_ADVICE_H
