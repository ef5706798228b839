//===- DebugInfo.cpp - The DWARF of one ELF file --------------------------===//

#include "Code/DebugInfo.h"
#include "Code/InputFile.h"
#include "Languages/Languages.h"

#include "Support/Text.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/DebugInfo/DWARF/DWARFCompileUnit.h"
#include "llvm/DebugInfo/DWARF/DWARFContext.h"
#include "llvm/Object/ELFObjectFile.h"
#include "llvm/Support/Path.h"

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

DebugInfo::DebugInfo(Checksums &Sums) : Sums(Sums) {}
DebugInfo::~DebugInfo() = default;

std::unique_ptr<DebugInfo>
DebugInfo::create(std::unique_ptr<MemoryBuffer> Buffer, Checksums &Sums) {
  if (!Buffer)
    return nullptr;
  auto File =
      expectedToOptional(object::ObjectFile::createELFObjectFile(*Buffer));
  if (!File)
    return nullptr;
  std::unique_ptr<DebugInfo> Info(new DebugInfo(Sums));
  Info->Buffer = std::move(Buffer);
  Info->File = std::move(*File);

  using Relocate = DWARFContext::ProcessDebugRelocations;
  bool IsLinked = !Info->File->isRelocatableObject();
  CodeAtFileOffsets Layout;
  Info->Dwarf = DWARFContext::create(
      *Info->File, IsLinked ? Relocate::Ignore : Relocate::Process,
      IsLinked ? nullptr : &Layout, "", consumeError, consumeError);
  for (object::ELFSectionRef S : Info->File->sections())
    if (!IsLinked && S.isText() && S.getSize())
      Info->Sections[S.getOffset() + S.getSize()] = S.getIndex();
  return Info;
}

DWARFUnit *DebugInfo::unitAt(uint64_t Address) const {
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

uint64_t DebugInfo::sectionAt(uint64_t Address) const {
  auto It = Sections.upper_bound(Address);
  return It == Sections.end() ? object::SectionedAddress::UndefSection
                              : It->second;
}

const std::string &DebugInfo::nameOfInlined(StringRef Symbol) {
  auto [It, IsNew] = InlinedNames.try_emplace(Symbol);
  if (IsNew)
    It->second = Symbol.empty() ? "[unknown]"
                                : writtenNameOfInlined(readableName(Symbol));
  return It->second;
}

static DWARFDie functionAt(DWARFUnit &Unit, uint64_t Address) {
  DWARFDie Die = Unit.getSubroutineForAddress(Address);
  while (Die && Die.getParent() && !Die.isSubprogramDIE())
    Die = Die.getParent();
  return Die;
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

void appendSpan(std::vector<SourceSpan> &Spans, SourceSpan Span) {
  if (Spans.empty() || Spans.back().Chain != Span.Chain)
    Spans.push_back(std::move(Span));
}

std::vector<SourceSpan> DebugInfo::spans(uint64_t Address, uint64_t Size) {
  DWARFUnit *Unit = unitAt(Address);
  const DWARFDebugLine::LineTable *Table =
      Unit ? Dwarf->getLineTableForUnit(Unit) : nullptr;
  std::vector<uint32_t> Rows;
  if (!Table ||
      !Table->lookupAddressRange({Address, sectionAt(Address)}, Size, Rows))
    return {};

  std::vector<uint64_t> Bounds = {Address};
  for (uint32_t Row : Rows)
    Bounds.push_back(Table->Rows[Row].Address.Address);
  if (DWARFDie Die = functionAt(*Unit, Address))
    addInlineBounds(Die, Bounds);
  for (uint64_t &Bound : Bounds)
    Bound -= Address;
  erase_if(Bounds, [&](uint64_t Offset) { return Offset >= Size; });
  llvm::sort(Bounds);
  Bounds.erase(llvm::unique(Bounds), Bounds.end());
  return spansAt(Address, Bounds);
}

/// As getInliningInfoForAddress() does, but without looking each path and name
/// up anew for each row.
std::vector<SourceSpan> DebugInfo::spansAt(uint64_t Start,
                                           ArrayRef<uint64_t> Offsets) {
  uint64_t Section = sectionAt(Start);
  DWARFUnit *Unit = unitAt(Start);
  const DWARFDebugLine::LineTable *Table =
      Unit ? Dwarf->getLineTableForUnit(Unit) : nullptr;
  if (!Table)
    return {};

  std::map<uint64_t, std::string> Files;
  auto At = [&](uint64_t Number, uint64_t Line) {
    auto [It, IsNew] = Files.try_emplace(Number);
    std::string Path;
    if (IsNew &&
        Table->getFileNameByIndex(
            Number, Unit->getCompilationDir(),
            DILineInfoSpecifier::FileLineInfoKind::AbsoluteFilePath, Path)) {
      It->second = printable(sys::path::remove_leading_dotslash(Path));
      if (Table->Prologue.ContentTypes.HasMD5)
        Sums[It->second] = Table->Prologue.getFileNameEntry(Number).Checksum;
    }
    return placeAt(It->second, Line);
  };
  std::vector<SourceSpan> Spans;
  for (uint64_t Offset : Offsets) {
    uint64_t Address = Start + Offset;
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
    appendSpan(Spans, {static_cast<uint32_t>(Offset), std::move(Chain)});
  }
  return Spans;
}

std::string DebugInfo::argumentTypes(uint64_t Address) {
  DWARFUnit *Unit = unitAt(Address);
  DWARFDie Function = Unit ? functionAt(*Unit, Address) : DWARFDie();
  if (!Function)
    return "";
  SmallVector<StringRef> Types;
  for (DWARFDie Child : Function.children()) {
    // Julia passes a function to itself.
    if (Child.getTag() != dwarf::DW_TAG_formal_parameter ||
        StringRef(Child.getShortName()) == "#self#")
      continue;
    DWARFDie Type = Child.getAttributeValueAsReferencedDie(dwarf::DW_AT_type);
    StringRef Name = Type ? Type.getShortName() : nullptr;
    Types.push_back(Name.empty() ? "?" : Name);
  }
  return Types.empty() ? "" : printable("(" + join(Types, ", ") + ")");
}

void fillInNearestLines(std::vector<SourceSpan> &Spans) {
  // For each inlined function, and the outermost: where it has had a line.
  StringMap<std::vector<std::pair<size_t, const SourcePlace *>>> Known;
  for (auto [I, Span] : enumerate(Spans))
    for (const SourcePlace &Step : Span.Chain)
      if (Step.Line)
        Known[Step.Inlined].emplace_back(I, &Step);

  for (size_t I = 0; I < Spans.size(); ++I)
    for (SourcePlace &Step : Spans[I].Chain) {
      auto It = Step.Line ? Known.end() : Known.find(Step.Inlined);
      if (It == Known.end())
        continue;
      auto Next = partition_point(
          It->second, [&](const auto &Each) { return Each.first <= I; });
      // A tie goes to the next, since a block often starts without a line.
      if (Next == It->second.end() ||
          (Next != It->second.begin() && Next[-1].first < I &&
           Spans[I].Offset - Spans[Next[-1].first + 1].Offset <
               Spans[Next->first].Offset - Spans[I + 1].Offset))
        --Next;
      Step = *Next->second;
      Step.IsNearest = true;
    }
}

} // namespace jitsight::tool
