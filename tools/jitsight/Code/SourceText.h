//===- SourceText.h - The text of source and IR lines -----------*- C++ -*-===//

#ifndef JITSIGHT_TOOLS_JITSIGHT_CODE_SOURCETEXT_H
#define JITSIGHT_TOOLS_JITSIGHT_CODE_SOURCETEXT_H

#include "Code/SourcePlace.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/MemoryBuffer.h"

#include <map>
#include <set>

namespace jitsight::tool {

class CodeIndex;

/// The files that the debug info of one process names.
///
/// A file is read only if it has the MD5 that the debug info gives. A relative
/// path starts in the process's working folder, or if that is not known, in the
/// current one. Without an MD5 it counts only if most of them are found, so
/// that a user's sort.jl does not pass for the ./sort.jl of Julia's library.
class SourceFiles {
public:
  /// What the process wrote into its own folder is found wherever that has
  /// moved.
  SourceFiles(const CodeIndex &Index, const Checksums &Sums);
  /// For a program or a library, which may have been built anywhere.
  explicit SourceFiles(const Checksums &Sums) : Sums(Sums) {}

  void add(llvm::ArrayRef<SourceSpan> Spans);
  const std::set<std::string> &paths() const { return Paths; }

  /// Returns null for what is no text file, since debug info may name anything.
  std::unique_ptr<llvm::MemoryBuffer> read(llvm::StringRef Path) const;

private:
  std::string resolve(llvm::StringRef Path) const;

  llvm::StringRef Folder, WorkingFolder;
  const Checksums &Sums;
  std::set<std::string> Paths;
  size_t RelativeFound = 0, RelativeMissing = 0;
};

/// The lines of a text, which must outlive this.
class SourceText {
public:
  explicit SourceText(llvm::StringRef Text = "") { Text.split(Lines, '\n'); }

  /// Trimmed, short and printable(). Empty if the line is not there.
  std::string line(uint64_t Number) const;

private:
  llvm::SmallVector<llvm::StringRef, 0> Lines;
};

/// The same for the texts that a profile keeps by path.
class KeptSources {
public:
  explicit KeptSources(const std::map<std::string, std::string> &Texts)
      : Texts(Texts) {}

  std::string line(const std::string &Path, uint64_t Number);

private:
  const std::map<std::string, std::string> &Texts;
  llvm::StringMap<SourceText> Split;
};

} // namespace jitsight::tool

#endif // JITSIGHT_TOOLS_JITSIGHT_CODE_SOURCETEXT_H
