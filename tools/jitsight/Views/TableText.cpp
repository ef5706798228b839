//===- TableText.cpp - A profile's tables on a terminal -------------------===//

#include "Code/SourceText.h"
#include "Profile/MyCode.h"
#include "Profile/Warnings.h"
#include "Support/Messages.h"
#include "Views/Table.h"

#include "Support/Text.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Locale.h"

#include <functional>

using namespace llvm;

namespace jitsight::tool {
namespace {

/// In the order of Grouping.
constexpr StringLiteral GroupingNames[] = {
    "function", "line", "tier", "label", "object", "thread", "phase"};

struct Column {
  std::string Title;
  std::function<std::string(const Table::Row &)> Cell;
  /// Numbers are aligned to the right, in at least this width. 0 for text.
  size_t Width = 0;
};

size_t widthOf(StringRef Text) {
  int Width = sys::locale::columnWidth(Text);
  return Width < 0 ? Text.size() : Width;
}

/// The name, with where most of its time went.
std::string describeRow(const Profile &P, const Table::Row &R) {
  constexpr uint64_t SmallFraction = 10;
  constexpr size_t MaxCallees = 3, MaxName = 60;
  auto Share = [&](uint64_t Weight) {
    return utostr(divideNearest(100 * Weight, R.Self)) + "% ";
  };
  std::string Text = R.Text;
  if (R.Nearest > R.Self / 200)
    Text += "  (" + Share(R.Nearest) + "of it as the nearest line)";
  StringRef Separator = "  -> ";
  for (const Table::Callee &C : ArrayRef(R.Callees).take_front(MaxCallees)) {
    if (C.Weight <= R.Self / SmallFraction)
      break;
    StringRef Whole = P.Functions[C.Function].sourceName();
    std::string Name = cutAtCharacter(Whole, MaxName).str();
    if (Name.size() < Whole.size())
      Name += "...";
    Text += std::exchange(Separator, ", ");
    Text += Share(C.Weight);
    Text += C.Does == Service::None
                ? "in " + Name
                : (nameOf(C.Does) + " (" + Name + ")").str();
  }
  return Text;
}

std::vector<Column> chooseColumns(const Profile &P, const Table &T) {
  using Row = Table::Row;
  std::vector<Column> Columns;
  auto AddShare = [&](StringRef Title, uint64_t Row::*Weight) {
    Columns.push_back(
        {Title.str(),
         [&T, Weight](const Row &R) { return formatShare(R.*Weight, T.Whole); },
         6});
  };
  auto AddTime = [&](StringRef Title, uint64_t Row::*Weight) {
    if (P.isTimed())
      Columns.push_back(
          {Title.str(),
           [Weight](const Row &R) { return formatMilliseconds(R.*Weight); },
           8});
  };
  auto AddThread = [&](StringRef Title, uint32_t Profile::Thread::*Id) {
    Columns.push_back(
        {Title.str(),
         [&P, Id](const Row &R) { return utostr(P.Threads[R.Thread].*Id); },
         7});
  };

  bool HasSelf = T.By != Grouping::Phase && T.By != Grouping::Thread;
  if (HasSelf)
    AddTime("Self ms", &Row::Self);
  AddTime("Total ms", &Row::Total);
  if (hasCompileTime(T.By))
    Columns.push_back({P.isTimed() ? "Compile ms" : "Compile",
                       [&](const Row &R) -> std::string {
                         if (!R.Compile)
                           return "-";
                         return P.isTimed() ? formatMilliseconds(R.Compile)
                                            : formatShare(R.Compile, T.Whole);
                       },
                       7});
  if (HasSelf)
    AddShare("Self", &Row::Self);
  AddShare("Total", &Row::Total);
  if (T.By == Grouping::Thread) {
    AddShare("In JIT", &Row::InJIT);
    AddThread("Process", &Profile::Thread::Pid);
    AddThread("Thread", &Profile::Thread::Tid);
  }
  if (hasCompileTime(T.By) || T.By == Grouping::Function)
    Columns.push_back(
        {"Bytes", [](const Row &R) { return R.Size ? utostr(R.Size) : "-"; },
         7});
  if (is_contained({Grouping::Function, Grouping::Line, Grouping::Object},
                   T.By))
    Columns.push_back({"Tier", [](const Row &R) { return R.group().str(); }});

  std::string Title = T.By == Grouping::Thread
                          ? "name"
                          : GroupingNames[static_cast<size_t>(T.By)].str();
  Title[0] = toUpper(Title[0]);
  Columns.push_back({Title, [&](const Row &R) { return describeRow(P, R); }});
  return Columns;
}

/// The titles, and then a line for each row.
std::vector<std::string> layOut(ArrayRef<Column> Columns,
                                ArrayRef<Table::Row> Rows) {
  std::vector<std::string> Lines(Rows.size() + 1);
  for (const Column &C : Columns) {
    std::vector<std::string> Cells = {C.Title};
    for (const Table::Row &R : Rows)
      Cells.push_back(C.Cell(R));
    size_t Width = C.Width;
    for (StringRef Cell : Cells)
      Width = std::max(Width, widthOf(Cell));
    for (auto [Line, Cell] : zip(Lines, Cells)) {
      std::string Padding(Width - widthOf(Cell), ' ');
      Line += Line.empty() ? " " : "  ";
      if (C.Width)
        Line += Padding;
      Line += Cell;
      if (!C.Width && &C != &Columns.back())
        Line += Padding;
    }
  }
  return Lines;
}

void printRows(const Profile &P, const Table &T, ArrayRef<Table::Row> Rows,
               raw_ostream &OS) {
  std::vector<std::string> Lines = layOut(chooseColumns(P, T), Rows);
  OS << Lines.front() << '\n';
  KeptSources Sources(P.Sources);
  size_t LastColumn = Lines.front().rfind(' ') + 1;
  for (auto [R, Line] : zip(Rows, drop_begin(Lines))) {
    OS << Line << '\n';
    const SourcePlace &Where = P.Places[T.By == Grouping::Line ? R.Place : 0];
    if (std::string Text = Sources.line(Where.File, Where.Line); !Text.empty())
      OS.indent(LastColumn + 2) << Text << '\n';
  }
}

std::string cleanWord(StringRef Text) { return Text.trim(" \t\r\n,").lower(); }

} // namespace

Expected<Grouping> parseGrouping(StringRef Text) {
  std::string Word = cleanWord(Text);
  const StringLiteral *Found = find(GroupingNames, StringRef(Word).rtrim('s'));
  if (Found == std::end(GroupingNames))
    return fail("unknown --by '" + printable(Text) + "'. The choices are: " +
                join(std::begin(GroupingNames), Found, ", "));
  return static_cast<Grouping>(Found - GroupingNames);
}

Expected<RowOrder> parseRowOrder(StringRef Text) {
  std::string Word = cleanWord(Text);
  if (Word == "self")
    return RowOrder::Self;
  if (Word == "total")
    return RowOrder::Total;
  if (Word == "compile")
    return RowOrder::Compile;
  return fail("unknown --sort '" + printable(Text) +
              "'. The choices are: self, total (the running time with "
              "callees), compile");
}

std::string formatShare(uint64_t Weight, uint64_t Whole) {
  return formatv("{0:f1}%", Whole ? 100.0 * static_cast<double>(Weight) /
                                        static_cast<double>(Whole)
                                  : 0.0);
}

std::string formatMilliseconds(uint64_t Nanoseconds) {
  return formatv("{0:f1}", static_cast<double>(Nanoseconds) / 1e6);
}

void printTable(const Profile &P, const Table &T, unsigned Top,
                raw_ostream &OS) {
  OS << P.SampleCount << (P.SampleCount == 1 ? " sample of " : " samples of ")
     << P.Event << ", " << formatShare(T.InJIT, T.Whole) << " in JIT code";
  if (P.isTimed())
    OS << ", " << formatMilliseconds(T.Whole) << " ms in all";
  if (T.Cut)
    OS << ", " << formatShare(T.Cut, T.Whole) << " with a cut stack";
  OS << '\n';
  printSelection(P, OS);
  OS << '\n';

  std::vector<Table::Row> Shown =
      ArrayRef(T.Rows).take_front(Top ? Top : SIZE_MAX);
  // It comes last, however large it is.
  if (Shown.size() < T.Rows.size() && isNotMyCode(P, T.Rows.back()))
    Shown.push_back(T.Rows.back());
  printRows(P, T, Shown, OS);
  if (Shown.size() < T.Rows.size())
    OS << "and " << T.Rows.size() - Shown.size() << " more\n";
}

void printMyLines(const Profile &Whole, raw_ostream &OS) {
  constexpr size_t MaxLines = 5;
  Profile P = chargeToMyCode(Whole);
  Table T = makeTable(P, Grouping::Line);
  erase_if(T.Rows, [&](const Table::Row &R) {
    return !R.Self || !P.Places[R.Place].Line;
  });
  if (T.Rows.empty())
    return;
  OS << "\nYour lines, each with what it called (--by line --my-code):\n";
  printRows(P, T, ArrayRef(T.Rows).take_front(MaxLines), OS);
}

} // namespace jitsight::tool
