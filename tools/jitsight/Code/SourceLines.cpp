//===- SourceLines.cpp - Reads the lines of JIT code ----------------------===//

#include "Code/SourceLines.h"

#include "Support/Text.h"

#include "llvm/Support/Path.h"

using namespace llvm;

namespace jitsight::tool {

static std::vector<SourceSpan> spansInDump(const CodeIndex::Function &F,
                                           const jitdump::LineTable &Table) {
  // Of the entries for one address, the last in the file counts.
  std::map<uint32_t, SourcePlace> Rows;
  StringRef Written;
  std::string File;
  Table.forEach([&](const jitdump::LineEntry &E) {
    // This byte stands for the file before.
    if (E.File != "\xff" && std::exchange(Written, E.File) != E.File)
      File = printable(sys::path::remove_leading_dotslash(E.File));
    if (E.Address - F.Address < F.Size)
      Rows[E.Address - F.Address] = placeAt(File, E.Line);
  });
  std::vector<SourceSpan> Spans;
  for (auto &[Offset, Place] : Rows)
    appendSpan(Spans, {Offset, {std::move(Place)}});
  return Spans;
}

DebugInfo *SourceLines::debugInfoOf(const CodeIndex::Function &F) {
  if (std::exchange(OpenPath, F.ImagePath) != F.ImagePath) {
    Open.reset();
    Open = DebugInfo::create(Index.readImage(F), Sums);
  }
  return Open.get();
}

std::vector<SourceSpan> SourceLines::spansOf(const CodeIndex::Function &F) {
  std::vector<SourceSpan> Spans;
  if (DebugInfo *Info = debugInfoOf(F))
    Spans = Info->spans(F.Address, F.Size);
  if (Spans.empty() && F.InDump && F.InDump->Lines)
    return spansInDump(F, *F.InDump->Lines);
  return Spans;
}

} // namespace jitsight::tool
