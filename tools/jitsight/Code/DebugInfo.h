//===- DebugInfo.h - The DWARF of one ELF file ------------------*- C++ -*-===//

#ifndef JITSIGHT_TOOLS_JITSIGHT_CODE_DEBUGINFO_H
#define JITSIGHT_TOOLS_JITSIGHT_CODE_DEBUGINFO_H

#include "Code/SourcePlace.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/Support/MemoryBuffer.h"

namespace llvm {
class DWARFContext;
class DWARFUnit;
namespace object {
class ObjectFile;
} // namespace object
} // namespace llvm

namespace jitsight::tool {

/// Reads a compile unit when it is first asked about. In a relocatable object,
/// an address is an offset in the file.
class DebugInfo {
public:
  /// Returns null unless it is an ELF file. \p Sums gains the checksums that
  /// DWARF 5 gives for the files in the spans.
  static std::unique_ptr<DebugInfo>
  create(std::unique_ptr<llvm::MemoryBuffer> Buffer, Checksums &Sums);
  ~DebugInfo();

  /// Those of a whole function, by offset.
  std::vector<SourceSpan> spans(uint64_t Address, uint64_t Size);
  /// The same, but right only at \p Offsets, which are sorted.
  std::vector<SourceSpan> spansAt(uint64_t Address,
                                  llvm::ArrayRef<uint64_t> Offsets);

  /// Such as "(Float64, Int64)". Empty if the function lists no arguments.
  std::string argumentTypes(uint64_t Address);

private:
  explicit DebugInfo(Checksums &Sums);
  llvm::DWARFUnit *unitAt(uint64_t Address) const;
  uint64_t sectionAt(uint64_t Address) const;
  const std::string &nameOfInlined(llvm::StringRef Symbol);

  Checksums &Sums;
  std::unique_ptr<llvm::MemoryBuffer> Buffer;
  std::unique_ptr<llvm::object::ObjectFile> File;
  std::unique_ptr<llvm::DWARFContext> Dwarf;
  /// The indices of a relocatable object's code sections, by their ends.
  std::map<uint64_t, uint64_t> Sections;
  llvm::StringMap<std::string> InlinedNames;
};

/// Does nothing if \p Span says what the last of \p Spans says.
void appendSpan(std::vector<SourceSpan> &Spans, SourceSpan Span);

/// Gives each step without a line that of the nearest code of its function.
void fillInNearestLines(std::vector<SourceSpan> &Spans);

} // namespace jitsight::tool

#endif // JITSIGHT_TOOLS_JITSIGHT_CODE_DEBUGINFO_H
