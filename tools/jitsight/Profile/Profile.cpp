//===- Profile.cpp - Sampled stacks with names, tiers and sizes -----------===//

#include "Profile/Profile.h"

#include "llvm/Support/ErrorHandling.h"

#include <algorithm>

using namespace llvm;

namespace jitsight::tool {

StringRef Profile::Function::group() const {
  if (!Tier.empty())
    return Tier;
  return IsJIT ? "[jit]" : "[native]";
}

std::string Profile::Function::labelledName() const {
  return Label.empty() ? Name : Name + " [" + Label + "]";
}

StringRef Profile::cutName(Cut Cause) {
  switch (Cause) {
  case Cut::No:
    return "";
  case Cut::StackCopy:
    return "[cut: stack copy too small]";
  case Cut::NoRule:
    return "[cut: no unwind rule]";
  case Cut::NoFile:
    return "[cut: file missing]";
  case Cut::Depth:
    return "[cut: kernel's frame limit]";
  case Cut::NoFramePointer:
    return "[cut: no frame pointer]";
  case Cut::AbsentPage:
    return "[cut: stack page not in memory]";
  }
  llvm_unreachable("unknown cause");
}

SmallVector<Profile::Index, 64> Profile::framesOf(const Stack &S) const {
  SmallVector<Index, 64> Result;
  for (Index At = S.Leaf; At != None; At = Nodes[At].Caller)
    Result.push_back(Nodes[At].Frame);
  std::reverse(Result.begin(), Result.end());
  return Result;
}

std::vector<Profile::Index> Profile::firstAlike() const {
  using Key =
      std::tuple<uint64_t, bool, StringRef, StringRef, StringRef, StringRef>;
  std::map<Key, Index> First;
  std::vector<Index> Result;
  Result.reserve(Functions.size());
  for (const Function &F : Functions) {
    Key K(F.Size, F.IsJIT, F.Name, F.Tier, F.Label, F.ObjectName);
    Result.push_back(First.try_emplace(K, Result.size()).first->second);
  }
  return Result;
}

void Profile::sumSamples() {
  SampleCount = Samples.size();
  for (Stack &S : Stacks)
    S.Weight = S.Count = 0;
  for (const Sample &S : Samples) {
    Stacks[S.Stack].Weight += S.Weight;
    ++Stacks[S.Stack].Count;
  }
}

} // namespace jitsight::tool
