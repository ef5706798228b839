//===- CutWarning.cpp - Explains stacks that are not whole ----------------===//

#include "Profile/CutWarning.h"
#include "Perf/Records.h"
#include "Support/Messages.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace jitsight::tool {

static std::string explainCut(const Profile &P, StackCut Cause,
                              const Profile::Function &F) {
  std::string Last =
      "'" + (F.IsJIT || F.ObjectName.empty() ? F.Name : F.ObjectName) + "'";
  switch (Cause) {
  case StackCut::StackCopy: {
    std::string Text = "they are deeper than the " + utostr(P.StackBytes) +
                       " bytes that perf copied";
    if (P.StackBytes < MaxStackBytes)
      return Text + ". Record with --call-graph dwarf," + utostr(MaxStackBytes);
    return Text + ", which is its limit. For code with frame pointers, use "
                  "--call-graph fp";
  }
  case StackCut::AbsentPage:
    return "the kernel stops copying at a page that the program has not "
           "touched, and the frame of " +
           Last +
           " has one. For code with frame pointers, use "
           "--call-graph fp";
  case StackCut::NoFile:
    return "the file of " + Last + " is gone or has changed. Record again";
  case StackCut::Depth:
    return "the kernel stops at kernel.perf_event_max_stack frames. Record "
           "with --call-graph dwarf";
  case StackCut::NoFramePointer:
    return Last + " or its caller has no frame pointer. Record with "
                  "--call-graph dwarf";
  default:
    break;
  }
  if (F.IsJIT && !F.Size)
    return "they reach code that has neither a record nor a frame pointer. "
           "Have the host announce it with addCode()";
  return Last + " has neither an unwind rule nor a frame pointer. " +
         (F.IsJIT ? "Give it one of them. JITSIGHT_ADD=unwind does so for code "
                    "that LLVM generates in the process"
                  : "Build it with -fasynchronous-unwind-tables");
}

void warnOfCutStacks(const Profile &P) {
  // By cause, and by the last function that was reached.
  std::map<StackCut, double> Causes;
  std::map<std::pair<StackCut, Profile::Index>, double> Ends;
  double Whole = 0, Cut = 0;
  for (const Profile::Stack &S : P.Stacks) {
    auto Weight = static_cast<double>(S.Weight);
    Whole += Weight;
    if (S.Cause == StackCut::No)
      continue;
    Cut += Weight;
    Causes[S.Cause] += Weight;
    auto Frames = P.framesOf(S);
    Ends[{S.Cause, P.Frames[Frames[Frames.size() > 1]].Owner}] += Weight;
  }
  if (Cut * 100 <= Whole)
    return;
  auto [Cause, Share] = *max_element(Causes, less_second());
  auto End = max_element(Ends, [Main = Cause](const auto &A, const auto &B) {
    return std::pair(A.first.first == Main, A.second) <
           std::pair(B.first.first == Main, B.second);
  });
  warn(formatv("{0:F1}% of the stacks are cut, {1}because {2}",
               100 * Cut / Whole, Share < Cut ? "most " : "",
               explainCut(P, Cause, P.Functions[End->first.second])));
}

} // namespace jitsight::tool
