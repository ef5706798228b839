//===- Profile.cpp - Sampled stacks with names, tiers and sizes -----------===//

#include "Profile/Profile.h"

#include "llvm/Support/ErrorHandling.h"

#include <algorithm>

using namespace llvm;

namespace jitsight::tool {

void Profile::addWarning(const Twine &Text) {
  if (std::string Clean = printable(Text.str()); !is_contained(Warnings, Clean))
    Warnings.push_back(std::move(Clean));
}

StringRef Profile::save(const Twine &Text) const {
  return Strings->insert(printable(Text.str())).first->getKey();
}

Profile::Index Profile::addFunction(const FunctionEntry &Info) {
  FunctionEntry &F = Functions.emplace_back();
  F = Info;
  F.Symbol = F.JITDylib = F.SourceName = "";
  for (StringRef *Text : {&F.Name, &F.Tier, &F.Label, &F.Object})
    *Text = save(*Text);
  return Functions.size() - 1;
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
  case Cut::OtherStack:
    return "[cut: on another stack]";
  case Cut::NoMapping:
    return "[cut: no mapping]";
  case Cut::DeadEnd:
    return "[cut: unwind rule leads nowhere]";
  case Cut::LongChain:
    return "[cut: too long for perf.data]";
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
    Key K(F.Size, F.IsJIT, F.Name, F.Tier, F.Label, F.Object);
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
