//===- Table.cpp - The rows of a profile's tables -------------------------===//

#include "Views/Table.h"
#include "Profile/Phases.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Twine.h"
#include "llvm/Support/Path.h"

#include <map>

using namespace llvm;

namespace jitsight::tool {
namespace {

using Row = Table::Row;

/// Names each function. JIT code gets its object only if a sampled function of
/// its tier has the same name.
std::vector<std::string> describeFunctions(const Profile &P,
                                           ArrayRef<Profile::Index> Alike) {
  std::vector<bool> IsSampled(P.Functions.size());
  for (const Profile::Frame &Frame : P.Frames)
    IsSampled[Alike[Frame.Owner]] = true;
  std::map<std::pair<StringRef, std::string>, unsigned> Namesakes;
  for (auto [I, F] : enumerate(P.Functions))
    if (IsSampled[I])
      ++Namesakes[{F.group(), F.labelledName()}];

  std::vector<std::string> Names(P.Functions.size());
  for (auto [I, F] : enumerate(P.Functions)) {
    if (!IsSampled[I])
      continue;
    Names[I] = F.labelledName();
    bool IsClear = F.IsJIT && Namesakes[{F.group(), Names[I]}] < 2;
    if (!IsClear && !F.Object.empty())
      Names[I] += " (" + F.Object.str() + ")";
  }
  return Names;
}

/// For each place, the first that is the same line. Processes that compiled the
/// same IR saved it under the same name, which has its hash.
std::vector<Profile::Index> firstSameLine(const Profile &P) {
  std::map<SourcePlace, Profile::Index> Known;
  std::vector<Profile::Index> First;
  First.reserve(P.Places.size());
  for (auto [I, Where] : enumerate(P.Places)) {
    bool IsOfProcess = sys::path::filename(sys::path::parent_path(Where.File))
                           .starts_with("jitted-");
    First.push_back(
        IsOfProcess ? Known.try_emplace(withoutFolder(Where), I).first->second
                    : I);
  }
  return First;
}

/// Adds a row for each function or line, and returns the row of each frame.
std::vector<size_t> groupByCode(const Profile &P, Table &T) {
  std::vector<Profile::Index> Alike = P.firstAlike();
  std::vector<std::string> Names = describeFunctions(P, Alike);
  std::vector<Profile::Index> SameLine = firstSameLine(P);
  std::map<std::pair<Profile::Index, Profile::Index>, size_t> Known;
  std::vector<size_t> RowOfFrame;
  for (const Profile::Frame &F : P.Frames) {
    Profile::Index Owner = Alike[F.Owner];
    Profile::Index Where = T.By == Grouping::Line ? SameLine[F.Where] : 0;
    auto [It, IsNew] = Known.try_emplace({Owner, Where}, T.Rows.size());
    RowOfFrame.push_back(It->second);
    if (!IsNew)
      continue;
    Row &R = T.Rows.emplace_back();
    static_cast<FunctionEntry &>(R) = P.Functions[Owner];
    R.Size = R.codeBytes();
    R.Text = Names[Owner];
    R.Function = Owner;
    if (T.By == Grouping::Function)
      continue;
    const SourcePlace &W = P.Places[R.Place = Where];
    if (!W.Inlined.empty())
      R.Text = (Twine(W.Inlined) + ", inlined in " + R.Text).str();
    if (W.Line)
      R.Text = (W.File + ":" + Twine(W.Line) + "  " + R.Text).str();
    else if (R.IsJIT)
      R.Text.insert(0, "[no line]  ");
  }
  return RowOfFrame;
}

/// The same for tiers, labels or objects, of which those that never ran have a
/// row too, since they took time to compile.
std::vector<size_t> groupByPart(const Profile &P, Table &T) {
  std::vector<Profile::Index> Alike = P.firstAlike();
  std::vector<CompileCost> Costs = compileCosts(P);
  PartList Groups(T.By);
  std::vector<size_t> RowOfFunction = Groups.add(P);
  T.Rows = std::move(Groups.Rows);
  for (auto [I, F] : enumerate(P.Functions)) {
    Row &R = T.Rows[RowOfFunction[I]];
    if (Alike[I] == I)
      R.Size += F.codeBytes();
    if (F.Owner != Profile::None)
      R.Compile += std::exchange(Costs[F.Owner], {}).sum();
  }

  std::vector<size_t> RowOfFrame;
  RowOfFrame.reserve(P.Frames.size());
  for (const Profile::Frame &F : P.Frames)
    RowOfFrame.push_back(RowOfFunction[F.Owner]);
  return RowOfFrame;
}

void addSelf(Row &R, uint64_t Weight, uint64_t Count, bool IsInJIT) {
  R.Self += Weight;
  R.Samples += Count;
  R.InJIT += IsInJIT ? Weight : 0;
}

bool endsInJIT(const Profile &P, const Profile::Stack &S) {
  return P.Functions[P.leafOf(S).Owner].IsJIT;
}

/// Of the leaf's inline chain, the innermost frame whose source is at hand, if
/// any is. A line of a runtime's own library, such as Julia's, tells little.
Profile::Index ownFrame(const Profile &P, const Profile::Stack &S) {
  for (Profile::Index At = S.Leaf; At != Profile::None;
       At = P.Nodes[At].Caller) {
    const SourcePlace &W = P.Places[P.Frames[P.Nodes[At].Frame].Where];
    if (P.Sources.count(W.File))
      return P.Nodes[At].Frame;
    if (W.Inlined.empty())
      break;
  }
  return P.Nodes[S.Leaf].Frame;
}

void weighFrames(const Profile &P, ArrayRef<size_t> RowOfFrame, Table &T) {
  std::vector<Phase> Phases;
  if (hasCompileTime(T.By))
    Phases = phasesOfStacks(P);
  // Keeps recursion from counting a stack twice.
  std::vector<size_t> LastStack(T.Rows.size(), SIZE_MAX);
  for (auto [I, S] : enumerate(P.Stacks)) {
    addSelf(T.Rows[RowOfFrame[ownFrame(P, S)]], S.Weight, S.Count,
            endsInJIT(P, S));
    bool CountsForJIT = Phases.empty() || isRunning(Phases[I]);
    for (Profile::Index Frame : P.framesOf(S)) {
      size_t At = RowOfFrame[Frame];
      if (std::exchange(LastStack[At], I) != I &&
          (CountsForJIT || !T.Rows[At].IsJIT))
        T.Rows[At].Total += S.Weight;
    }
  }
}

void weighThreads(const Profile &P, Table &T) {
  for (auto [I, Thread] : enumerate(P.Threads)) {
    Row &R = T.Rows.emplace_back();
    R.Name = Thread.Name;
    R.Text = Thread.Name;
    R.IsJIT = false;
    R.Thread = I;
  }
  for (const Profile::Sample &S : P.Samples) {
    addSelf(T.Rows[S.Thread], S.Weight, 1, endsInJIT(P, P.Stacks[S.Stack]));
    T.Rows[S.Thread].Total += S.Weight;
  }
}

void weighPhases(const Profile &P, Table &T) {
  for (unsigned I = 0; I < NumPhases; ++I) {
    auto Of = static_cast<Phase>(I);
    Row &R = T.Rows.emplace_back();
    R.Name = nameOf(Of);
    R.Text = (isCodegen(Of) && Of != Phase::Codegen ? "  " : "") + R.Name.str();
    R.IsJIT = Of == Phase::JITCode;
  }
  auto RowOf = [&](Phase Of) -> Row & {
    return T.Rows[static_cast<unsigned>(Of)];
  };
  for (auto [S, Of] : zip(P.Stacks, phasesOfStacks(P))) {
    addSelf(RowOf(Of), S.Weight, S.Count, Of == Phase::JITCode);
    RowOf(Of).Total += S.Weight;
    if (isCodegen(Of) && Of != Phase::Codegen)
      RowOf(Phase::Codegen).Total += S.Weight;
  }
  if (!RowOf(Phase::Unknown).Samples)
    T.Rows.pop_back();
}

void sortRows(Table &T, RowOrder Order) {
  bool NativeComesLast = hasCompileTime(T.By) && Order != RowOrder::Self;
  if (Order == RowOrder::Usual && T.By == Grouping::Phase)
    return;
  if (Order == RowOrder::Usual)
    Order = hasCompileTime(T.By) ? RowOrder::Total : RowOrder::Self;
  auto Rank = [&](const Row &R) {
    uint64_t Key = Order == RowOrder::Self    ? R.Self
                   : Order == RowOrder::Total ? R.Total
                                              : R.Compile;
    return std::tuple(NativeComesLast && R.IsJIT, Key, R.Self, R.Total,
                      R.Compile);
  };
  llvm::stable_sort(T.Rows, [&](const Row &A, const Row &B) {
    if (Rank(A) != Rank(B))
      return Rank(A) > Rank(B);
    return std::tuple(StringRef(A.Text), A.group(), B.Size) <
           std::tuple(StringRef(B.Text), B.group(), A.Size);
  });
}

} // namespace

SourcePlace withoutFolder(SourcePlace Where) {
  Where.File = sys::path::filename(Where.File).str();
  return Where;
}

Table makeTable(const Profile &P, Grouping By, RowOrder Order) {
  Table T;
  T.By = By;
  for (const Profile::Stack &S : P.Stacks) {
    T.Whole += S.Weight;
    T.InJIT += endsInJIT(P, S) ? S.Weight : 0;
    T.Cut += S.Cause == Profile::Cut::No ? 0 : S.Weight;
  }

  if (By == Grouping::Phase)
    weighPhases(P, T);
  else if (By == Grouping::Thread)
    weighThreads(P, T);
  else
    weighFrames(P, hasCompileTime(By) ? groupByPart(P, T) : groupByCode(P, T),
                T);
  if (By != Grouping::Phase)
    llvm::erase_if(T.Rows, [&](const Row &R) {
      return !R.Total && !R.Compile && !(hasCompileTime(By) && R.Size);
    });
  sortRows(T, Order);
  return T;
}

} // namespace jitsight::tool
