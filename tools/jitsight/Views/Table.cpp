//===- Table.cpp - The rows of a profile's tables -------------------------===//

#include "Views/Table.h"
#include "Profile/MyCode.h"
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

/// Processes that compiled the same IR saved it under the same name, which has
/// its hash.
SourcePlace acrossProcesses(const SourcePlace &Where) {
  StringRef Folder = sys::path::filename(sys::path::parent_path(Where.File));
  return Folder.starts_with("jitted-") ? withoutFolder(Where) : Where;
}

/// What the function at \p Where is called, whatever its types, its object and
/// the function that it was inlined into.
std::string nameOfAllCopies(FunctionEntry F, const SourcePlace &Where) {
  F.SourceName = Where.Inlined.empty() ? F.SourceName.split('(').first
                                       : StringRef(Where.Inlined);
  return F.labelledName();
}

/// Adds a row for each function or line, and returns the row of each frame.
std::vector<size_t> groupByCode(const Profile &P, Table &T) {
  std::vector<Profile::Index> Alike = P.firstAlike();
  std::vector<std::string> Names = describeFunctions(P, Alike);
  bool HasPlaces = T.By == Grouping::Line || P.IsMyCode;
  std::map<Table::CodeKey, size_t> Known;
  std::vector<size_t> RowOfFrame;
  for (const Profile::Frame &F : P.Frames) {
    Profile::Index Owner = Alike[F.Owner], Where = HasPlaces ? F.Where : 0;
    const SourcePlace &W = P.Places[Where];
    auto [It, IsNew] = Known.try_emplace(
        codeKey(P, T.By, P.Functions[Owner], Owner, acrossProcesses(W)),
        T.Rows.size());
    RowOfFrame.push_back(It->second);
    if (!IsNew) {
      if (Row &R = T.Rows[It->second]; R.Object != P.Functions[Owner].Object)
        R.Object = "";
      continue;
    }
    Row &R = T.Rows.emplace_back();
    static_cast<FunctionEntry &>(R) = P.Functions[Owner];
    R.Size = R.codeBytes();
    R.Text = Names[Owner];
    R.Function = Owner;
    if (!W.Inlined.empty()) {
      R.Text = (Twine(W.Inlined) + ", inlined in " + R.Text).str();
      R.Size = 0;
    }
    if (T.By == Grouping::Line && P.IsMyCode && W.Line)
      R.Text = nameOfAllCopies(R, W);
    if (T.By == Grouping::Line || !W.Inlined.empty())
      R.Place = Where;
    if (T.By == Grouping::Line && W.Line)
      R.Text = (W.File + ":" + Twine(W.Line) + "  " + R.Text).str();
    else if (T.By == Grouping::Line && R.IsJIT)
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

/// The frame of the leaf's inline chain that its samples count for.
Profile::Index chargedFrame(const Profile &P, const Profile::Stack &S) {
  SmallVector<Profile::Index> Chain;
  auto PlaceOf = [&](Profile::Index Frame) -> const SourcePlace & {
    return P.Places[P.Frames[Frame].Where];
  };
  for (Profile::Index At = S.Leaf; At != Profile::None;
       At = P.Nodes[At].Caller) {
    Chain.push_back(P.Nodes[At].Frame);
    if (PlaceOf(Chain.back()).Inlined.empty())
      break;
  }
  std::reverse(Chain.begin(), Chain.end());
  return *chargedStep(Chain, PlaceOf);
}

/// Sums the callees of \p R, which has one for each stack, by service, and
/// those that do none by their source names.
void sumCallees(const Profile &P, Row &R) {
  using Callee = Table::Callee;
  std::map<std::pair<Service, StringRef>, Callee> ByName;
  for (const Callee &C : R.Callees)
    ByName
        .try_emplace({C.Does, P.Functions[C.Function].sourceName()},
                     Callee{C.Does, C.Function})
        .first->second.Weight += C.Weight;
  R.Callees.clear();
  uint64_t Largest = 0;
  for (const Callee &C : make_second_range(ByName)) {
    if (C.Does == Service::None || R.Callees.empty() ||
        R.Callees.back().Does != C.Does) {
      R.Callees.push_back(C);
      Largest = C.Weight;
      continue;
    }
    R.Callees.back().Weight += C.Weight;
    if (C.Weight > Largest) {
      R.Callees.back().Function = C.Function;
      Largest = C.Weight;
    }
  }
  llvm::stable_sort(R.Callees, [](const Callee &A, const Callee &B) {
    return A.Weight > B.Weight;
  });
}

void weighFrames(const Profile &P, ArrayRef<size_t> RowOfFrame, Table &T) {
  std::vector<Phase> Phases;
  if (hasCompileTime(T.By) && !P.IsMyCode)
    Phases = phasesOfStacks(P);
  // Keeps recursion from counting a stack twice.
  std::vector<size_t> LastStack(T.Rows.size(), SIZE_MAX);
  for (auto [I, S] : enumerate(P.Stacks)) {
    Profile::Index Charged = chargedFrame(P, S);
    Row &Own = T.Rows[RowOfFrame[Charged]];
    addSelf(Own, S.Weight, S.Count, P.endsInJIT(S));
    if (T.By == Grouping::Line && P.Places[P.Frames[Charged].Where].IsNearest)
      Own.Nearest += S.Weight;
    if (S.Callee != Profile::None)
      Own.Callees.push_back({S.CalleeDoes, S.Callee, S.Weight});
    bool CountsForJIT = Phases.empty() || isRunning(Phases[I]);
    for (Profile::Index Frame : P.framesOf(S)) {
      size_t At = RowOfFrame[Frame];
      if (std::exchange(LastStack[At], I) != I &&
          (CountsForJIT || !T.Rows[At].IsJIT))
        T.Rows[At].Total += S.Weight;
    }
  }
  for (Row &R : T.Rows)
    sumCallees(P, R);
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
    addSelf(T.Rows[S.Thread], S.Weight, 1, P.endsInJIT(P.Stacks[S.Stack]));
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

void sortRows(const Profile &P, Table &T, RowOrder Order) {
  bool NativeComesLast = hasCompileTime(T.By) && Order != RowOrder::Self;
  if (Order == RowOrder::Usual && T.By == Grouping::Phase)
    return;
  if (Order == RowOrder::Usual)
    Order = hasCompileTime(T.By) ? RowOrder::Total : RowOrder::Self;
  auto Rank = [&](const Row &R) {
    uint64_t Key = Order == RowOrder::Self    ? R.Self
                   : Order == RowOrder::Total ? R.Total
                                              : R.Compile;
    return std::tuple(NativeComesLast ? R.IsJIT : !isNotMyCode(P, R), Key,
                      R.Self, R.Total, R.Compile);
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

Table::CodeKey codeKey(const Profile &P, Grouping By, const FunctionEntry &F,
                       size_t Number, SourcePlace Where) {
  if (By != Grouping::Line)
    return {Number, "", "", {std::move(Where.Inlined), ""}};
  Where.IsNearest = false;
  if (P.IsMyCode && Where.Line)
    return {SIZE_MAX, F.group(), F.Label, {"", Where.File, Where.Line}};
  return {Number, "", "", std::move(Where)};
}

Table makeTable(const Profile &P, Grouping By, RowOrder Order) {
  Table T;
  T.By = By;
  for (const Profile::Stack &S : P.Stacks) {
    T.Whole += S.Weight;
    T.InJIT += P.endsInJIT(S) ? S.Weight : 0;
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
  sortRows(P, T, Order);
  return T;
}

} // namespace jitsight::tool
