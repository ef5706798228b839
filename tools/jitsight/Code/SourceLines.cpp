//===- SourceLines.cpp - Reads the lines of JIT code ----------------------===//

#include "Code/SourceLines.h"
#include "Code/InputFile.h"

#include "Support/Text.h"

#include "llvm/DebugInfo/DWARF/DWARFCompileUnit.h"
#include "llvm/DebugInfo/DWARF/DWARFContext.h"
#include "llvm/Object/ELFObjectFile.h"

using namespace llvm;

namespace jitsight::tool {
namespace {

/// Keeps the code sections of a relocatable object apart in its DWARF.
struct CodeAtFileOffsets : LoadedObjectInfoHelper<CodeAtFileOffsets> {
  uint64_t getSectionLoadAddress(const object::SectionRef &S) const override {
    return S.isText() ? object::ELFSectionRef(S).getOffset() : 0;
  }
};

} // namespace

struct SourceLines::Image {
  std::unique_ptr<MemoryBuffer> Buffer;
  std::unique_ptr<object::ObjectFile> File;
  std::unique_ptr<DWARFContext> Dwarf;
  /// The indices of a relocatable object's code sections, by their ends.
  std::map<uint64_t, uint64_t> Sections;

  static std::unique_ptr<Image> create(std::unique_ptr<MemoryBuffer> Buffer) {
    if (!Buffer)
      return nullptr;
    auto File =
        expectedToOptional(object::ObjectFile::createELFObjectFile(*Buffer));
    if (!File)
      return nullptr;
    auto Result = std::make_unique<Image>();
    Result->Buffer = std::move(Buffer);
    Result->File = std::move(*File);
    Result->readDwarf();
    return Result;
  }

  void readDwarf() {
    using Relocate = DWARFContext::ProcessDebugRelocations;
    bool IsLinked = !File->isRelocatableObject();
    CodeAtFileOffsets Layout;
    Dwarf = DWARFContext::create(
        *File, IsLinked ? Relocate::Ignore : Relocate::Process,
        IsLinked ? nullptr : &Layout, "", consumeError, consumeError);
    for (object::ELFSectionRef S : File->sections())
      if (!IsLinked && S.isText() && S.getSize())
        Sections[S.getOffset() + S.getSize()] = S.getIndex();
  }

  DWARFUnit *unitAt(uint64_t Address) const {
    if (!File->isRelocatableObject())
      return Dwarf->getCompileUnitForCodeAddress(Address);
    // That goes by .debug_aranges, which LLVM does not relocate.
    for (const std::unique_ptr<DWARFUnit> &Unit : Dwarf->compile_units())
      if (const auto *Table = Dwarf->getLineTableForUnit(Unit.get());
          Table && Table->lookupAddress({Address, sectionAt(Address)}) !=
                       Table->UnknownRowIndex)
        return Unit.get();
    return nullptr;
  }

  uint64_t sectionAt(uint64_t Address) const {
    auto It = Sections.upper_bound(Address);
    return It == Sections.end() ? object::SectionedAddress::UndefSection
                                : It->second;
  }
};

SourceLines::SourceLines(const CodeIndex &Index) : Index(Index) {}
SourceLines::~SourceLines() = default;

const std::string &SourceLines::nameOfInlined(StringRef Symbol) {
  auto [It, IsNew] = InlinedNames.try_emplace(Symbol);
  if (IsNew) {
    // Julia ends the names of inlined functions with a semicolon.
    It->second = Symbol.empty() ? "[unknown]" : readableName(Symbol.rtrim(';'));
  }
  return It->second;
}

/// Adds where the inlined calls below \p Scope start and end.
static void addInlineBounds(DWARFDie Scope, std::vector<uint64_t> &Bounds) {
  SmallVector<DWARFDie> Left = {Scope};
  while (!Left.empty()) {
    DWARFDie Die = Left.pop_back_val();
    append_range(Left, Die.children());
    if (Die.getTag() != dwarf::DW_TAG_inlined_subroutine)
      continue;
    if (auto Ranges = expectedToOptional(Die.getAddressRanges()))
      for (const DWARFAddressRange &R : *Ranges)
        Bounds.insert(Bounds.end(), {R.LowPC, R.HighPC});
  }
}

static void appendSpan(std::vector<SourceSpan> &Spans, SourceSpan Span) {
  if (Spans.empty() || Spans.back().Chain != Span.Chain)
    Spans.push_back(std::move(Span));
}

/// As getInliningInfoForAddress() does, but without looking each path and name
/// up anew for each row.
std::vector<SourceSpan>
SourceLines::spansInImage(const CodeIndex::Function &F) {
  uint64_t Section = Open->sectionAt(F.Address);
  DWARFUnit *Unit = Open->unitAt(F.Address);
  const DWARFDebugLine::LineTable *Table =
      Unit ? Open->Dwarf->getLineTableForUnit(Unit) : nullptr;
  std::vector<uint32_t> Rows;
  if (!Table || !Table->lookupAddressRange({F.Address, Section}, F.Size, Rows))
    return {};

  std::vector<uint64_t> Bounds = {F.Address};
  for (uint32_t Row : Rows)
    Bounds.push_back(Table->Rows[Row].Address.Address);
  if (DWARFDie Die = Unit->getSubroutineForAddress(F.Address)) {
    while (Die.getParent() && !Die.isSubprogramDIE())
      Die = Die.getParent();
    addInlineBounds(Die, Bounds);
  }
  llvm::sort(Bounds);
  Bounds.erase(llvm::unique(Bounds), Bounds.end());

  std::map<uint64_t, std::string> Files;
  auto At = [&](uint64_t File, uint64_t Line) {
    auto [It, IsNew] = Files.try_emplace(File);
    std::string Path;
    if (IsNew &&
        Table->getFileNameByIndex(
            File, Unit->getCompilationDir(),
            DILineInfoSpecifier::FileLineInfoKind::AbsoluteFilePath, Path)) {
      It->second = printable(Path);
      if (Table->Prologue.ContentTypes.HasMD5)
        Sums[It->second] = Table->Prologue.getFileNameEntry(File).Checksum;
    }
    return SourcePlace{"", Line ? It->second : "", Line};
  };
  std::vector<SourceSpan> Spans;
  for (uint64_t Address : Bounds) {
    if (Address - F.Address >= F.Size)
      continue;
    SmallVector<SourcePlace, 1> Chain(1);
    if (uint32_t Row = Table->lookupAddress({Address, Section});
        Row != Table->UnknownRowIndex)
      Chain[0] = At(Table->Rows[Row].File, Table->Rows[Row].Line);
    SmallVector<DWARFDie> Scopes;
    Unit->getInlinedChainForAddress(Address, Scopes);
    Chain.reserve(Scopes.size());
    for (const DWARFDie &Scope : Scopes) {
      if (Scope.getTag() != dwarf::DW_TAG_inlined_subroutine)
        break;
      Chain.back().Inlined =
          nameOfInlined(Scope.getSubroutineName(DINameKind::LinkageName));
      Chain.push_back(
          At(dwarf::toUnsigned(Scope.find(dwarf::DW_AT_call_file), 0),
             dwarf::toUnsigned(Scope.find(dwarf::DW_AT_call_line), 0)));
    }
    std::reverse(Chain.begin(), Chain.end());
    appendSpan(Spans,
               {static_cast<uint32_t>(Address - F.Address), std::move(Chain)});
  }
  return Spans;
}

static std::vector<SourceSpan> spansInDump(const CodeIndex::Function &F,
                                           const jitdump::LineTable &Table) {
  // Of the entries for one address, the last in the file counts.
  std::map<uint32_t, SourcePlace> Rows;
  StringRef Written;
  std::string File;
  Table.forEach([&](const jitdump::LineEntry &E) {
    // This byte stands for the file before.
    if (E.File != "\xff" && std::exchange(Written, E.File) != E.File)
      File = printable(E.File);
    if (E.Address - F.Address < F.Size)
      Rows[E.Address - F.Address] = {"", E.Line ? File : "", E.Line};
  });
  std::vector<SourceSpan> Spans;
  for (auto &[Offset, Place] : Rows)
    appendSpan(Spans, {Offset, {std::move(Place)}});
  return Spans;
}

std::vector<SourceSpan> SourceLines::spansOf(const CodeIndex::Function &F) {
  if (std::exchange(OpenPath, F.ImagePath) != F.ImagePath) {
    Open.reset();
    Open = Image::create(Index.readImage(F));
  }
  std::vector<SourceSpan> Spans;
  if (Open)
    Spans = spansInImage(F);
  if (Spans.empty() && F.InDump && F.InDump->Lines)
    return spansInDump(F, *F.InDump->Lines);
  return Spans;
}

} // namespace jitsight::tool
