//===- Run.cpp - What is known of a run beside its samples ----------------===//

#include "Store/Run.h"
#include "Support/JSON.h"

#include "Model/Names.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace jitsight::tool {

static constexpr std::pair<StringLiteral, bool Run::*> RunFlags[] = {
    {"ir", &Run::AskedForIR},       {"lines", &Run::AskedForLines},
    {"compact", &Run::IsCompact},   {"timer", &Run::UsesTimer},
    {"launched", &Run::IsLaunched}, {"ended", &Run::HasEnded}};

void Run::write(raw_ostream &OS) const {
  json::Object All{{"cpu_ns", CPUTime}, {"warnings", Warnings}};
  for (auto [Key, Flag] : RunFlags)
    All[Key] = this->*Flag;
  OS << std::move(All) << '\n';
}

void Run::read(StringRef Text) {
  std::optional<json::Value> Value = expectedToOptional(parseJSON(Text));
  if (!Value || !Value->getAsObject())
    return;
  json::Path::Root Ignored;
  json::ObjectMapper All(*Value, Ignored);
  for (auto [Key, Flag] : RunFlags)
    All.mapOptional(Key, this->*Flag);
  All.mapOptional("cpu_ns", CPUTime);
  All.mapOptional("warnings", Warnings);
}

void RunCheck::see(const perf::Record &R) {
  if (const auto *S = std::get_if<perf::Sample>(&R.Body)) {
    if (Program *Running = ProgramOfPid[S->Pid])
      Running->Weight += S->Period;
    LastSample = LastSampleOfPid[S->Pid] = std::max(LastSample, R.Time);
  } else if (const auto *E = std::get_if<perf::Exit>(&R.Body)) {
    LastSampleOfPid.erase(E->Pid);
  } else if (const auto *M = std::get_if<perf::Mapping>(&R.Body)) {
    if (Program *Running = ProgramOfPid[M->Pid]) {
      StringRef Name = sys::path::filename(M->Path);
      Running->IsDynamic |=
          Name.starts_with("libc.so") || Name.starts_with("libc-");
      Running->HasPlugin |= Name.starts_with("jitsight-plugin.so");
    }
  } else if (const auto *N = std::get_if<perf::Naming>(&R.Body)) {
    if (N->IsExec)
      ProgramOfPid[N->Pid] =
          &Programs.emplace_back(Program{printable(N->Name)});
  } else if (const auto *F = std::get_if<perf::Fork>(&R.Body)) {
    ProgramOfPid[F->Pid] = ProgramOfPid[F->ParentPid];
    ProcessOfThread[F->Tid] = F->Pid;
  } else if (const auto *L = std::get_if<perf::Loss>(&R.Body)) {
    HasLosses |= !L->IsOfSamples;
  }
}

std::string RunCheck::findDroppedPlugin(uint64_t Least,
                                        bool CountsStatic) const {
  const Program *Busiest = nullptr;
  for (const Program &Each : Programs)
    if (!Each.HasPlugin && Each.Weight > Least &&
        (Each.IsDynamic || CountsStatic) &&
        (!Busiest || Each.Weight > Busiest->Weight))
      Busiest = &Each;
  if (!Busiest || HasLosses)
    return "";
  if (!Busiest->IsDynamic)
    return "'" + Busiest->Name +
           "' is linked statically, so the plugin cannot be loaded into it. If "
           "it has a JIT, link it with the library";
  return "'" + Busiest->Name +
         "' ran without the plugin, since its launcher dropped LD_PRELOAD, as "
         "'env -i' does. Put 'jitsight record' after the launcher";
}

std::string RunCheck::findSurvivor() const {
  // A helper that only waits for its parent's end takes nothing with it.
  constexpr uint64_t Lately = 100000000;
  for (auto [Pid, Time] : LastSampleOfPid)
    if (auto It = ProgramOfPid.find(Pid);
        LastSample - Time < Lately && It != ProgramOfPid.end() && It->second)
      return "'" + It->second->Name +
             "' was still at work when the command ended, and has no samples "
             "after that. Have the command wait for it, or record it itself";
  return "";
}

/// Starts and ends of processes are in no sample, and the kernel only estimates
/// how much of its time a process spent in user code.
static std::string findMissingTime(uint64_t Sampled, const Run &Of) {
  double Used = static_cast<double>(Of.CPUTime) / 1e6;
  double Missing = Used - static_cast<double>(Sampled) / 1e6;
  bool IsMuch = Missing > 100 && Missing > Used * (Of.UsesTimer ? 0.1 : 0.25);
  if (!IsMuch && !(Of.UsesTimer && Missing > 10 && Missing > Used / 2))
    return "";
  return formatv("the samples cover {0:F0} of the {1:F0} ms of CPU time that "
                 "the command used",
                 Used - Missing, Used);
}

std::string RunCheck::addWarnings(Profile &P, const Run &Of,
                                  StringRef Unreached) {
  for (const std::string &Text : Of.Warnings)
    P.addWarning(Text);
  if (!Of.HasEnded)
    P.addWarning("'jitsight record' did not see the end of the command, so "
                 "this is the profile up to there");

  P.IsFromTimer = Of.UsesTimer;
  if (Of.IsLaunched && Of.HasEnded && P.Warnings.empty())
    if (std::string Survivor = findSurvivor(); !Survivor.empty())
      P.addWarning(Survivor);

  uint64_t Total = 0;
  for (const Profile::Stack &S : P.Stacks)
    Total += S.Weight;
  std::string Cause;
  if (std::string Gap = P.isTimed() ? findMissingTime(Total, Of) : "";
      !Gap.empty()) {
    if (!P.Warnings.empty())
      P.addWarning(Gap);
    else if (Of.UsesTimer)
      P.addWarning(Cause = Gap +
                           ". The timer does not reach a static program, "
                           "nor one whose launcher dropped LD_PRELOAD, as "
                           "'env -i' does, nor the kernel's work to end a "
                           "process. If there is a launcher, put 'jitsight "
                           "record' after it");
    else
      P.addWarning(Gap + ". perf misses threads that end before their first "
                         "sample is due. Use --sampler timer, or a higher "
                         "--frequency");
  }

  // The timer sees no program that lacks the plugin.
  if (Of.IsLaunched && !Of.UsesTimer) {
    bool HasJIT = any_of(P.Functions, [](const Profile::Function &F) {
      return F.IsJIT && F.Size;
    });
    Cause =
        findDroppedPlugin(HasJIT ? Total / 20 : 0, /*CountsStatic=*/!HasJIT);
    if (!Cause.empty())
      P.addWarning(Cause);
  }

  bool IsFirst = true;
  for (StringRef Line : split(Unreached, '\n')) {
    Line = Line.trim();
    Line.consume_front("jitsight: warning: ");
    if (Line.empty())
      continue;
    P.addWarning(printable(Line));
    if (std::exchange(IsFirst, false))
      Cause = "a JIT was seen and not reached: " + printable(Line);
  }
  return Cause;
}

} // namespace jitsight::tool
