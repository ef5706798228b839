//===- SourceLines.h - Reads the lines of JIT code --------------*- C++ -*-===//

#ifndef JITSIGHT_TOOLS_JITSIGHT_CODE_SOURCELINES_H
#define JITSIGHT_TOOLS_JITSIGHT_CODE_SOURCELINES_H

#include "Code/CodeIndex.h"
#include "Code/DebugInfo.h"

namespace jitsight::tool {

/// Keeps one object's DWARF open, so ask for functions in the index's order.
class SourceLines {
public:
  /// \p Index must outlive this.
  explicit SourceLines(const CodeIndex &Index) : Index(Index) {}

  /// Null if \p F has no image. It lasts until the next call.
  DebugInfo *debugInfoOf(const CodeIndex::Function &F);

  /// By offset. Only an image knows what was inlined: a dump's chains have one
  /// step.
  std::vector<SourceSpan> spansOf(const CodeIndex::Function &F);

  /// Of the files in the spans so far, as far as DWARF 5 gives them.
  const Checksums &checksums() const { return Sums; }

private:
  const CodeIndex &Index;
  Checksums Sums;
  llvm::StringRef OpenPath;
  std::unique_ptr<DebugInfo> Open;
};

} // namespace jitsight::tool

#endif // JITSIGHT_TOOLS_JITSIGHT_CODE_SOURCELINES_H
