//===- CallTree.h - Stacks, as the page takes them --------------*- C++ -*-===//

#ifndef JITSIGHT_TOOLS_JITSIGHT_EXPORT_CALLTREE_H
#define JITSIGHT_TOOLS_JITSIGHT_EXPORT_CALLTREE_H

#include "Profile/Profile.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLFunctionalExtras.h"

namespace jitsight::tool {

/// Joins the stacks of any number of profiles, where they have the same sites.
/// A site is the caller's number for what a frame shows.
class CallTree {
public:
  using Index = Profile::Index;

  /// With \p IsJITOnly, only the stacks that end in JIT code are taken, and of
  /// their native frames only the mark of a cut.
  explicit CallTree(bool IsJITOnly) : IsJITOnly(IsJITOnly) {}

  /// Gives the sites that follow the innermost frame of a stack.
  using Tail =
      llvm::function_ref<llvm::SmallVector<Index, 3>(const Profile::Stack &)>;

  /// Returns the leaf of each stack, or 0, the root, for one that is left out.
  std::vector<Index> add(const Profile &P,
                         llvm::ArrayRef<Profile::Stack> Stacks,
                         llvm::ArrayRef<Index> SiteOfFrame, Tail TailOf = {});

  /// If there are more than \p Budget nodes, keeps the heaviest, and hangs the
  /// rest of each stack below a node of the site \p Mark. There a stack has
  /// each site once, and as many of the innermost as there is room for. Returns
  /// the new node of each leaf.
  std::vector<Index> mergeSmall(size_t Budget, Index Mark);
  /// Whether that has left a stack without one of its sites.
  bool hasLostSites() const { return HasLostSites; }

  struct Walk {
    /// Depth first: a site leads down to a new node, and -N leads N nodes up.
    std::vector<int64_t> Steps;
    /// For each node, when the walk comes to it. The root has 0.
    std::vector<Index> Position;
  };
  Walk walk() const;

private:
  struct Node {
    Index Parent, Site;
    uint64_t Weight = 0; ///< Of the stacks that end here.
    bool IsLeaf = false;
  };

  Index child(Index Parent, Index Site);

  bool IsJITOnly, HasLostSites = false;
  std::vector<Node> Nodes = {{0, 0}}; ///< Each comes after its parent.
  llvm::DenseMap<std::pair<Index, Index>, Index> Children;
};

} // namespace jitsight::tool

#endif // JITSIGHT_TOOLS_JITSIGHT_EXPORT_CALLTREE_H
