//===- Warnings.cpp - What a profile lacks --------------------------------===//

#include "Profile/Warnings.h"
#include "Perf/Records.h"
#include "Support/Messages.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace jitsight::tool {

/// \p Example is one of the stacks that end at \p F, for this cause.
static std::string explainCut(const Profile &P, const Profile::Stack &Example,
                              const Profile::Function &F) {
  // The default of kernel.perf_event_max_stack.
  constexpr size_t MaxKernelFrames = 127;
  StringRef TryPointers = P.framesOf(Example).size() < MaxKernelFrames
                              ? ". For code with frame pointers, use "
                                "--call-graph fp"
                              : "";
  std::string Last =
      ("'" + (F.IsJIT || F.Object.empty() ? F.Name : F.Object) + "'").str();
  switch (Example.Cause) {
  case StackCut::StackCopy: {
    if (P.StackBytes == MaxTimerStackBytes)
      return formatv("they are deeper than the timer's copy, which ends after "
                     "{0} to {1} bytes{2}",
                     TimerStackPart, MaxTimerStackBytes, TryPointers);
    std::string Text = "they are deeper than the " + utostr(P.StackBytes) +
                       " bytes that were copied";
    if (P.IsFromTimer)
      return Text + ". Without --call-graph, the timer can copy more";
    if (P.StackBytes < MaxStackBytes)
      return Text + ". Record with --call-graph dwarf," + utostr(MaxStackBytes);
    return Text + ", which is the limit" + TryPointers.str();
  }
  case StackCut::AbsentPage:
    return "the kernel stops copying at a page that the program has not "
           "touched, and the frame of " +
           Last + " has one" + TryPointers.str();
  case StackCut::OtherStack:
    return "a signal handler ran on a stack of its own, and a sample has a "
           "copy of only one stack";
  case StackCut::NoMapping:
    return "they reach code for which the recording has no mapping";
  case StackCut::DeadEnd:
    return "the unwind rule of " + Last +
           " leads to no caller. The program may have switched stacks there, "
           "or the rule of that code or of its callee is wrong";
  case StackCut::NoFile:
    return is_contained(P.Warnings, describeMissingFile(F.Object))
               ? "they reach " + Last
               : "they reach " + Last +
                     ", which is gone or has changed. The very file that ran "
                     "must be at its path when the samples are read";
  case StackCut::Depth:
    return "the kernel stops at kernel.perf_event_max_stack frames. Raise "
           "that, or record with --call-graph dwarf";
  case StackCut::LongChain:
    return "perf.data holds only " + utostr(MaxChainLength) +
           " frames of each. Report the recording's folder instead";
  case StackCut::NoFramePointer:
    return Last + " or its caller has no frame pointer. Record with "
                  "--call-graph dwarf";
  default:
    break;
  }
  // Another gap may be why it has no record.
  if (F.IsJIT && !F.Size)
    return "they reach code that has neither a record nor a frame pointer" +
           std::string(P.Warnings.empty()
                           ? ". Have the host announce it with addCode()"
                           : "");
  std::string Text = Last + " has neither an unwind rule nor a frame pointer. ";
  if (!F.IsJIT)
    return Text + "Build it with -fasynchronous-unwind-tables";
  return Text + (P.wasGeneratedInSight(F)
                     ? "JITSIGHT_ADD=unwind gives it a rule"
                     : "Have the host give it one of them");
}

std::string describeMissingFile(StringRef Name) {
  return ("'" + Name +
          "' is gone or has changed, so its code has no names. The very file "
          "that ran must be at its path when the samples are read")
      .str();
}

std::vector<std::string> gapsOf(const Profile &P) {
  struct End {
    double Weight = 0;
    const Profile::Stack *Example = nullptr;
  };
  // By cause, and by the last function that was reached.
  std::map<StackCut, double> Causes;
  std::map<std::pair<StackCut, Profile::Index>, End> Ends;
  double Whole = 0, Cut = 0;
  for (const Profile::Stack &S : P.Stacks) {
    auto Weight = static_cast<double>(S.Weight);
    Whole += Weight;
    if (S.Cause == StackCut::No)
      continue;
    Cut += Weight;
    Causes[S.Cause] += Weight;
    auto Frames = P.framesOf(S);
    End &E = Ends[{S.Cause, P.Frames[Frames[Frames.size() > 1]].Owner}];
    E = {E.Weight + Weight, &S};
  }
  std::vector<std::string> Gaps = P.Warnings;
  if (Cut * 100 <= Whole)
    return Gaps;

  auto [Cause, Share] = *max_element(Causes, less_second());
  auto Most = max_element(Ends, [Main = Cause](const auto &A, const auto &B) {
    return std::pair(A.first.first == Main, A.second.Weight) <
           std::pair(B.first.first == Main, B.second.Weight);
  });
  Gaps.push_back(formatv(
      "{0:F1}% of the stacks are cut, {1}because {2}", 100 * Cut / Whole,
      Share < Cut ? "most " : "",
      explainCut(P, *Most->second.Example, P.Functions[Most->first.second])));
  return Gaps;
}

std::vector<std::string> gapsOf(ArrayRef<const Profile *> Runs) {
  if (Runs.size() == 1)
    return gapsOf(*Runs.front());
  std::vector<std::string> Gaps;
  for (auto [I, P] : enumerate(Runs))
    for (const std::string &Text : gapsOf(*P))
      Gaps.push_back((I ? "new: " : "old: ") + Text);
  if (Runs.front()->IsFromTimer != Runs.back()->IsFromTimer)
    Gaps.emplace_back("one run was sampled by the timer, which counts time in "
                      "the kernel, and one by perf, which does not. Record "
                      "both with the same --sampler");
  return Gaps;
}

static std::string describeSelection(const Profile &P) {
  return "only the samples of " + P.Selection;
}

std::vector<std::string> warningsOf(ArrayRef<const Profile *> Runs) {
  std::vector<std::string> Texts = gapsOf(Runs);
  if (!Runs.front()->Selection.empty())
    Texts.push_back(describeSelection(*Runs.front()));
  return Texts;
}

void printWarnings(const Profile &P) {
  for (const std::string &Text : gapsOf(P))
    warn(Text);
}

void printSelection(const Profile &P, raw_ostream &OS) {
  if (!P.Selection.empty())
    OS << '(' << describeSelection(P) << ")\n";
}

} // namespace jitsight::tool
