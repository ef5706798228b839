//===- AnnotationText.cpp - An annotation on a terminal -------------------===//

#include "Views/Annotation.h"
#include "Views/Table.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/WithColor.h"

using namespace llvm;

namespace jitsight::tool {
namespace {

class AnnotationPrinter {
public:
  AnnotationPrinter(const Profile &P, const Listing &L, raw_ostream &OS)
      : P(P), L(L), OS(OS) {
    for (const Profile::Stack &S : P.Stacks)
      Whole += S.Weight;
    for (const Listing::Row &Row : L.Rows) {
      Samples += Row.Samples;
      Self += Row.Self;
      Deepest = std::max(Deepest, Row.Loop.Depth);
    }
  }

  void print(bool ShowCold) {
    OS << L.Name << ": " << L.Size << " bytes at " << format_hex(L.Address, 0)
       << ", " << Samples << (Samples == 1 ? " sample, " : " samples, ");
    if (P.isTimed())
      OS << formatMilliseconds(Self) << " ms, ";
    OS << formatShare(Self, Whole) << " of the profile\n\n"
       << figures("Share", "ms", "Samples", "Offset") << '\n';

    for (ArrayRef<Listing::Row> Rest = L.Rows; !Rest.empty();) {
      ArrayRef<Listing::Row> Cold = Rest.take_while(
          [&](const Listing::Row &Row) { return Row.IsCold && !ShowCold; });
      if (Cold.empty())
        printRow(Rest.front());
      else
        printFold(Cold);
      Rest = Rest.drop_front(std::max<size_t>(Cold.size(), 1));
    }

    printHottestLines();
    printLikelyCause();
    if (!Files.empty())
      OS << '\n';
    for (StringRef File : Files)
      OS << "Source: " << File << '\n';
  }

private:
  static constexpr size_t OffsetWidth = 8;

  std::string figures(StringRef Share, StringRef Time, StringRef Count,
                      StringRef Offset) const {
    std::string Text;
    raw_string_ostream Out(Text);
    Out << right_justify(Share, 7);
    if (P.isTimed())
      Out << right_justify(Time, 10);
    Out << right_justify(Count, 9) << right_justify(Offset, OffsetWidth);
    return Text;
  }

  std::string figures(uint64_t Weight, uint64_t Count, StringRef Offset) const {
    if (!Count)
      return figures("", "", "", Offset);
    return figures(formatShare(Weight, Self), formatMilliseconds(Weight),
                   utostr(Count), Offset);
  }

  /// A bar for each loop, and an arrow where the innermost is entered.
  std::string bars(LoopPlace Loop) const {
    std::string Text(Loop.Depth, '|');
    if (Loop.IsHead)
      Text.back() = '>';
    Text.resize(Deepest + (Deepest != 0), ' ');
    return "  " + Text;
  }

  static std::string offset(uint64_t Value) {
    return "0x" + utohexstr(Value, /*LowerCase=*/true);
  }

  void printRow(const Listing::Row &Row) {
    constexpr uint64_t HotFraction = 20;
    const Listing::Source *Now = &L.Sources[Row.SourceIndex];
    if (Now != Shown) {
      LoopPlace Around = {Row.Loop.Depth - Row.Loop.IsHead, false};
      printSource(*Now, *Shown, figures(0, 0, "") + bars(Around) + "; ",
                  /*WithFolders=*/false, OS);
      for (const Listing::Step &Line : *Now)
        if (Line.Line)
          Files.insert(Line.File);
    }
    Shown = Now;

    WithColor(OS, Row.Self > Self / HotFraction ? raw_ostream::RED
                                                : raw_ostream::RESET)
        << figures(Row.Self, Row.Samples, offset(Row.Address - L.Address));
    OS << bars(Row.Loop) << "  ";
    // The first column has offsets, and so a jump gives one.
    if (Row.TargetOffset)
      OS << StringRef(Row.Text).rsplit(' ').first << " +"
         << offset(*Row.TargetOffset);
    else
      OS << Row.Text;
    if (!Row.Target.empty() && Row.TargetOffset.value_or(0) == 0)
      OS << " <" << Row.Target << '>';
    if (Row.InCall) {
      OS << "  [";
      if (P.isTimed())
        OS << formatMilliseconds(Row.InCall) << " ms, ";
      OS << formatShare(Row.InCall, Whole) << " of the profile in "
         << Row.Callee << (Row.HasOtherCallees ? " and others]" : "]");
    }
    OS << '\n';
  }

  void printFold(ArrayRef<Listing::Row> Rows) {
    uint64_t Weight = 0, Count = 0;
    LoopPlace Around = {MaxLoopDepth, false};
    for (const Listing::Row &Row : Rows) {
      Weight += Row.Self;
      Count += Row.Samples;
      Around.Depth = std::min(Around.Depth, Row.Loop.Depth);
    }
    OS << figures(Weight, Count, "") << bars(Around) << "  ... " << Rows.size()
       << " cold instructions\n";
    Shown = &None;
  }

  void printHottestLines() {
    std::vector<HotLine> Ranked = hottestLines(L);
    if (!Ranked.empty())
      OS << "\nHottest lines:\n";
    for (const HotLine &S : Ranked)
      printLine(*S.Line, S.Weight, S.Count);
  }

  /// Names the line of the instruction before one that stands out, if it is
  /// another line. After a jump, it is not known which one that was.
  void printLikelyCause() {
    auto Hottest = max_element(
        L.Rows, [](const auto &A, const auto &B) { return A.Self < B.Self; });
    auto LeadsThere = [&](const Listing::Row &Row) {
      return Row.TargetOffset == Hottest->Address - L.Address;
    };
    if (Hottest == L.Rows.begin() || Hottest->Self <= Self / 4 ||
        Hottest->Loop.IsHead || any_of(L.Rows, LeadsThere))
      return;
    const Listing::Step *Before = lineOf(L, Hottest[-1]),
                        *Own = lineOf(L, *Hottest);
    if (!Before ||
        (Own && Own->Line == Before->Line && Own->File == Before->File))
      return;
    OS << "Samples often fall just after their cause. The hottest instruction "
          "follows:\n";
    printLine(*Before, 0, 0);
  }

  void printLine(const Listing::Step &Line, uint64_t Weight, uint64_t Count) {
    std::string Start = figures(Weight, Count, "");
    Start.resize(Start.size() - OffsetWidth + 2);
    Listing::Step Whole = Line;
    Whole.IsNearest = false;
    printSource({Whole}, {}, Start, /*WithFolders=*/false, OS);
  }

  const Profile &P;
  const Listing &L;
  raw_ostream &OS;
  uint64_t Whole = 0, Samples = 0, Self = 0;
  unsigned Deepest = 0;
  const Listing::Source None, *Shown = &None;
  SetVector<StringRef> Files;
};

} // namespace

void printAnnotation(const Profile &P, const Listing &L, bool ShowCold,
                     raw_ostream &OS) {
  AnnotationPrinter(P, L, OS).print(ShowCold);
}

} // namespace jitsight::tool
