//===- Filter.cpp - A part of a profile -----------------------------------===//

#include "Profile/Filter.h"
#include "Profile/Phases.h"
#include "Support/Messages.h"

#include "Model/Names.h"

#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/StringExtras.h"

#include <set>

using namespace llvm;

namespace jitsight::tool {

/// Leaves \p Time as it is if \p Text is empty.
static bool parseTime(StringRef Text, int64_t &Time) {
  Text = Text.trim();
  if (Text.empty())
    return true;
  double Unit = Text.consume_back_insensitive("ms") ? 1e6 : 1e9, Number = 0;
  if (Unit == 1e9)
    Text.consume_back_insensitive("s");
  if (Text.rtrim().getAsDouble(Number) || !(Number >= 0 && Number < 1e9))
    return false;
  Time = static_cast<int64_t>(Number * Unit);
  return true;
}

Error parseTimeRange(StringRef Text, Filter &F) {
  size_t Middle = Text.find_first_of("-,");
  if (Middle == StringRef::npos ||
      !parseTime(Text.take_front(Middle), F.From) ||
      !parseTime(Text.drop_front(Middle + 1), F.To) || F.From >= F.To)
    return fail("'" + printable(Text) +
                "' is no time range. Give seconds from the first sample, as in "
                "1.5-4, 2- or 0-300ms");
  return Error::success();
}

/// Clears in \p Kept the threads whose \p Id and \p Name are not \p Wanted.
static Error selectThreads(const Profile &P, ArrayRef<std::string> Wanted,
                           StringRef What, uint32_t Profile::Thread::*Id,
                           std::string Profile::Thread::*Name,
                           BitVector &Kept) {
  if (Wanted.empty())
    return Error::success();
  BitVector Matching(P.Threads.size());
  for (StringRef Text : Wanted) {
    // The kernel keeps 15 bytes of a name.
    std::string Short = printable(Text.take_front(15));
    bool IsFound = false;
    for (auto [I, T] : enumerate(P.Threads))
      if (Text == std::to_string(T.*Id) ||
          StringRef(T.*Name).equals_insensitive(Short))
        Matching[I] = IsFound = true;
    if (IsFound)
      continue;
    constexpr size_t MaxChoices = 10;
    std::set<std::string> Choices;
    for (const Profile::Thread &T : P.Threads)
      if (Choices.size() < MaxChoices)
        Choices.insert(T.*Name + " (" + std::to_string(T.*Id) + ")");
    return fail("the recording has no " + What + " '" + printable(Text) +
                "'. It has: " + join(Choices, ", ") +
                (Choices.size() < MaxChoices
                     ? ""
                     : ". 'jitsight report --by thread' lists all"));
  }
  Kept &= Matching;
  return Error::success();
}

/// Drops the stacks that \p Keep refuses, and their samples.
static void keepStacks(Profile &P,
                       function_ref<bool(const Profile::Stack &)> Keep) {
  std::vector<Profile::Index> NewIndex;
  std::vector<Profile::Stack> Kept;
  P.SampleCount = 0;
  for (const Profile::Stack &S : P.Stacks) {
    NewIndex.push_back(Keep(S) ? Kept.size() : Profile::None);
    if (NewIndex.back() == Profile::None)
      continue;
    Kept.push_back(S);
    P.SampleCount += S.Count;
  }
  P.Stacks = std::move(Kept);
  for (Profile::Sample &S : P.Samples)
    S.Stack = NewIndex[S.Stack];
  erase_if(P.Samples,
           [](const Profile::Sample &S) { return S.Stack == Profile::None; });
}

/// For each node, whether its frame or a caller's has \p Text, in any case.
static BitVector findText(const Profile &P, StringRef Text) {
  std::string Wanted = printable(Text);
  auto Has = [&](StringRef In) { return In.contains_insensitive(Wanted); };
  BitVector InFunction, InPlace, Found;
  for (const Profile::Function &F : P.Functions)
    InFunction.push_back(Has(F.Name) || Has(F.displayName()) || Has(F.Object));
  for (const SourcePlace &Where : P.Places)
    InPlace.push_back(Has(Where.Inlined) || Has(Where.File) ||
                      (Wanted.find(':') != std::string::npos &&
                       StringRef(Where.File + ":" + utostr(Where.Line))
                           .ends_with_insensitive(Wanted)));
  for (const Profile::Node &N : P.Nodes)
    Found.push_back(InFunction[P.Frames[N.Frame].Owner] ||
                    InPlace[P.Frames[N.Frame].Where] ||
                    (N.Caller != Profile::None && Found[N.Caller]));
  return Found;
}

static void keepSamples(Profile &P,
                        function_ref<bool(const Profile::Sample &)> Keep) {
  erase_if(P.Samples, std::not_fn(Keep));
  P.sumSamples();
  keepStacks(P, [](const Profile::Stack &S) { return S.Count != 0; });
}

/// Its cost is then that of its remaining samples.
static void dropMeasuredTimes(Profile::Object &O) {
  O.HadCodegenTime |= O.CodegenTime != 0;
  O.CodegenTime = O.LinkTime = 0;
}

/// Keeps the samples for which having one of \p Texts is \p IsWanted. Those
/// that compiled an object have its label too.
static void selectStacks(Profile &P, ArrayRef<std::string> Texts,
                         bool IsWanted) {
  if (Texts.empty())
    return;
  BitVector Any(P.Nodes.size()), Labelled(P.Objects.size());
  for (const std::string &Text : Texts) {
    BitVector Found = findText(P, Text);
    bool IsLabel = false;
    for (auto [I, O] : enumerate(P.Objects))
      if (StringRef(O.Label).contains_insensitive(printable(Text)))
        Labelled[I] = IsLabel = true;
    if (Found.none() && !IsLabel)
      P.addWarning("no function, label, object or file on any stack has '" +
                   Text + "'");
    Any |= Found;
  }
  if (Labelled.none()) {
    keepStacks(
        P, [&](const Profile::Stack &S) { return Any[S.Leaf] == IsWanted; });
  } else {
    std::vector<Profile::Index> Made = objectsOfSamples(P, phasesOfStacks(P));
    keepSamples(P, [&](const Profile::Sample &S) {
      Profile::Index O = Made[&S - P.Samples.data()];
      return (Any[P.Stacks[S.Stack].Leaf] ||
              (O != Profile::None && Labelled[O])) == IsWanted;
    });
  }
  for (auto [I, O] : enumerate(P.Objects))
    if (Labelled[I] != IsWanted)
      dropMeasuredTimes(O);
}

Expected<Profile> applyFilter(Profile P, const Filter &F) {
  selectStacks(P, F.Focus, /*IsWanted=*/true);
  selectStacks(P, F.Ignore, /*IsWanted=*/false);
  if (F.JITOnly)
    keepStacks(P, [&](const Profile::Stack &S) { return P.endsInJIT(S); });
  if (F.Threads.empty() && F.Processes.empty() && F.From == INT64_MIN &&
      F.To == INT64_MAX)
    return P;
  if (P.Samples.empty() && !P.Stacks.empty())
    return fail("a recording of version 1 has no threads, processes or times. "
                "Record again");

  using Thread = Profile::Thread;
  BitVector Kept(P.Threads.size(), true);
  if (Error E = selectThreads(P, F.Threads, "thread", &Thread::Tid,
                              &Thread::Name, Kept))
    return E;
  if (Error E = selectThreads(P, F.Processes, "process", &Thread::Pid,
                              &Thread::ProcessName, Kept))
    return E;
  auto IsOutside = [&](Profile::Index T, int64_t Time) {
    return (T != Profile::None && !Kept[T]) || Time < F.From || Time >= F.To;
  };
  keepSamples(P, [&](const Profile::Sample &S) {
    return !IsOutside(S.Thread, S.Time);
  });
  for (Profile::Object &O : P.Objects)
    if (IsOutside(O.Linker, O.Time))
      dropMeasuredTimes(O);
  return P;
}

} // namespace jitsight::tool
