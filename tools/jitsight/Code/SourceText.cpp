//===- SourceText.cpp - The text of source and IR lines -------------------===//

#include "Code/SourceText.h"
#include "Code/CodeIndex.h"

#include "Support/Text.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MD5.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace jitsight::tool {

SourceFiles::SourceFiles(const CodeIndex &Index, const Checksums &Sums)
    : Folder(Index.folder()), WorkingFolder(Index.workingFolder()), Sums(Sums) {
}

std::string SourceFiles::resolve(StringRef Path) const {
  if (StringRef Own = sys::path::filename(Folder);
      Own.starts_with("jitted-") &&
      Own == sys::path::filename(sys::path::parent_path(Path)))
    return (Folder + "/" + sys::path::filename(Path)).str();
  if (sys::path::is_relative(Path) && !WorkingFolder.empty())
    return (WorkingFolder + "/" + Path).str();
  return Path.str();
}

void SourceFiles::add(ArrayRef<SourceSpan> Spans) {
  for (const SourceSpan &Span : Spans)
    for (const SourcePlace &Step : Span.Chain)
      if (Step.Line && Paths.insert(Step.File).second &&
          sys::path::is_relative(Step.File))
        ++(sys::fs::exists(resolve(Step.File)) ? RelativeFound
                                               : RelativeMissing);
}

std::unique_ptr<MemoryBuffer> SourceFiles::read(StringRef Path) const {
  constexpr uint64_t MaxFileSize = 64 << 20, Sample = 4096;
  std::string Place = resolve(Path);
  auto Sum = Sums.find(Path);
  if (Sum == Sums.end() && sys::path::is_relative(Path) &&
      RelativeFound <= RelativeMissing)
    return nullptr;

  sys::fs::file_status Status;
  if (sys::fs::status(Place, Status) || !is_regular_file(Status) ||
      !Status.getSize() || Status.getSize() > MaxFileSize)
    return nullptr;
  auto Buffer = MemoryBuffer::getFile(Place, /*IsText=*/false,
                                      /*RequiresNullTerminator=*/false);
  if (!Buffer || (*Buffer)->getBuffer().take_front(Sample).contains('\0'))
    return nullptr;
  if (Sum != Sums.end() &&
      MD5::hash(arrayRefFromStringRef((*Buffer)->getBuffer())) != Sum->second)
    return nullptr;
  return std::move(*Buffer);
}

std::string SourceText::line(uint64_t Number) const {
  constexpr size_t MaxWidth = 160;
  if (!Number || Number > Lines.size())
    return {};
  StringRef Whole = Lines[Number - 1].trim();
  std::string Short = cutAtCharacter(Whole, MaxWidth).str();
  if (Short.size() < Whole.size())
    Short += "...";
  std::replace(Short.begin(), Short.end(), '\t', ' ');
  return printable(Short);
}

std::string KeptSources::line(const std::string &Path, uint64_t Number) {
  auto Kept = Texts.find(Path);
  if (Kept == Texts.end())
    return {};
  return Split.try_emplace(Path, Kept->second).first->second.line(Number);
}

} // namespace jitsight::tool
