//===- ThreadStacks.cpp - Samples summed by stack and thread --------------===//

#include "Export/ThreadStacks.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace jitsight::tool {

std::vector<ThreadStack> sumByThread(const Profile &P) {
  std::vector<ThreadStack> Sums;
  if (P.Samples.empty())
    for (auto [I, S] : enumerate(P.Stacks))
      Sums.push_back({Profile::Index(I), Profile::None, S.Count, S.Weight});

  auto Key = [](const auto &S) { return std::pair(S.Stack, S.Thread); };
  std::vector<Profile::Sample> Sorted = P.Samples;
  sort(Sorted, [&](const auto &A, const auto &B) { return Key(A) < Key(B); });
  for (const Profile::Sample &S : Sorted) {
    if (Sums.empty() || Key(Sums.back()) != Key(S))
      Sums.push_back({S.Stack, S.Thread});
    ++Sums.back().Count;
    Sums.back().Weight += S.Weight;
  }
  return Sums;
}

} // namespace jitsight::tool
