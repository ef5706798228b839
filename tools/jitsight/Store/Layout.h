//===- Layout.h - The files of a recording ----------------------*- C++ -*-===//

#ifndef JITSIGHT_TOOLS_JITSIGHT_STORE_LAYOUT_H
#define JITSIGHT_TOOLS_JITSIGHT_STORE_LAYOUT_H

#include "llvm/Support/Error.h"

#include <optional>

namespace jitsight::tool {

constexpr llvm::StringLiteral ProfileFile = "/profile.json";
constexpr llvm::StringLiteral JITFolder = "/jit";
constexpr llvm::StringLiteral EarlierFolder = "/.earlier";
constexpr llvm::StringLiteral CommandFile = "/command.txt";
constexpr llvm::StringLiteral DataFile = "/perf.data";
constexpr llvm::StringLiteral ScratchFile = "/perf.data.tmp";
constexpr llvm::StringLiteral ScratchProfile = "/profile.json.tmp";
constexpr llvm::StringLiteral RunFile = "/run.json";
constexpr llvm::StringLiteral SamplesFile = "/samples.data";

/// Whether \p Folder has a profile, or samples to make one of.
bool hasResult(const llvm::Twine &Folder);

/// Returns nothing if \p Folder is not a recording.
std::optional<int64_t> readVersion(llvm::StringRef Folder);
bool isKnownVersion(int64_t Version);
llvm::Error writeVersion(const std::string &Folder);

} // namespace jitsight::tool

#endif // JITSIGHT_TOOLS_JITSIGHT_STORE_LAYOUT_H
