//===- Verifier.cpp - Checks a jitdump against what perf does -------------===//
//
// The rules are those of jitdump.c, genelf.c and genelf_debug.c in Linux's
// tools/perf/util, which differ from the specification.
//
//===----------------------------------------------------------------------===//

#include "Verify/Verifier.h"
#include "Verify/UnwindData.h"

#include "Model/Names.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;
using namespace jitsight::jitdump;

namespace jitsight::tool {
namespace {

/// 36 years in nanoseconds: past any uptime, and before any present date.
constexpr uint64_t EarliestWallClock = uint64_t(1) << 60;

/// Where the code starts in the ELF files of older and newer perfs.
constexpr int64_t TextOffsets[] = {0x40, 0x80};

/// From the start of a function to where perf puts its .eh_frame.
uint64_t distanceToTables(const Load &L) { return alignTo(L.CodeSize, 8); }

bool isZero(StringRef Bytes) {
  return Bytes.find_first_not_of('\0') == StringRef::npos;
}

/// Offsets are from the start of the function.
struct LineSummary {
  int64_t Lowest = INT64_MAX, Highest = INT64_MIN;
  bool IsSorted = true, HasSameFileMark = false;

  LineSummary(const LineTable &Table, uint64_t Start) {
    Table.forEach([&](const LineEntry &E) {
      auto Offset = static_cast<int64_t>(E.Address - Start);
      IsSorted &= Offset >= Highest;
      Lowest = std::min(Lowest, Offset);
      Highest = std::max(Highest, Offset);
      HasSameFileMark |= E.File == "\xff";
    });
  }

  bool liesWithin(int64_t From, int64_t To) const {
    return Lowest >= From && Highest <= To;
  }
};

} // namespace

void Verifier::report(Check Kind, uint64_t Offset, const Twine &What) {
  Found.add(Kind,
            [&](raw_ostream &OS) { OS << "byte " << Offset << ": " << What; });
}

void Verifier::report(Check Kind, const Function &F, const Twine &What) {
  Found.add(Kind, [&](raw_ostream &OS) {
    std::string Name;
    appendDisplayName(Name, "", F.Name, "");
    OS << "byte " << F.Offset << ", '" << Name << "': " << What;
  });
}

Verifier::Verifier(const FileHeader &Header, bool IsLittleEndian)
    : IsLittleEndian(IsLittleEndian),
      UsesCounter(Header.Flags & FlagArchTimestamp) {
  if (Header.Version > Version)
    report(Check::HeaderVersion, offsetof(FileHeader, Version),
           "version " + Twine(Header.Version));
  if (Header.Flags & ~FlagArchTimestamp)
    report(Check::HeaderFlags, offsetof(FileHeader, Flags),
           "flags 0x" + Twine::utohexstr(Header.Flags));
}

void Verifier::visit(const Record &R) {
  if (IsClosed && R.Header.Kind != Close)
    report(Check::AfterClose, R.Offset,
           "a record of " + Twine(R.Header.Size) + " bytes");

  if (const auto *L = std::get_if<Load>(&R.Body)) {
    if (PendingUnwinding && !UnwindingWasUsed && isSlot(*L, *PendingUnwinding))
      visitSlot({*L, R.Offset}, sizeOfSlot(*PendingUnwinding));
    else
      visitLoad({*L, R.Offset});
  } else if (const auto *Move = std::get_if<MoveRecord>(&R.Body)) {
    visitMove({*Move, R.Offset});
  } else if (const auto *Table = std::get_if<LineTable>(&R.Body)) {
    if (PendingLines && PendingLines->NumEntries) {
      report(Check::LinesMispaired, PendingLines->Offset,
             "the lines for 0x" + Twine::utohexstr(PendingLines->CodeAddress) +
                 " are replaced by the next debug record");
      checkStrayLines(*PendingLines);
    }
    PendingLines = {*Table, R.Offset};
  } else if (const auto *U = std::get_if<Unwinding>(&R.Body)) {
    if (PendingUnwinding && !UnwindingWasUsed &&
        UnwindData(*PendingUnwinding, IsLittleEndian).hasFrames())
      report(Check::UnwindMispaired, PendingUnwinding->Offset,
             "it is replaced by the next unwinding record");
    PendingUnwinding = {*U, R.Offset};
    UnwindingWasUsed = false;
  } else if (R.Header.Kind == Close) {
    // perf stops only because it reads a body of no bytes.
    IsClosed |= R.Header.Size == sizeof(RecordHeader);
    report(Check::Closed, R.Offset, "close");
  } else if (!std::holds_alternative<Note>(R.Body)) {
    report(Check::UnknownRecord, R.Offset, "kind " + Twine(R.Header.Kind));
  }
}

/// To perf it is a load like any other, and so takes the records before it.
void Verifier::visitSlot(const Function &Load, uint64_t Size) {
  dropSlot();
  PendingSlot = {Load, Size};
  if (PendingLines && PendingLines->NumEntries)
    report(Check::LinesMispaired, PendingLines->Offset,
           "the lines for 0x" + Twine::utohexstr(PendingLines->CodeAddress) +
               " go to a slot");
  PendingLines.reset();
  if (PendingUnwinding && PendingUnwinding->EHFrameHeaderSize)
    PendingUnwinding.reset();
  UnwindingWasUsed = true;
}

void Verifier::dropSlot() {
  if (PendingSlot)
    report(Check::Unused, PendingSlot->Load.Offset, "a slot");
  PendingSlot.reset();
}

void Verifier::visitLoad(const Function &F) {
  settleUnmapped();
  LoadedIndices::Novelty Novelty = Indices.add(F);
  Functions += Novelty != LoadedIndices::Repeat;
  if (Novelty == LoadedIndices::Clash)
    report(Check::DuplicateIndex, F, "index " + Twine(F.CodeIndex));

  if (!UsesCounter && F.Header.Timestamp >= EarliestWallClock)
    report(Check::WallClock, F, "time " + Twine(F.Header.Timestamp));
  // Zeros before the code are padding that perf steps over.
  if (!isZero(F.Gap))
    report(Check::PaddedCode, F, Twine(F.Gap.size()) + " bytes too many");

  if (PendingLines && PendingLines->NumEntries)
    checkLines(F, *PendingLines);
  PendingLines.reset();

  uint64_t MappedSize = 0;
  if (PendingUnwinding) {
    Placed<Unwinding> Tables = *PendingUnwinding;
    if (Tables.EHFrameHeaderSize)
      PendingUnwinding.reset();
    MappedSize = Tables.MappedSize;
    checkUnwinding(F, Tables);
    UnwindingWasUsed = true;
  }
  if (PendingSlot && PendingSlot->Load.Pid == F.Pid &&
      PendingSlot->Load.CodeIndex == F.CodeIndex) {
    PreviousIsUnmapped &= PendingSlot->Size <= distanceToTables(F);
    PendingSlot.reset();
  }
  dropSlot();
  if (Previous)
    checkNeighbour(F, *Previous, MappedSize);
  Previous = F;
  PreviousMappedSize = MappedSize;
}

/// The old address and the size are not checked: perf maps the function's file
/// once more, whatever they are.
void Verifier::visitMove(const Placed<MoveRecord> &Move) {
  report(Check::Moved, Move.Offset, "index " + Twine(Move.CodeIndex));
  if (!Indices.contains(Move.Pid, Move.CodeIndex))
    report(Check::UnknownMove, Move.Offset, "index " + Twine(Move.CodeIndex));
  if (Previous && Previous->CodeIndex == Move.CodeIndex &&
      Move.CodeSize > distanceToTables(*Previous))
    PreviousIsUnmapped = false;
}

/// Its function's size is not known, so only its start can show a shift.
void Verifier::checkStrayLines(const Placed<LineTable> &Table) {
  ++LineTables;
  int64_t First = LineSummary(Table, Table.CodeAddress).Lowest;
  SomeTableStartsEarly |= First < TextOffsets[0];
  if (is_contained(TextOffsets, First))
    report(Check::LinesMaybeShifted, Table.Offset,
           "by 0x" + Twine::utohexstr(First) + ", in the lines for 0x" +
               Twine::utohexstr(Table.CodeAddress));
}

void Verifier::checkLines(const Function &F, const Placed<LineTable> &Table) {
  LineSummary Lines(Table, F.CodeAddress);
  auto Size = static_cast<int64_t>(F.CodeSize);
  bool Fits = Lines.liesWithin(0, Size);
  if (!Fits && Table.CodeAddress != F.CodeAddress) {
    report(Check::LinesMispaired, F,
           "it is at 0x" + Twine::utohexstr(F.CodeAddress) +
               ", and gets the lines for 0x" +
               Twine::utohexstr(Table.CodeAddress));
    return checkStrayLines(Table);
  }

  ++LineTables;
  SomeTableStartsEarly |= Lines.Lowest < TextOffsets[0];
  auto ReportRange = [&](Check Kind, const Twine &Prefix) {
    report(Kind, F,
           Prefix + "entries run from offset " + Twine(Lines.Lowest) + " to " +
               Twine(Lines.Highest) + ", in " + Twine(Size) + " bytes");
  };
  int64_t Shift = 0;
  for (int64_t Offset : TextOffsets)
    if (Lines.liesWithin(Offset, Size + Offset) &&
        (Lines.Lowest == Offset || (!Fits && !Shift)))
      Shift = Offset;
  // A table that ends just where its function does is not shifted.
  if (Shift && !(Fits && Lines.Highest == Size))
    ReportRange(Fits ? Check::LinesMaybeShifted : Check::LinesShifted,
                "by 0x" + Twine::utohexstr(Shift) + ": ");
  else if (!Fits)
    ReportRange(Check::LinesOutside, "");
  else if (Lines.Highest < Size)
    report(Check::LinesOpenEnded, F,
           "the last " + Twine(Size - Lines.Highest) + " bytes have no line");

  if (!Lines.IsSorted)
    ReportRange(Check::LinesUnsorted, "");
  if (Lines.HasSameFileMark)
    report(Check::LinesSameFileMark, F, "a file is named \\xff");
}

void Verifier::checkUnwinding(const Function &F, const Unwinding &Record) {
  UnwindData Tables(Record, IsLittleEndian);
  // V8 writes a lone header to make perf fall back on frame pointers.
  if (!Tables.hasFrames() || F.CodeSize == 0)
    return;
  if (Tables.isHeaderFirst())
    return report(Check::UnwindOrder, F, ".eh_frame_hdr comes first");

  uint64_t Start = -distanceToTables(F), FDEs = 0, IndexEntries = 0;
  std::optional<UnwindData::FDE> Own;
  bool IsIndexed = false;
  Error E = Tables.forEachFDE([&](const UnwindData::FDE &Entry) {
    ++FDEs;
    if (!Own && Entry.Start.IsRelative && Entry.Start.Value == Start)
      Own = Entry;
  });
  if (!E)
    E = Tables.forEachIndexEntry([&](const UnwindData::IndexEntry &Entry) {
      ++IndexEntries;
      IsIndexed |=
          Own && Entry.Start.Value == Start && Entry.FDE.Value == Own->Offset;
    });
  if (E)
    return report(Check::UnwindMalformed, F, toString(std::move(E)));
  if (FDEs == 0)
    return;

  if (!Own && UnwindingWasUsed)
    report(Check::UnwindMispaired, F,
           "it gets the data of an earlier function");
  else if (!Own)
    report(Check::UnwindAddress, F, "no FDE starts where it does");
  else if (IndexEntries == 0)
    report(Check::UnwindNeedsLibdw, F, "it has no search table");
  else if (!IsIndexed)
    report(Check::UnwindAddress, F,
           "the search table does not lead to its FDE");
  else
    PreviousIsUnmapped = Record.MappedSize == 0;
}

/// Only functions that are next to each other in the file are compared. An
/// older one may have been freed, which a jitdump cannot say.
void Verifier::checkNeighbour(const Function &F, const Function &Earlier,
                              uint64_t MappedSize) {
  auto TablesCover = [](const Load &Owner, uint64_t Mapped, const Load &Other) {
    uint64_t Distance = Other.CodeAddress - Owner.CodeAddress;
    return Mapped && Other.CodeSize && Other.CodeAddress > Owner.CodeAddress &&
           Distance >= Owner.CodeSize &&
           Distance < SaturatingAdd(distanceToTables(Owner), Mapped);
  };
  if (TablesCover(F, MappedSize, Earlier))
    report(Check::UnwindCoversCode, F,
           "it covers the function at 0x" +
               Twine::utohexstr(Earlier.CodeAddress));
  else if (TablesCover(Earlier, PreviousMappedSize, F))
    report(Check::UnwindNeedsLibdw, Earlier,
           "the next function covers its tables");
}

void Verifier::settleUnmapped() {
  if (Previous && PreviousIsUnmapped)
    report(Check::UnwindNeedsLibdw, *Previous, "its tables are not mapped");
  PreviousIsUnmapped = false;
}

Findings Verifier::finish() {
  settleUnmapped();
  dropSlot();
  if (PendingLines)
    report(Check::Unused, PendingLines->Offset, "a debug record");
  if (PendingUnwinding && !UnwindingWasUsed)
    report(Check::Unused, PendingUnwinding->Offset, "an unwinding record");
  if (Functions == 0)
    report(Check::NoFunctions, sizeof(FileHeader), "no load record follows");

  // A table that fits its function may start at such an offset by chance. A
  // writer that shifts does so every time.
  if (Found.count(Check::LinesShifted) ||
      Found.count(Check::LinesMaybeShifted) == LineTables)
    Found.reclassify(Check::LinesMaybeShifted, Check::LinesShifted);
  else if (SomeTableStartsEarly)
    Found.reclassify(Check::LinesMaybeShifted, std::nullopt);
  return std::move(Found);
}

} // namespace jitsight::tool
