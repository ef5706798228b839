//===- ComparisonText.cpp - A comparison on a terminal --------------------===//

#include "Code/SourceText.h"
#include "Profile/Warnings.h"
#include "Views/Comparison.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"

using namespace llvm;

namespace jitsight::tool {
namespace {

class ComparisonPrinter {
public:
  ComparisonPrinter(const Comparison &C, bool IsTimed, raw_ostream &OS)
      : C(C), IsTimed(IsTimed), OS(OS) {
    if (hasCompileTime(C.By))
      Other = C.Key == &Table::Row::Compile ? &Table::Row::Total
                                            : &Table::Row::Compile;
    else if (C.By == Grouping::Function || C.By == Grouping::Line)
      Other =
          C.Key == &Table::Row::Self ? &Table::Row::Total : &Table::Row::Self;
  }

  void printTitles() {
    std::string Key = nameOf(C.Key).lower();
    printCells("Change", "%", "Old " + Key, "New " + Key,
               (nameOf(Other) + " change").str(), "Name");
  }

  void printRow(const Comparison::Row &R) {
    const Table::Row &Latest = R.latest();
    std::string Name = Latest.Text;
    if (C.By != Grouping::Tier && Latest.IsJIT && !Latest.Tier.empty() &&
        Latest.Tier != "[jit]")
      Name.insert(0, Latest.Tier.str() + ": ");
    if (!R.oldSourceName().empty())
      Name += ("  (was " + R.oldSourceName() + ")").str();
    printWeights(R.Old ? (*R.Old).*C.Key : 0, R.New ? (*R.New).*C.Key : 0,
                 Other ? change(R.change(Other)) : "", Name);
  }

  void printWeights(uint64_t Old, uint64_t New, StringRef OtherChange,
                    StringRef Name) {
    auto Change = static_cast<int64_t>(New - Old);
    std::string Share = Old ? sign(Change) + formatShare(std::abs(Change), Old)
                            : std::string("-");
    printCells(change(Change), Share, amount(Old), amount(New), OtherChange,
               Name);
  }

  /// Indented under the name of the last row.
  void printSourceLine(StringRef Text) {
    if (!Text.empty())
      printCells("", "", "", "", "", ("  " + Text).str());
  }

private:
  static StringRef nameOf(Comparison::Measure Of) {
    if (Of == &Table::Row::Self)
      return "Self";
    return Of == &Table::Row::Total ? "Total" : "Compile";
  }

  static std::string sign(int64_t Change) {
    if (!Change)
      return "";
    return Change > 0 ? "+" : "-";
  }

  std::string amount(uint64_t Weight) const {
    return IsTimed ? formatMilliseconds(Weight) : utostr(Weight);
  }

  std::string change(int64_t Change) const {
    return sign(Change) + amount(std::abs(Change));
  }

  void printCells(StringRef Change, StringRef Share, StringRef Old,
                  StringRef New, StringRef OtherChange, StringRef Name) {
    unsigned Width = IsTimed ? 11 : 14;
    OS << right_justify(Change, Width) << ' ' << right_justify(Share, 9) << ' '
       << right_justify(Old, Width) << ' ' << right_justify(New, Width);
    if (Other)
      OS << ' ' << right_justify(OtherChange, 15);
    OS << "  " << Name << '\n';
  }

  const Comparison &C;
  bool IsTimed;
  raw_ostream &OS;
  /// A second measure, of which only the change is shown.
  Comparison::Measure Other = nullptr;
};

} // namespace

void printComparison(const Profile &Old, const Profile &New,
                     const Comparison &C, unsigned Top, raw_ostream &OS) {
  OS << Old.SampleCount << " old and " << New.SampleCount << " new samples of "
     << New.Event << (New.isTimed() ? ", in ms" : "") << '\n';
  printSelection(New, OS);
  OS << '\n';
  ComparisonPrinter Printer(C, New.isTimed(), OS);
  Printer.printTitles();
  ArrayRef<Comparison::Row> Shown =
      ArrayRef(C.Rows).take_front(Top ? Top : SIZE_MAX);
  KeptSources OldSources(Old.Sources), NewSources(New.Sources);
  for (const Comparison::Row &R : Shown) {
    Printer.printRow(R);
    const SourcePlace &Where = (R.New ? New : Old).Places[R.latest().Place];
    Printer.printSourceLine(
        (R.New ? NewSources : OldSources).line(Where.File, Where.Line));
  }
  Printer.printWeights(C.OldWhole, C.NewWhole, "", "(the whole recording)");
  if (Shown.size() < C.Rows.size())
    OS << "and " << C.Rows.size() - Shown.size() << " more\n";
}

} // namespace jitsight::tool
