//===- Listing.cpp - A function's instructions, with source ---------------===//

#include "Code/Listing.h"
#include "Code/Disassembler.h"
#include "Code/InputFile.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace jitsight::tool {
namespace {

using Flow = Disassembler::Flow;

/// Where control goes from one instruction.
struct Exit {
  Flow Kind;
  bool IsComputed;
};

/// Returns whether the instruction itself says where it leads.
bool nameTarget(Listing::Row &Row, const Instruction &I, const Listing &L,
                const Disassembler &Decoder, ListingContext &Context) {
  if (auto Symbol = Context.relocationIn(I.Address, I.Bytes.size())) {
    Row.Target = readableName(*Symbol);
    return true;
  }
  std::optional<uint64_t> Branch = Decoder.branchTarget(I);
  // A jump through a pointer at a fixed place is a tail call.
  std::optional<uint64_t> To = Branch ? Branch : Decoder.addressOperand(I);
  if (!To)
    return false;
  uint64_t Offset = *To - L.Address;
  if (Offset >= L.Size) {
    Row.Target = Context.nameAt(*To, Branch.has_value());
  } else if (Branch || !Offset) {
    Row.Target = nameWithOffset(L.Name, Offset);
    if (Branch)
      Row.TargetOffset = Offset;
  }
  return true;
}

void markLoops(Listing &L, ArrayRef<Exit> Exits) {
  // One more node stands for all jump tables, whose contents no file has.
  size_t Count = L.Rows.size(), Tables = Count;
  std::vector<SmallVector<size_t, 2>> Successors(Count + 1);
  std::vector<bool> IsReached(Count + 1);
  for (size_t I = 0; I < Count; ++I) {
    auto Add = [&](size_t To) {
      Successors[I].push_back(To);
      IsReached[To] = true;
    };
    Flow Kind = Exits[I].Kind;
    if (Kind != Flow::Jump && Kind != Flow::Nowhere && I + 1 < Count)
      Add(I + 1);
    if (Kind == Flow::Jump && Exits[I].IsComputed)
      Add(Tables);
    std::optional<uint64_t> Offset = L.Rows[I].TargetOffset;
    if (!Offset || Kind == Flow::Call)
      continue;
    auto To = partition_point(L.Rows, [&](const Listing::Row &Row) {
      return Row.Address - L.Address < *Offset;
    });
    if (To != L.Rows.end())
      Add(To - L.Rows.begin());
  }
  for (size_t I = 1; I < Count && IsReached[Tables]; ++I)
    if (!IsReached[I])
      Successors[Tables].push_back(I);

  for (auto [Row, Place] : zip(L.Rows, findLoops(Successors)))
    Row.Loop = Place;
}

void addSources(Listing &L, ListingContext &Context) {
  std::vector<SourceSpan> Spans = Context.spans();
  ArrayRef<SourcePlace> Chain, Before;
  auto Next = Spans.begin();
  for (Listing::Row &Row : L.Rows) {
    for (; Next != Spans.end() && Next->Offset <= Row.Address - L.Address;
         ++Next)
      Chain = Next->Chain;
    if (L.Sources.empty() || Chain != Before) {
      Listing::Source &Source = L.Sources.emplace_back();
      for (const SourcePlace &Place : Chain)
        Source.push_back({Place, Context.textOf(Place)});
    }
    Row.SourceIndex = L.Sources.size() - 1;
    Before = Chain;
  }
}

} // namespace

std::string nameWithOffset(StringRef Name, uint64_t Offset) {
  return Offset ? (Name + "+0x" + utohexstr(Offset, /*LowerCase=*/true)).str()
                : Name.str();
}

Listing makeListing(std::string Name, uint64_t Address, StringRef Bytes,
                    const Disassembler &Decoder, ListingContext &Context) {
  Listing L;
  L.Name = std::move(Name);
  L.Address = Address;
  L.Size = Bytes.size();
  std::vector<Exit> Exits;
  Decoder.forEach(Bytes, Address, [&](const Instruction &I) {
    Listing::Row &Row = L.Rows.emplace_back();
    Row.Address = I.Address;
    Row.Bytes = toHex(I.Bytes, /*LowerCase=*/true);
    Row.Text = Decoder.text(I);
    Exits.push_back(
        {Decoder.flow(I), !nameTarget(Row, I, L, Decoder, Context)});
  });
  markLoops(L, Exits);
  addSources(L, Context);
  return L;
}

void printSource(const Listing::Source &Now, const Listing::Source &Before,
                 StringRef Start, bool WithFolders, raw_ostream &OS) {
  if (Now.empty()) {
    if (!Before.empty())
      OS << Start << "[no line]\n";
    return;
  }
  size_t Same =
      std::mismatch(Now.begin(), Now.end() - 1, Before.begin(), Before.end())
          .first -
      Now.begin();
  for (size_t Depth = Same; Depth < Now.size(); ++Depth) {
    const Listing::Step &Line = Now[Depth];
    (OS << Start).indent(2 * Depth);
    if (Line.Line)
      OS << (WithFolders ? StringRef(Line.File)
                         : sys::path::filename(Line.File))
         << ':' << Line.Line << (Line.IsNearest ? " (nearest line)" : "");
    else
      OS << "[no line]";
    if (!Line.Inlined.empty())
      OS << ", inlined " << Line.Inlined;
    if (!Line.Text.empty())
      OS << "  " << Line.Text;
    OS << '\n';
  }
}

void printDisassembly(const Listing &L, raw_ostream &OS) {
  constexpr unsigned BytesWidth = 22;
  OS << L.Name << ": " << L.Size << " bytes at " << format_hex(L.Address, 0)
     << '\n';
  const Listing::Source None, *Shown = &None;
  for (const Listing::Row &Row : L.Rows) {
    const Listing::Source *Now = &L.Sources[Row.SourceIndex];
    if (Now != Shown)
      printSource(*Now, *Shown, "; ", /*WithFolders=*/true, OS);
    Shown = Now;
    OS << "  " << format_hex_no_prefix(Row.Address, 12) << "  "
       << left_justify(Row.Bytes, BytesWidth) << ' ' << Row.Text;
    if (!Row.Target.empty())
      OS << " <" << Row.Target << '>';
    OS << '\n';
  }
}

} // namespace jitsight::tool
