//===- Settings.cpp - The settings, and how they are spelled --------------===//

#include "Core/Settings.h"
#include "Model/Names.h"
#include "Support/Errors.h"
#include "Support/ProcFS.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

#include <climits>
#include <fnmatch.h>
#include <unistd.h>

using namespace llvm;

namespace jitsight {
namespace {

struct Choice {
  const char *Name;
  unsigned Value;
};

const Choice *findChoice(StringRef Word, ArrayRef<Choice> Choices) {
  std::string Folded = foldWord(Word);
  const Choice *Found = llvm::find_if(
      Choices, [&](const Choice &C) { return foldWord(C.Name) == Folded; });
  return Found == Choices.end() ? nullptr : Found;
}

template <typename Named>
Error unknown(StringRef What, StringRef Word, ArrayRef<Named> Valid) {
  std::string Names;
  for (const Named &N : Valid)
    Names += (Names.empty() ? "" : ", ") + std::string(N.Name);
  return makeError("unknown " + What + " " + quoted(Word) + "; the valid " +
                   What + "s are " + Names);
}

SmallVector<StringRef, 4> itemsOf(StringRef List, StringRef Separators) {
  SmallVector<StringRef, 4> Items;
  SplitString(List, Items, Separators);
  for (StringRef &Item : Items)
    Item = Item.trim();
  llvm::erase(Items, "");
  return Items;
}

/// The value of the choice that stands for an empty list.
constexpr unsigned Nothing = UINT_MAX;

/// Gives \p Take the value of each valid item.
Error parseList(StringRef List, ArrayRef<Choice> Choices,
                function_ref<void(unsigned)> Take) {
  SmallVector<StringRef, 1> Unknown;
  for (StringRef Item : itemsOf(List, ",;:+")) {
    // "perf map" is one choice, and "stats jitdump" is two.
    for (StringRef Word : findChoice(Item, Choices)
                              ? SmallVector<StringRef, 4>{Item}
                              : itemsOf(Item, " \t"))
      if (const Choice *C = findChoice(Word, Choices); !C)
        Unknown.push_back(Word);
      else if (C->Value != Nothing)
        Take(C->Value);
  }
  if (Unknown.empty())
    return Error::success();
  return unknown("value", join(Unknown, ", "), Choices);
}

Error parseOutputs(StringRef Value, Settings &S) {
  static const Choice Choices[] = {
#define JITSIGHT_OUTPUT(Id, Name) {Name, unsigned(OutputKind::Id)},
#include "Core/Outputs.def"
      {"none", Nothing}};
  OutputSet &Chosen = S.ChosenOutputs.emplace();
  return parseList(Value, Choices, [&](unsigned Kind) {
    Chosen.insert(static_cast<OutputKind>(Kind));
  });
}

Error parseKeep(StringRef Value, Settings &S) {
  static const Choice Choices[] = {
      {"lines", 0}, {"unwind", 1}, {"none", Nothing}};
  S.Keep = {};
  bool *Fields[] = {&S.Keep.Lines, &S.Keep.Unwind};
  return parseList(Value, Choices, [&](unsigned I) { *Fields[I] = true; });
}

Error parseAdd(StringRef Value, Settings &S) {
  static const Choice Choices[] = {
      {"unwind", 0}, {"ir-lines", 1}, {"none", Nothing}};
  S.Add = {};
  bool *Fields[] = {&S.Add.Unwind, &S.Add.IRLines};
  return parseList(Value, Choices, [&](unsigned I) { *Fields[I] = true; });
}

Error parseStacks(StringRef Value, Settings &S) {
  static const Choice Choices[] = {{"full", unsigned(StackMode::Full)},
                                   {"plain", unsigned(StackMode::Plain)},
                                   {"none", unsigned(StackMode::None)}};
  const Choice *C = findChoice(Value.rtrim(", "), Choices);
  if (!C)
    return unknown("value", Value, ArrayRef(Choices));
  S.Stacks = static_cast<StackMode>(C->Value);
  return Error::success();
}

Error parseTierPrefix(StringRef Value, Settings &S) {
  static const Choice Choices[] = {{"on", 1},    {"off", 0}, {"true", 1},
                                   {"false", 0}, {"yes", 1}, {"no", 0},
                                   {"1", 1},     {"0", 0}};
  const Choice *C = findChoice(Value.rtrim(", "), Choices);
  if (!C)
    return unknown("value", Value, ArrayRef(Choices).take_front(2));
  S.TierPrefix = C->Value;
  return Error::success();
}

/// Makes the path absolute now, since the host may change directory.
Error parsePath(StringRef Value, std::string &Path) {
  if (Value.size() >= PATH_MAX || Value.contains('\0'))
    return makeError("a path has no NUL and is shorter than " +
                     Twine(PATH_MAX) + " bytes");
  const char *Home = secure_getenv("HOME");
  if (Value.starts_with("/"))
    Path = Value;
  else if (Home && (Value == "~" || Value.starts_with("~/")))
    Path = (Home + Value.drop_front()).str();
  else if (std::string Here = workingFolder(); !Here.empty())
    Path = (Here + "/" + Value).str();
  else
    return fileError("find the folder of", printable(Value));
  return Error::success();
}

Error parseDirectory(StringRef Value, Settings &S) {
  return parsePath(Value.empty() ? "/tmp" : Value, S.Directory);
}

Error parseStatsFile(StringRef Value, Settings &S) {
  if (!Value.empty())
    return parsePath(Value, S.StatsFile);
  S.StatsFile.clear();
  return Error::success();
}

Error parseFilter(StringRef Value, Settings &S) {
  S.Include.clear();
  S.Exclude.clear();
  for (StringRef Pattern : itemsOf(Value, ",")) {
    auto &Patterns = Pattern.consume_front("!") ? S.Exclude : S.Include;
    Patterns.push_back(Pattern.ltrim().str());
  }
  return Error::success();
}

Error parseMaxBytes(StringRef Value, Settings &S) {
  std::string Folded = foldWord(Value.rtrim(", "));
  if (Folded == "unlimited" || Folded == "none") {
    S.MaxBytes = UINT64_MAX;
    return Error::success();
  }
  StringRef Number = StringRef(Folded).take_while(
      [](char C) { return isDigit(C) || C == '.'; });
  StringRef Unit = StringRef(Folded).drop_front(Number.size());
  size_t Power = Unit.empty() ? 0 : StringRef("kmgt").find(Unit.front()) + 1;
  Unit = Unit.drop_front(Power ? 1 : 0);
  double Bytes = 0;
  if (!Value.contains('-') && !Number.empty() && !Number.getAsDouble(Bytes) &&
      (Unit.empty() || Unit == "b" || (Power && Unit == "ib")))
    Bytes *= static_cast<double>(uint64_t(1) << (10 * Power));
  else
    Bytes = 0;
  if (Bytes < 1 || Bytes > 0x1p63)
    return makeError(quoted(Value) +
                     " is not a size; give a positive number of bytes with an "
                     "optional K, M, G or T, or 'unlimited'");
  S.MaxBytes = static_cast<uint64_t>(Bytes);
  return Error::success();
}

Error parseLabelFrom(StringRef Value, Settings &S) {
  Value = Value.rtrim(", ");
  if (!all_of(Value, [](char C) { return isAlnum(C) || C == '_'; }))
    return makeError(quoted(Value) + " is not the symbol of a variable");
  S.LabelVariable = Value;
  return Error::success();
}

const Setting Table[] = {
    {"outputs", "JITSIGHT", "jitsight", "list",
     "What to write: any of stats, jitdump, perf-map, image, gdb, or none",
     parseOutputs},
    {"dir", "JITSIGHT_DIR", "jitsight-dir", "folder",
     "Where to make the folder for dumps and images", parseDirectory},
    {"stats-file", "JITSIGHT_STATS_FILE", "jitsight-stats-file", "file",
     "Where the statistics go; JSON if it ends in .json", parseStatsFile},
    {"filter", "JITSIGHT_FILTER", "jitsight-filter", "globs",
     "Which functions profilers are told of; ! excludes", parseFilter},
    {"max-bytes", "JITSIGHT_MAX_BYTES", "jitsight-max-bytes", "size",
     "How much may be written for profilers", parseMaxBytes},
    {"stacks", "JITSIGHT_STACKS", "jitsight-stacks", "mode",
     "Unwind records in the jitdump: full, plain or none", parseStacks},
    {"tier-prefix", "JITSIGHT_TIER_PREFIX", "jitsight-tier-prefix", "on|off",
     "Whether profilers see '<tier>: <name>'", parseTierPrefix},
    {"keep", "JITSIGHT_KEEP", "jitsight-keep", "list",
     "What stays in memory for later: any of lines, unwind, or none",
     parseKeep},
    {"add", "JITSIGHT_ADD", "jitsight-add", "list",
     "What to add to modules that lack it: any of unwind, ir-lines, or none",
     parseAdd},
    {"label-from", "JITSIGHT_LABEL_FROM", "jitsight-label-from", "symbol",
     "A char * of the host's, whose text labels each object", parseLabelFrom},
};

} // namespace

ArrayRef<Setting> allSettings() { return Table; }

Expected<const Setting &> findSetting(StringRef Name) {
  for (const Setting &S : Table)
    if (foldWord(Name) == foldWord(S.Name) ||
        foldWord(Name) == foldWord(S.Variable))
      return S;
  return unknown("setting", Name, allSettings());
}

Error Setting::apply(StringRef Spelling, StringRef Value,
                     Settings &Into) const {
  if (Error E = Parse(Value.trim(), Into))
    return makeError(Spelling + ": " + toString(std::move(E)));
  return Error::success();
}

Settings Settings::fromEnvironment(function_ref<void(Error)> OnWrongValue) {
  auto Read = [](const char *Variable) {
    return StringRef(secure_getenv(Variable)).trim();
  };
  Settings S;
  // perf sets this for the command that it records.
  if (!Read("PERF_BUILDID_DIR").empty())
    S.DefaultOutputs = {OutputKind::PerfMap};
  for (const Setting &Each : Table) {
    const char *Variable = Each.Variable;
    if (Each.Parse == parseDirectory && Read(Variable).empty())
      Variable = "JITDUMPDIR";
    if (StringRef Value = Read(Variable); !Value.empty())
      if (Error E = Each.apply(Variable, Value, S))
        OnWrongValue(std::move(E));
  }
  return S;
}

OutputSet Settings::outputs() const {
  OutputSet All = ChosenOutputs.value_or(DefaultOutputs);
  if (!StatsFile.empty() && !(ChosenOutputs && All.empty()))
    All.insert(OutputKind::Statistics);
  return All;
}

bool Settings::passesFilter(StringRef Name, StringRef Symbol) const {
  const std::string Names[] = {Name.str(), Symbol.str()};
  auto Matches = [&](const std::string &Pattern) {
    return llvm::any_of(Names, [&](const std::string &Text) {
      return fnmatch(Pattern.c_str(), Text.c_str(), 0) == 0;
    });
  };
  return (Include.empty() || llvm::any_of(Include, Matches)) &&
         llvm::none_of(Exclude, Matches);
}

} // namespace jitsight
