//===- PageData.cpp - What the page's script reads ------------------------===//
//
// The page sums the samples itself, since the reader chooses which ones count.
// Each table is one flat array, row after row, and text that recurs is an index
// into "texts".
//
//===----------------------------------------------------------------------===//

#include "Export/PageData.h"
#include "Code/SourceText.h"
#include "Export/CallTree.h"
#include "Export/PageListings.h"
#include "Export/ThreadStacks.h"
#include "Profile/MyCode.h"
#include "Profile/Phases.h"
#include "Profile/Warnings.h"
#include "Views/Comparison.h"
#include "Views/Table.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/StringSaver.h"

using namespace llvm;

namespace jitsight::tool {
namespace {

using Index = Profile::Index;

/// A tree of this many nodes takes about 2 MB.
constexpr size_t MaxNodes = 350000;
constexpr StringLiteral MergedFrames = "[merged frames]";

/// The groupings that sort functions, in the order of page/model.js.
constexpr Grouping PartKinds[] = {Grouping::Label, Grouping::Tier,
                                  Grouping::Object};

// These two are in the order of page/model.js too.
enum TreeKind { AllFrames, JITFrames, MyFrames, NumTrees };
/// What a site within a function is. The last two end the user's stacks.
enum SiteKind { InlinedSite, LineSite, CalleeSite };

class PageWriter {
public:
  PageWriter(ArrayRef<const Profile *> Profiles, raw_ostream &OS);

  void write();

private:
  struct Run {
    explicit Run(const Profile &Given);

    Profile P;
    /// What chargeToMyCode() makes of each of its stacks.
    std::vector<Profile::Stack> MyStacks;

    /// For each function, the first that is alike, and its row on the page.
    std::vector<Index> Alike;
    std::vector<size_t> Row;
    /// For each of PartKinds and each function.
    std::vector<size_t> Part[std::size(PartKinds)];
    /// For each of the trees and each stack.
    std::vector<Index> Leaves[NumTrees];
  };

  template <typename... Ts> void row(const Ts &...Cells) {
    (J.value(Cells), ...);
  }
  size_t text(StringRef Text) {
    return Texts.try_emplace(Saver.save(Text), Texts.size()).first->second;
  }
  Index site(size_t Row, SiteKind Kind, StringRef Name) {
    return InnerSites
        .try_emplace({Row, Kind, text(Name)}, NumRows + InnerSites.size())
        .first->second;
  }

  void numberRows();
  std::vector<Index> sitesOfFrames(const Run &R);
  std::vector<Index> addMyStacks(const Run &R, CallTree &Tree);
  void writeTree(TreeKind Kind);
  void writePhases();
  void writeParts(size_t Kind);
  void writeFunctions();
  void writeObjects(const Run &R);
  void writeRun(const Run &R);

  json::OStream J;
  bool OpensWithMyCode;
  std::vector<Run> Runs;
  std::vector<std::string> Warnings;
  size_t NumRows = 0;
  BumpPtrAllocator Memory;
  UniqueStringSaver Saver{Memory};
  MapVector<StringRef, size_t> Texts;
  /// The site of each row, kind and text. The rows are the first sites.
  MapVector<std::tuple<size_t, unsigned, size_t>, size_t> InnerSites;
};

} // namespace

PageWriter::Run::Run(const Profile &Given)
    : P(chargeToMyCode(Given)), MyStacks(P.Stacks) {
  P.IsMyCode = false;
  for (Profile::Stack &S : P.Stacks)
    S = {S.sampledLeaf(), S.Cause, S.Weight, S.Count};
}

PageWriter::PageWriter(ArrayRef<const Profile *> Profiles, raw_ostream &OS)
    : J(OS), OpensWithMyCode(Profiles.back()->IsMyCode),
      Warnings(warningsOf(Profiles)) {
  Runs.reserve(Profiles.size());
  for (const Profile *P : Profiles)
    Runs.emplace_back(*P);
  FunctionEntry Mark;
  Mark.Name = MergedFrames;
  Mark.IsJIT = false;
  Runs.back().P.addFunction(Mark);
  for (Run &R : Runs)
    R.Alike = R.P.firstAlike();
  numberRows();
}

void PageWriter::numberRows() {
  Run &First = Runs.front();
  if (Runs.size() == 1) {
    for (auto [I, Alike] : enumerate(First.Alike))
      First.Row.push_back(Alike == I ? NumRows++ : First.Row[Alike]);
    return;
  }
  Pairing Pairs = pairFunctions(First.P, Runs.back().P);
  First.Row = std::move(Pairs.Old);
  Runs.back().Row = std::move(Pairs.New);
  NumRows = Pairs.Count;
}

std::vector<Index> PageWriter::sitesOfFrames(const Run &R) {
  std::vector<Index> Sites;
  for (const Profile::Frame &F : R.P.Frames) {
    size_t Site = R.Row[F.Owner];
    if (StringRef Name = R.P.Places[F.Where].Inlined; !Name.empty())
      Site = site(Site, InlinedSite, Name);
    Sites.push_back(Site);
  }
  return Sites;
}

std::vector<Index> PageWriter::addMyStacks(const Run &R, CallTree &Tree) {
  KeptSources Sources(R.P.Sources);
  return Tree.add(R.P, R.MyStacks, sitesOfFrames(R), [&](const auto &S) {
    const Profile::Frame &Leaf = R.P.leafOf(S);
    SmallVector<Index, 3> Tail;
    auto Add = [&](SiteKind Kind, const Twine &Name) {
      Tail.push_back(site(R.Row[Leaf.Owner], Kind, Name.str()));
    };
    if (const SourcePlace &Where = R.P.Places[Leaf.Where]; Where.Line)
      Add(LineSite, sys::path::filename(Where.File) + ":" + Twine(Where.Line) +
                        " " + Sources.line(Where.File, Where.Line));
    if (S.CalleeDoes != Service::None)
      Add(CalleeSite, nameOf(S.CalleeDoes));
    if (S.Callee != Profile::None)
      Add(CalleeSite, R.P.Functions[S.Callee].sourceName());
    return Tail;
  });
}

void PageWriter::writeTree(TreeKind Kind) {
  CallTree Tree(Kind == JITFrames);
  for (Run &R : Runs)
    R.Leaves[Kind] = Kind == MyFrames
                         ? addMyStacks(R, Tree)
                         : Tree.add(R.P, R.P.Stacks, sitesOfFrames(R));
  std::vector<Index> Moved = Tree.mergeSmall(MaxNodes, Runs.back().Row.back());
  if (Tree.hasLostSites() && Kind == AllFrames)
    Warnings.push_back("this page had no room for all callers below " +
                       MergedFrames.str() +
                       ", so their Total is too low. "
                       "'jitsight report' has the whole figures");
  CallTree::Walk W = Tree.walk();
  for (Run &R : Runs)
    for (Index &Leaf : R.Leaves[Kind])
      Leaf = W.Position[Moved[Leaf]];
  J.array([&] {
    for (int64_t Step : W.Steps)
      J.value(Step);
  });
}

void PageWriter::writeParts(size_t Kind) {
  PartList Groups(PartKinds[Kind]);
  for (Run &R : Runs) {
    size_t Known = Groups.Rows.size();
    R.Part[Kind] = Groups.add(R.P);
    for (const Table::Row &Part : drop_begin(Groups.Rows, Known))
      row(text(Part.Name), int(Part.IsJIT), text(Part.group()),
          text(Part.Label),
          Part.Largest == Profile::None ? -1 : int64_t(R.Row[Part.Largest]));
  }
}

void PageWriter::writeFunctions() {
  // Of the first function in each row: the newest run's, and the oldest name.
  std::vector<std::pair<const Run *, Index>> Shown(NumRows);
  std::vector<StringRef> OldName(NumRows);
  for (const Run &R : Runs)
    for (auto [I, Row] : enumerate(R.Row)) {
      if (!Shown[Row].first)
        OldName[Row] = R.P.Functions[I].sourceName();
      if (Shown[Row].first != &R)
        Shown[Row] = {&R, I};
    }
  for (auto [Place, Old] : zip(Shown, OldName)) {
    auto [R, I] = Place;
    const FunctionEntry &F = R->P.Functions[I];
    StringRef Name = F.sourceName();
    row(Name, Old == Name ? "" : Old, F.Name == Name ? "" : F.Name,
        text(F.Label), text(F.Object));
    for (const std::vector<size_t> &PartOf : R->Part)
      J.value(PartOf[I]);
  }
}

void PageWriter::writeObjects(const Run &R) {
  std::vector<SmallVector<Index>> Members(R.P.Objects.size());
  for (auto [I, F] : enumerate(R.P.Functions))
    if (F.Owner != Profile::None)
      Members[F.Owner].push_back(I);
  for (auto [O, Cost, Own] : zip(R.P.Objects, compileCosts(R.P), Members)) {
    if (Own.empty())
      continue;
    json::Array Rows;
    for (Index I : Own)
      Rows.push_back(R.Row[I]);
    row(O.Linker, Cost.sum(), json::Value(std::move(Rows)));
    for (const std::vector<size_t> &PartOf : R.Part)
      J.value(PartOf[Own.front()]);
  }
}

void PageWriter::writeRun(const Run &R) {
  J.attribute("command", R.P.CommandLine);
  J.attributeArray("sizes", [&] {
    std::vector<uint64_t> Sizes(NumRows);
    for (auto [I, F] : enumerate(R.P.Functions))
      if (R.Alike[I] == I)
        Sizes[R.Row[I]] += F.codeBytes();
    for (uint64_t Size : Sizes)
      J.value(Size);
  });
  J.attributeArray("objects", [&] { writeObjects(R); });
  J.attributeArray("samples", [&] {
    // Stacks that differ only in their instructions are one on the page.
    std::map<std::array<unsigned, 5>, std::pair<uint64_t, uint64_t>> Sums;
    std::vector<Phase> Phases = phasesOfStacks(R.P);
    for (const ThreadStack &S : sumByThread(R.P)) {
      auto &[Count, Weight] = Sums[{
          R.Leaves[AllFrames][S.Stack], R.Leaves[JITFrames][S.Stack],
          R.Leaves[MyFrames][S.Stack], S.Thread == Profile::None ? 0 : S.Thread,
          unsigned(Phases[S.Stack])}];
      Count += S.Count;
      Weight += S.Weight;
    }
    for (const auto &[Key, Sum] : Sums)
      row(Key[0], Key[1], Key[2], Key[3], Key[4], Sum.first, Sum.second);
  });
  constexpr size_t RoomForListings = 2 << 20;
  writePageListings(R.P, R.Row, RoomForListings, J);
}

void PageWriter::writePhases() {
  for (unsigned I = 0; I < NumPhases; ++I) {
    auto Of = static_cast<Phase>(I);
    J.object([&] {
      J.attribute("name", nameOf(Of));
      J.attribute("isRunning", isRunning(Of));
      J.attribute("partOf", unsigned(isCodegen(Of) ? Phase::Codegen : Of));
    });
  }
}

void PageWriter::write() {
  const Profile &Newest = Runs.back().P;
  J.object([&] {
    J.attribute("event", Newest.Event);
    J.attribute("unit", Newest.isTimed() ? "ns" : Newest.Event);
    J.attributeArray("threads", [&] {
      // Those of two runs have nothing to do with each other.
      if (Runs.size() == 1)
        for (const Profile::Thread &T : Newest.Threads)
          J.value(T.Name + " (" + std::to_string(T.Tid) + ")");
    });
    J.attributeArray("phases", [&] { writePhases(); });
    J.attributeArray("parts", [&] {
      for (size_t Kind = 0; Kind < std::size(PartKinds); ++Kind)
        J.array([&] { writeParts(Kind); });
    });
    J.attributeArray("functions", [&] { writeFunctions(); });
    J.attributeArray("trees", [&] {
      for (TreeKind Kind : {AllFrames, JITFrames, MyFrames})
        writeTree(Kind);
    });
    J.attributeArray("runs", [&] {
      for (const Run &R : Runs)
        J.object([&] { writeRun(R); });
    });
    J.attributeArray("innerSites", [&] {
      for (const auto &[Key, Site] : InnerSites)
        row(std::get<0>(Key), std::get<1>(Key), std::get<2>(Key));
    });
    J.attribute("opensWithMyCode", OpensWithMyCode);
    J.attribute("warnings", Warnings);
    J.attributeArray("texts", [&] {
      for (const auto &[Text, Number] : Texts)
        J.value(Text);
    });
  });
}

void writePageData(ArrayRef<const Profile *> Runs, raw_ostream &OS) {
  PageWriter(Runs, OS).write();
}

} // namespace jitsight::tool
