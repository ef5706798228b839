//===- ProfileFile.h - A profile as JSON ------------------------*- C++ -*-===//

#ifndef JITSIGHT_TOOLS_JITSIGHT_STORE_PROFILEFILE_H
#define JITSIGHT_TOOLS_JITSIGHT_STORE_PROFILEFILE_H

#include "Profile/Profile.h"

#include "llvm/Support/JSON.h"

namespace jitsight::tool {

constexpr int64_t RecordingVersion = 2;

void writeProfile(const Profile &P, llvm::raw_ostream &OS);

/// Reads either version. Fails unless every index is in range.
llvm::Expected<Profile> readProfile(const llvm::json::Value &V);

/// For readProfile().
llvm::Expected<Profile> readProfileVersion1(const llvm::json::Value &V);

} // namespace jitsight::tool

#endif // JITSIGHT_TOOLS_JITSIGHT_STORE_PROFILEFILE_H
