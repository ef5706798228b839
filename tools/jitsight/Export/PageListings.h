//===- PageListings.h - The code that the page can show ---------*- C++ -*-===//

#ifndef JITSIGHT_TOOLS_JITSIGHT_EXPORT_PAGELISTINGS_H
#define JITSIGHT_TOOLS_JITSIGHT_EXPORT_PAGELISTINGS_H

#include "Profile/Profile.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/JSON.h"

namespace jitsight::tool {

/// Writes the attributes that page/code.js reads: the listings of the sampled
/// JIT functions, hottest first, as far as they fit into about \p Budget bytes.
/// \p RowOf gives each function's number on the page.
void writePageListings(const Profile &P, llvm::ArrayRef<size_t> RowOf,
                       size_t Budget, llvm::json::OStream &J);

} // namespace jitsight::tool

#endif // JITSIGHT_TOOLS_JITSIGHT_EXPORT_PAGELISTINGS_H
