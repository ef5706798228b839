//===- CallTreeTest.cpp ---------------------------------------------------===//

#include "Export/CallTree.h"
#include "Profile/ProfileBuilder.h"

#include <numeric>

#include "gmock/gmock.h"

using namespace llvm;
using namespace jitsight::tool;

using testing::ElementsAre;

namespace {

using Sites = std::vector<Profile::Index>;

/// Returns the sites of each stack in a tree of at most about \p Budget nodes.
/// The first stack is the heaviest.
std::vector<Sites> afterMerging(ArrayRef<Sites> Stacks, size_t Budget,
                                bool &HasLostSites) {
  constexpr Profile::Index Mark = 99;
  Profile P;
  ProfileBuilder Parts(P);
  Sites SiteOfFrame(Mark);
  std::iota(SiteOfFrame.begin(), SiteOfFrame.end(), 0);
  for (const Sites &Stack : Stacks) {
    Profile::Index Node = Profile::None;
    for (Profile::Index Frame : Stack)
      Node = Parts.node(Frame, Node);
    P.Stacks.push_back({Node, StackCut::No, P.Stacks.empty() ? 100U : 1U});
  }
  CallTree Tree(/*IsJITOnly=*/false);
  Sites Leaves = Tree.add(P, P.Stacks, SiteOfFrame);
  Sites Moved = Tree.mergeSmall(Budget, Mark);
  HasLostSites = Tree.hasLostSites();

  CallTree::Walk W = Tree.walk();
  std::vector<Sites> Paths(1), Result;
  Sites Path;
  for (int64_t Step : W.Steps) {
    if (Step < 0) {
      Path.resize(Path.size() + Step);
      continue;
    }
    Path.push_back(Step);
    Paths.push_back(Path);
  }
  for (Profile::Index Leaf : Leaves)
    Result.push_back(Paths[W.Position[Moved[Leaf]]]);
  return Result;
}

TEST(CallTree, MergesOnlyWhatIsSmallAndKeepsItsFunctions) {
  std::vector<Sites> Stacks = {{1, 2, 2},
                               {1, 3, 4, 3, 4, 3, 4, 3, 4, 5},
                               {1, 4, 3, 3, 4, 4, 3, 3, 4, 4}};
  bool HasLost = true;
  EXPECT_EQ(afterMerging(Stacks, 22, HasLost), Stacks);
  EXPECT_FALSE(HasLost);
  EXPECT_THAT(
      afterMerging(Stacks, 12, HasLost),
      ElementsAre(Sites{1, 2, 2}, Sites{1, 99, 3, 4, 5}, Sites{1, 99, 3, 4}));
  EXPECT_FALSE(HasLost);
  EXPECT_THAT(
      afterMerging(Stacks, 8, HasLost),
      ElementsAre(Sites{1, 2, 2}, Sites{1, 99, 4, 5}, Sites{1, 99, 3, 4}));
  EXPECT_TRUE(HasLost);
}

} // namespace
