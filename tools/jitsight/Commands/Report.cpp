//===- Report.cpp - jitsight report ---------------------------------------===//

#include "Commands/Command.h"
#include "Commands/FilterOptions.h"
#include "Export/Exporters.h"
#include "Profile/Warnings.h"
#include "Store/Folder.h"
#include "Views/Advice.h"
#include "Views/Comparison.h"

#include "Model/Names.h"

#include "llvm/ADT/StringExtras.h"

#include <deque>

using namespace llvm;
using namespace jitsight;
using namespace jitsight::tool;

static Expected<int> run();
static Command Cmd("report", "Show a recording as a table, stacks or a page",
                   "jitsight report --by phase\n"
                   "jitsight report --by label --sort compile\n"
                   "jitsight report slow-query --html report.html\n"
                   "jitsight report --diff before after\n"
                   "jitsight report --folded | flamegraph.pl --colors java > "
                   "flame.svg",
                   run);

static cl::list<std::string> Paths(cl::Positional,
                                   cl::desc("[RECORDING or perf.data]"),
                                   cl::sub(Cmd), cl::cat(commandOptions()));
static cl::opt<std::string> By("by",
                               cl::desc("One row per function (default), line, "
                                        "tier, label, object, thread or phase"),
                               cl::value_desc("what"), cl::init("function"),
                               cl::sub(Cmd), cl::cat(commandOptions()));
static CountOption Top("top",
                       cl::desc("Rows to print, or 0 for all (default: 30)"),
                       cl::value_desc("n"), cl::init(30), cl::sub(Cmd),
                       cl::cat(commandOptions()));
static cl::opt<std::string>
    Sort("sort", cl::desc("Sort by self, total or compile time"),
         cl::value_desc("key"), cl::sub(Cmd), cl::cat(commandOptions()));
static cl::opt<bool>
    AsJSON("json",
           cl::desc("Print the table as JSON, by default with all rows"),
           cl::sub(Cmd), cl::cat(commandOptions()));
static cl::opt<bool>
    Diff("diff",
         cl::desc("Compare two recordings: the old one, then the new one"),
         cl::sub(Cmd), cl::cat(commandOptions()));
static FilterOptions Filters(Cmd);

namespace {

/// The flag of one exporter.
struct ExportFlag {
  explicit ExportFlag(const Exporter *Of)
      : Format(*Of), File(Format.Flag, cl::desc(Format.Help),
                          cl::value_desc(takesFile() ? "file" : ""),
                          takesFile() ? cl::ValueRequired : cl::ValueDisallowed,
                          cl::sub(Cmd), cl::cat(commandOptions())) {}

  bool takesFile() const { return !Format.ExampleFile.empty(); }

  Error check() const {
    if (Diff && !Format.CanCompare)
      return fail(
          "--" + Format.Flag +
          " cannot hold a comparison. --diff gives a table, --json or --html");
    // `report --html perf.data` must not overwrite what was meant as its input.
    if (takesFile() && (File.empty() || looksLikeRecording(File) ||
                        StringRef(File).starts_with("--")))
      return fail("--" + Format.Flag +
                  " takes the name of the file to write, as in 'jitsight "
                  "report RECORDING --" +
                  Format.Flag + " " + Format.ExampleFile + "'");
    return Error::success();
  }

  Error write(ArrayRef<const Profile *> Runs) const {
    auto Print = [&](raw_ostream &OS) { Format.Print(Runs, OS); };
    if (!takesFile() || File == "-") {
      Print(outs());
      return Error::success();
    }
    if (Error E = writeFile(File, Print))
      return fail(toString(std::move(E)) + ". Give --" + Format.Flag +
                  " another file");
    return Error::success();
  }

  const Exporter &Format;
  cl::opt<std::string> File;
};

} // namespace

static std::deque<ExportFlag> ExportFlags(std::begin(Exporters),
                                          std::end(Exporters));

/// Returns null for the table.
static Expected<const ExportFlag *> chooseExport() {
  const ExportFlag *Chosen = nullptr;
  unsigned Count = By.getNumOccurrences() || Sort.getNumOccurrences() ||
                   Top.getNumOccurrences() || AsJSON;
  std::vector<std::string> Names;
  for (const ExportFlag &Flag : ExportFlags) {
    Names.push_back(("--" + Flag.Format.Flag).str());
    if (Flag.File.getNumOccurrences()) {
      Chosen = &Flag;
      ++Count;
    }
  }
  if (Count > 1)
    return fail(join(Names, ", ") +
                " and the table (--by, --top, --json) exclude each "
                "other. Run 'jitsight report' once for each");
  if (Chosen)
    if (Error E = Chosen->check())
      return E;
  return Chosen;
}

/// Returns one profile, or for --diff the old and the new one.
static Expected<std::vector<Profile>> loadRuns(Grouping Group) {
  if (Diff && Paths.size() != 2)
    return fail("--diff takes two recordings: jitsight report --diff OLD NEW");
  if (!Diff && Paths.size() > 1)
    return fail("report takes one recording. To compare two, add --diff");
  if (Paths.empty())
    Paths.push_back(DefaultRecording);

  std::vector<Profile> Runs;
  for (StringRef Path : Paths) {
    Profile &P = Runs.emplace_back();
    if (Error E = Filters.load(Path).moveInto(P))
      return E;
    if (Group == Grouping::Thread && P.Samples.empty() && !P.Stacks.empty())
      return fail(Path,
                  "a recording of version 1 has no threads. Record again");
  }
  if (Error E = checkComparable(Runs.front(), Runs.back()))
    return E;
  if (Diff)
    nameForComparison(Runs.front(), Runs.back());
  return Runs;
}

static Expected<int> run() {
  Expected<Grouping> Group = parseGrouping(By);
  if (!Group)
    return Group.takeError();
  Expected<RowOrder> Order =
      Sort.getNumOccurrences() ? parseRowOrder(Sort) : RowOrder::Usual;
  if (!Order)
    return Order.takeError();
  if (*Order == RowOrder::Compile && !hasCompileTime(*Group))
    return fail("--sort compile needs --by tier, label or object, since a "
                "whole object is compiled at once");
  Expected<const ExportFlag *> Export = chooseExport();
  if (!Export)
    return Export.takeError();

  Expected<std::vector<Profile>> Runs = loadRuns(*Group);
  if (!Runs)
    return Runs.takeError();
  auto Shown =
      to_vector<2>(map_range(*Runs, [](const Profile &P) { return &P; }));
  const Profile &Old = Runs->front(), &P = Runs->back();
  unsigned Rows = AsJSON && !Top.getNumOccurrences() ? 0U : Top;
  if (*Export) {
    if (Error E = (*Export)->write(Shown))
      return E;
  } else if (Diff) {
    auto *Print = AsJSON ? printComparisonJSON : printComparison;
    Print(Old, P, compare(Old, P, *Group, *Order), Rows, outs());
  } else if (Table T = makeTable(P, *Group, *Order); AsJSON) {
    printTableJSON(P, T, Rows, outs());
  } else {
    printTable(P, T, Rows, outs());
    printAdvice(P, T);
  }
  for (const std::string &Text : gapsOf(Shown))
    warn(Text);
  return 0;
}
