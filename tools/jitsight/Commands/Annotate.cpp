//===- Annotate.cpp - jitsight annotate: a function's hot spots -----------===//

#include "Code/NameMatcher.h"
#include "Commands/Command.h"
#include "Commands/FilterOptions.h"
#include "Profile/Warnings.h"
#include "Store/Folder.h"
#include "Support/Messages.h"
#include "Views/Advice.h"
#include "Views/Annotation.h"

#include "Support/Text.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;
using namespace jitsight;
using namespace jitsight::tool;

static Expected<int> run();
static Command Cmd("annotate",
                   "Show the time of each instruction, under its source or IR",
                   "jitsight annotate\n"
                   "jitsight annotate scan\n"
                   "jitsight annotate slow-query 'O2: scan [q7]' --all",
                   run);

static cl::opt<std::string> First(cl::Positional,
                                  cl::desc("[RECORDING or perf.data]"),
                                  cl::sub(Cmd), cl::cat(commandOptions()));
static cl::opt<std::string> Second(cl::Positional, cl::desc("[NAME]"),
                                   cl::sub(Cmd), cl::cat(commandOptions()));
static cl::opt<bool> All("all", cl::desc("Show cold instructions too"),
                         cl::sub(Cmd), cl::cat(commandOptions()));
static CountOption
    Top("top",
        cl::desc("Functions to show, or 0 for all (default: 1, or 5 that "
                 "match NAME)"),
        cl::value_desc("n"), cl::sub(Cmd), cl::cat(commandOptions()));
static FilterOptions Filters(Cmd);

namespace {

struct Candidate {
  Profile::Index Function;
  uint64_t Self = 0, Total = 0;
  const Profile::Stack *LastStack = nullptr;
};

} // namespace

/// Which functions the user means, among those whose code can be shown.
static Expected<std::vector<bool>> match(const Profile &P, StringRef Name) {
  NameMatcher Matcher(Name);
  std::vector<NameMatcher::Rating> Ratings;
  NameMatcher::Rating Best = NameMatcher::None;
  const Profile::Function *Native = nullptr;
  for (const Profile::Function &F : P.Functions) {
    NameMatcher::Rating Rating = Matcher.rate(F);
    if (!F.IsJIT && Rating >= NameMatcher::Bare)
      Native = &F;
    bool CanBeMeant =
        F.IsJIT || (!F.Code.empty() && (!Name.empty() || F.By != Author::Host));
    Ratings.push_back(CanBeMeant ? Rating : NameMatcher::None);
    Best = std::max(Best, Ratings.back());
  }

  if (Best >= NameMatcher::Bare || (Best != NameMatcher::None && !Native)) {
    std::vector<bool> Matches;
    Matches.reserve(Ratings.size());
    for (NameMatcher::Rating Rating : Ratings)
      Matches.push_back(Rating == Best);
    return Matches;
  }
  if (Name.empty())
    return fail("it has no JIT code. 'jitsight report' shows what it has");
  if (Native)
    return fail("'" + Native->sourceName() +
                "' is native code, which is kept only if it has debug info "
                "and is hot or yours. For the rest there is 'perf annotate'");
  for (const Profile::Function &F : P.Functions)
    for (const Profile::Span &Span : F.Spans)
      for (Profile::Index Where : Span.Chain) {
        FunctionEntry Inlined;
        Inlined.Name = P.Places[Where].Inlined;
        if (!Inlined.Name.empty() && Matcher.rate(Inlined) >= NameMatcher::Bare)
          return fail("'" + Inlined.Name + "' has no code of its own. It was " +
                      "inlined into '" + F.sourceName() + "': annotate that");
      }
  return fail("no JIT function matches '" + printable(Name) +
              "'. 'jitsight report' lists those that ran");
}

/// Those of \p Matches that are on a stack, the hottest first.
static std::vector<Candidate> findHottest(const Profile &P,
                                          const std::vector<bool> &Matches,
                                          Annotator &Code) {
  std::map<Profile::Index, Candidate> Found;
  auto CandidateOf = [&](Profile::Index Function) -> Candidate & {
    Function = Code.standIn(Function);
    return Found.try_emplace(Function, Candidate{Function}).first->second;
  };
  for (const Profile::Stack &S : P.Stacks) {
    if (Profile::Index Leaf = P.leafOf(S).Owner; Matches[Leaf])
      CandidateOf(Leaf).Self += S.Weight;
    for (Profile::Index Frame : P.framesOf(S))
      if (Profile::Index Owner = P.Frames[Frame].Owner; Matches[Owner])
        if (Candidate &C = CandidateOf(Owner);
            std::exchange(C.LastStack, &S) != &S)
          C.Total += S.Weight;
  }

  std::vector<Candidate> Ranked;
  append_range(Ranked, make_second_range(Found));
  auto Rank = [&](const Candidate &C) {
    return std::tuple(!P.Functions[C.Function].Code.empty(), C.Self, C.Total);
  };
  llvm::stable_sort(Ranked, [&](const Candidate &A, const Candidate &B) {
    return Rank(A) > Rank(B);
  });
  return Ranked;
}

static bool hasLines(const Listing &L) {
  return any_of(L.Sources, [](const Listing::Source &Chain) {
    return any_of(Chain, [](const Listing::Step &Each) { return Each.Line; });
  });
}

static Error annotate(const Profile &P, StringRef Name) {
  constexpr size_t UsualMatches = 5;
  if (P.Samples.empty() && !P.Stacks.empty())
    return fail("a recording of version 1 has no addresses. Record again, or "
                "see 'jitsight report --by line' and 'jitsight disasm'");
  if (P.Stacks.empty())
    return fail("it has no samples, or the filters leave none");
  Expected<std::vector<bool>> Matches = match(P, Name);
  if (!Matches)
    return Matches.takeError();
  Annotator Code(P);
  std::vector<Candidate> Ranked = findHottest(P, *Matches, Code);
  if (Ranked.empty())
    return fail("no sample is in " +
                (Name.empty() ? "JIT code" : "'" + printable(Name) + "'") +
                ". 'jitsight disasm' shows the code all the same");

  size_t Count = Name.empty() ? 1 : UsualMatches;
  if (Top.getNumOccurrences())
    Count = Top ? Top : SIZE_MAX;
  ListSeparator Gap("\n");
  const Profile::Function *WithoutLines = nullptr;
  printSelection(P, outs());
  for (const Candidate &C : ArrayRef(Ranked).take_front(Count)) {
    const Profile::Function &F = P.Functions[C.Function];
    if (F.Code.empty() && &C != &Ranked.front())
      continue;
    Expected<Listing> L = Code.annotate(C.Function);
    if (!L)
      return L.takeError();
    printAnnotation(P, *L, All, outs() << Gap);
    if (!WithoutLines && !F.IsStub && !hasLines(*L))
      WithoutLines = &F;
  }
  if (!Name.empty() && Ranked.size() > Count)
    note(Twine(Ranked.size() - Count) +
         " more with samples match. --top 0 shows all");
  if (WithoutLines)
    note("this code has no source lines. " + howToGetLines(P, *WithoutLines));
  return Error::success();
}

/// A lone operand is a name, unless it is a recording or there is none to look
/// in. A program and its function may well be called the same.
static bool isRecordingOperand(StringRef Operand) {
  return Operand.empty() || !sys::fs::exists(DefaultRecording) ||
         looksLikeRecording(Operand);
}

static Expected<int> run() {
  std::string Path = First, Name = Second;
  if (Second.getNumOccurrences()
          ? !sys::fs::exists(First) && looksLikeRecording(Second)
          : !isRecordingOperand(First))
    std::swap(Path, Name);
  if (Path.empty())
    Path = DefaultRecording;

  Expected<Profile> P = Filters.load(Path);
  if (!P)
    return P.takeError();
  Error E = annotate(*P, StringRef(Name).trim());
  printWarnings(*P);
  if (E)
    return fail(Path, toString(std::move(E)));
  return 0;
}
