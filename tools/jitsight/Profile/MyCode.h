//===- MyCode.h - The user's code that caused the time ----------*- C++ -*-===//

#ifndef JITSIGHT_TOOLS_JITSIGHT_PROFILE_MYCODE_H
#define JITSIGHT_TOOLS_JITSIGHT_PROFILE_MYCODE_H

#include "Profile/Profile.h"

namespace jitsight::tool {

/// The one frame of a stack that has none of the user's.
constexpr llvm::StringLiteral NotMyCode = "[not my code]";

inline bool isNotMyCode(const Profile &P, const FunctionEntry &F) {
  return P.IsMyCode && !F.IsJIT && F.Name == NotMyCode;
}

/// Whether the user wrote \p Where, in the machine code of \p F.
bool isMyCode(const Profile::Function &F, const SourcePlace &Where);

/// Leaves on each stack only the user's frames, and the functions that those
/// were inlined into. The stacks keep their indices and samples, so several may
/// now have one leaf. Each says where its time went.
Profile chargeToMyCode(Profile P);

/// Of the steps of one instruction, outermost first, the one that a view by
/// line counts it for: the innermost line that is not a library's, or else the
/// innermost step.
template <typename RangeT, typename PlaceOfT>
auto chargedStep(const RangeT &Chain, PlaceOfT PlaceOf) {
  for (auto It = Chain.end(); It != Chain.begin();)
    if (const SourcePlace &Where = PlaceOf(*--It);
        Where.Line && !isLibraryFile(Where.File))
      return It;
  return Chain.end() - 1;
}

} // namespace jitsight::tool

#endif // JITSIGHT_TOOLS_JITSIGHT_PROFILE_MYCODE_H
