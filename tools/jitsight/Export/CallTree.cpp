//===- CallTree.cpp - Stacks, as the page takes them ----------------------===//

#include "Export/CallTree.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SetVector.h"

#include <numeric>

using namespace llvm;

namespace jitsight::tool {

CallTree::Index CallTree::child(Index Parent, Index Site) {
  auto [It, IsNew] = Children.try_emplace({Parent, Site}, Nodes.size());
  if (IsNew)
    Nodes.push_back({Parent, Site});
  return It->second;
}

std::vector<CallTree::Index> CallTree::add(const Profile &P,
                                           ArrayRef<Profile::Stack> Stacks,
                                           ArrayRef<Index> SiteOfFrame,
                                           Tail TailOf) {
  auto IsShown = [&](Index Frame) {
    return !IsJITOnly || P.Functions[P.Frames[Frame].Owner].IsJIT;
  };
  std::vector<Index> Leaves, Path, NodeOf(P.Nodes.size(), Profile::None);
  for (const Profile::Stack &S : Stacks) {
    if (!IsShown(P.Nodes[S.Leaf].Frame)) {
      Leaves.push_back(0);
      continue;
    }
    Index Known = S.Leaf;
    for (; Known != Profile::None && NodeOf[Known] == Profile::None;
         Known = P.Nodes[Known].Caller)
      Path.push_back(Known);

    Index At = Known == Profile::None ? 0 : NodeOf[Known];
    for (; !Path.empty(); Path.pop_back()) {
      const Profile::Node &N = P.Nodes[Path.back()];
      bool IsCutMark = N.Caller == Profile::None && S.Cause != Profile::Cut::No;
      if (IsShown(N.Frame) || IsCutMark)
        At = child(At, SiteOfFrame[N.Frame]);
      NodeOf[Path.back()] = At;
    }
    if (TailOf)
      for (Index Site : TailOf(S))
        At = child(At, Site);
    Nodes[At].Weight += S.Weight;
    Nodes[At].IsLeaf = true;
    Leaves.push_back(At);
  }
  return Leaves;
}

std::vector<CallTree::Index> CallTree::mergeSmall(size_t Budget, Index Mark) {
  std::vector<Index> Moved(Nodes.size());
  if (Nodes.size() <= Budget) {
    std::iota(Moved.begin(), Moved.end(), 0);
    return Moved;
  }
  std::vector<Node> Old = std::exchange(Nodes, {{0, 0}});
  Children.clear();
  std::vector<uint64_t> Totals(Old.size());
  for (size_t I = Old.size() - 1; I > 0; --I)
    Totals[Old[I].Parent] += Totals[I] += Old[I].Weight;
  // Half of the room is for the nodes that stay as they are.
  std::vector<uint64_t> Ranked = Totals;
  auto FirstSmall = Ranked.begin() + static_cast<ptrdiff_t>(Budget / 2);
  std::nth_element(Ranked.begin(), FirstSmall, Ranked.end(), std::greater());
  auto IsSmall = [&](Index I) { return I && Totals[I] <= *FirstSmall; };

  size_t Tails = 0;
  for (size_t I = 1; I < Old.size(); ++I)
    if (IsSmall(I))
      Tails += Old[I].IsLeaf;
    else
      Moved[I] = child(Moved[Old[I].Parent], Old[I].Site);
  size_t Room = 1 + (Budget - Nodes.size()) / (Tails + 1);
  for (size_t I = 1; I < Old.size(); ++I) {
    if (!IsSmall(I) || !Old[I].IsLeaf)
      continue;
    SetVector<Index> Sites;
    Index At = I;
    for (; IsSmall(At); At = Old[At].Parent)
      Sites.insert(Old[At].Site);
    HasLostSites |= Sites.size() > Room;
    Moved[I] = child(Moved[At], Mark);
    for (Index Site : reverse(Sites.getArrayRef().take_front(Room)))
      Moved[I] = child(Moved[I], Site);
  }
  return Moved;
}

CallTree::Walk CallTree::walk() const {
  size_t Count = Nodes.size();
  std::vector<Index> Size(Count, 1), NextFree(Count, 1), InOrder(Count);
  for (size_t I = Count - 1; I > 0; --I)
    Size[Nodes[I].Parent] += Size[I];

  Walk W;
  W.Position.resize(Count);
  for (size_t I = 1; I < Count; ++I) {
    Index &Free = NextFree[Nodes[I].Parent];
    W.Position[I] = std::exchange(Free, Free + Size[I]);
    NextFree[I] = W.Position[I] + 1;
    InOrder[W.Position[I]] = I;
  }

  Index At = 0;
  for (Index Next : drop_begin(InOrder)) {
    int64_t Up = 0;
    for (; At != Nodes[Next].Parent; At = Nodes[At].Parent)
      ++Up;
    if (Up)
      W.Steps.push_back(-Up);
    W.Steps.push_back(Nodes[Next].Site);
    At = Next;
  }
  return W;
}

} // namespace jitsight::tool
