//===- Advice.cpp - How to get a better recording -------------------------===//

#include "Views/Advice.h"
#include "Profile/SourceNames.h"
#include "Profile/Warnings.h"
#include "Support/Messages.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace jitsight::tool {

StringRef howToGetLines(const Profile &P, const Profile::Function &F) {
  if (!F.SourceName.empty() && isPresent(Numba, P))
    return P.AskedForLines ? "Numba gives none to this code"
                           : "Record with --lines to have Numba give them";
  if (P.AskedForIR || (F.Owner != Profile::None && !P.wasGeneratedInSight(F)))
    return "JITSight cannot add them to this code, so have the host compile it "
           "with debug info";
  return "Record with --ir to see its IR in their place, or compile it with "
         "debug info";
}

static void adviseOnLines(const Profile &P) {
  std::vector<bool> HasLines(P.Functions.size());
  for (const Profile::Frame &F : P.Frames)
    if (P.Places[F.Where].Line)
      HasLines[F.Owner] = true;
  uint64_t InJIT = 0, WithoutLines = 0;
  std::map<Profile::Index, uint64_t> Lacking;
  for (const Profile::Stack &S : P.Stacks) {
    Profile::Index Owner = P.leafOf(S).Owner;
    const Profile::Function &F = P.Functions[Owner];
    // No setting gives lines to a stub, or to code that nobody announced.
    if (!F.IsJIT || !F.codeBytes())
      continue;
    InJIT += S.Weight;
    if (HasLines[Owner])
      continue;
    WithoutLines += S.Weight;
    Lacking[Owner] += S.Weight;
  }
  if (WithoutLines > InJIT / 4)
    note(formatShare(WithoutLines, InJIT) +
         " of the time in JIT code has no source lines. " +
         howToGetLines(
             P, P.Functions[max_element(Lacking, less_second())->first]));
}

/// A recording of an earlier release tells so by its cut stacks alone.
static bool isFileMissing(const Profile &P, StringRef Name) {
  return is_contained(P.Warnings, describeMissingFile(Name)) ||
         any_of(P.Stacks, [&](const Profile::Stack &S) {
           return S.Cause == StackCut::NoFile &&
                  P.Functions[P.leafOf(S).Owner].Object == Name;
         });
}

std::string howToGetNames(const Profile &P, const FunctionEntry &F) {
  if (F.IsJIT || F.Name != "[unknown]" || F.Object.empty() ||
      F.Object == "[vdso]" || isFileMissing(P, F.Object))
    return "";
  return ("code that '" + F.Object +
          "' has no symbols for. Install its debug symbols, which go below "
          "/usr/lib/debug/.build-id, or use a build that is not stripped, and "
          "record again")
      .str();
}

/// Inlined frames are no callers.
static bool lacksCallers(const Profile &P) {
  return !P.Stacks.empty() && all_of(P.Nodes, [&](const Profile::Node &N) {
    return N.Caller == Profile::None ||
           !P.Places[P.Frames[N.Frame].Where].Inlined.empty();
  });
}

void printAdvice(const Profile &P, const Table &T) {
  if (T.By == Grouping::Function || T.By == Grouping::Line) {
    adviseOnLines(P);
    if (!T.Rows.empty())
      if (std::string Text = howToGetNames(P, T.Rows.front()); !Text.empty())
        note("the top row is " + Text);
  } else if (T.By != Grouping::Thread && lacksCallers(P)) {
    note("this profile has no callers, by which the phases of compiling are "
         "told, so the time to compile is too low. Record with --call-graph "
         "dwarf");
  } else if (T.InJIT == T.Whole &&
             any_of(T.Rows, [](const Table::Row &R) { return R.Compile; })) {
    note("the time to compile is too low: optimising is told by the samples "
         "outside JIT code, and as with --jit-only, there are none");
  }
}

} // namespace jitsight::tool
