//===- PageData.h - What the page's script reads ----------------*- C++ -*-===//

#ifndef JITSIGHT_TOOLS_JITSIGHT_EXPORT_PAGEDATA_H
#define JITSIGHT_TOOLS_JITSIGHT_EXPORT_PAGEDATA_H

#include "Profile/Profile.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/raw_ostream.h"

namespace jitsight::tool {

/// Writes the JSON for page/model.js. \p Runs is one profile, or an old and a
/// new one. The format is private to the page.
void writePageData(llvm::ArrayRef<const Profile *> Runs, llvm::raw_ostream &OS);

} // namespace jitsight::tool

#endif // JITSIGHT_TOOLS_JITSIGHT_EXPORT_PAGEDATA_H
