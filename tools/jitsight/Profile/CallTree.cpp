//===- CallTree.cpp - Stacks, as the page takes them ----------------------===//

#include "Profile/CallTree.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace jitsight::tool {

std::vector<CallTree::Index> CallTree::add(const Profile &P,
                                           ArrayRef<Index> SiteOfFrame) {
  auto IsShown = [&](Index Frame) {
    return !IsJITOnly || P.Functions[P.Frames[Frame].Owner].IsJIT;
  };
  std::vector<Index> Leaves, Path, NodeOf(P.Nodes.size(), Profile::None);
  for (const Profile::Stack &S : P.Stacks) {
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
      if (IsShown(N.Frame) || IsCutMark) {
        Index Site = SiteOfFrame[N.Frame];
        auto [It, IsNew] = Children.try_emplace({At, Site}, Nodes.size());
        if (IsNew)
          Nodes.push_back({At, Site});
        At = It->second;
      }
      NodeOf[Path.back()] = At;
    }
    Leaves.push_back(At);
  }
  return Leaves;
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
