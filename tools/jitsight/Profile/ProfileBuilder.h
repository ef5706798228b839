//===- ProfileBuilder.h - Adds each part of a profile once ------*- C++ -*-===//

#ifndef JITSIGHT_TOOLS_JITSIGHT_PROFILE_PROFILEBUILDER_H
#define JITSIGHT_TOOLS_JITSIGHT_PROFILE_PROFILEBUILDER_H

#include "Profile/Profile.h"

#include "llvm/ADT/DenseMap.h"

namespace jitsight::tool {

/// Each method returns the index of its part, which it adds if it is new.
class ProfileBuilder {
public:
  using Index = Profile::Index;

  explicit ProfileBuilder(Profile &P) : P(P) {}

  Index place(const SourcePlace &Where) {
    return intern(Places, Where, P.Places, Where);
  }
  Index frame(Index Owner, uint32_t Offset, Index Where) {
    return intern(Frames, std::tuple(Owner, Offset, Where), P.Frames,
                  {Owner, Offset, Where});
  }
  Index node(Index Frame, Index Caller) {
    return intern(Nodes, std::pair(Frame, Caller), P.Nodes, {Frame, Caller});
  }
  Index stack(Index Leaf, Profile::Cut Cause) {
    return intern(Stacks, Leaf, P.Stacks, {Leaf, Cause});
  }

private:
  template <typename MapT, typename KeyT, typename T>
  static Index intern(MapT &Known, const KeyT &Key, std::vector<T> &Parts,
                      const T &Part) {
    auto [It, IsNew] = Known.try_emplace(Key, Parts.size());
    if (IsNew)
      Parts.push_back(Part);
    return It->second;
  }

  Profile &P;
  std::map<SourcePlace, Index> Places = {{SourcePlace(), 0}};
  llvm::DenseMap<std::tuple<Index, uint32_t, Index>, Index> Frames;
  llvm::DenseMap<std::pair<Index, Index>, Index> Nodes;
  llvm::DenseMap<Index, Index> Stacks;
};

} // namespace jitsight::tool

#endif // JITSIGHT_TOOLS_JITSIGHT_PROFILE_PROFILEBUILDER_H
