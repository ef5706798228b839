//===- PageTest.cpp -------------------------------------------------------===//

#include "Export/Exporters.h"

#include <random>

#include "gmock/gmock.h"

using namespace llvm;
using namespace jitsight::tool;

namespace {

/// As of an interpreter that recurses through a few of its many functions.
TEST(Page, StaysSmallWithThousandsOfDeepStacks) {
  constexpr Profile::Index Functions = 20000, Recursive = 8;
  constexpr unsigned Stacks = 2800, Depth = 3000;
  Profile P;
  for (Profile::Index I = 0; I < Functions; ++I) {
    FunctionEntry F;
    F.Name = P.save("function_" + Twine(I));
    P.Frames.push_back({P.addFunction(F)});
  }
  std::mt19937 Random(1);
  for (unsigned Stack = 0; Stack < Stacks; ++Stack) {
    Profile::Index Node = Profile::None;
    for (unsigned I = 0; I < Depth; ++I) {
      auto Frame = Profile::Index(Functions - 1 - Random() % Recursive);
      P.Nodes.push_back({Frame, Node});
      Node = P.Nodes.size() - 1;
    }
    P.Stacks.push_back({Node, StackCut::No, 1000000, 1});
  }

  std::string Text;
  raw_string_ostream OS(Text);
  PageExporter.Print(&P, OS);
  EXPECT_LT(Text.size(), 10000000U);
  EXPECT_TRUE(StringRef(Text).contains("[merged frames]"));
  EXPECT_TRUE(StringRef(Text).contains(R"("warnings":[])"));
}

} // namespace
