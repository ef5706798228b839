//===- PageData.cpp - What the page's script reads ------------------------===//
//
// The page sums the samples itself, since the reader chooses which ones count.
// Each table is one flat array, row after row, and text that recurs is an index
// into "texts".
//
//===----------------------------------------------------------------------===//

#include "Export/PageData.h"
#include "Export/PageListings.h"
#include "Profile/CallTree.h"
#include "Profile/Phases.h"
#include "Profile/ThreadStacks.h"
#include "Views/Comparison.h"
#include "Views/Table.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/Support/JSON.h"

using namespace llvm;

namespace jitsight::tool {
namespace {

using Index = Profile::Index;

class PageWriter {
public:
  PageWriter(ArrayRef<const Profile *> Profiles, raw_ostream &OS);

  void write();

private:
  struct Run {
    explicit Run(const Profile &P)
        : P(P), Alike(P.firstAlike()), ObjectNames(nameObjects(P)) {}

    const Profile &P;
    std::vector<Index> Alike;
    std::vector<std::string> ObjectNames;
    /// For each function, its row on the page.
    std::vector<size_t> Row;
    /// For each of the trees and each stack.
    std::vector<Index> Leaves[2];
  };

  template <typename... Ts> void row(const Ts &...Cells) {
    (J.value(Cells), ...);
  }
  size_t text(StringRef Text) {
    return Texts.try_emplace(Text, Texts.size()).first->second;
  }

  void numberRows();
  std::vector<Index> sitesOfFrames(const Run &R);
  void writeTree(bool IsJITOnly);
  void writePhases();
  void writeFunctions();
  void writeObjects(const Run &R);
  void writeRun(const Run &R);

  json::OStream J;
  std::vector<Run> Runs;
  size_t NumRows = 0;
  MapVector<StringRef, size_t> Texts;
  /// The site of each row and text. The rows themselves are the first sites.
  MapVector<std::pair<size_t, size_t>, size_t> InlinedSites;
};

} // namespace

PageWriter::PageWriter(ArrayRef<const Profile *> Profiles, raw_ostream &OS)
    : J(OS) {
  for (const Profile *P : Profiles)
    Runs.emplace_back(*P);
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
      Site = InlinedSites
                 .try_emplace({Site, text(Name)}, NumRows + InlinedSites.size())
                 .first->second;
    Sites.push_back(Site);
  }
  return Sites;
}

void PageWriter::writeTree(bool IsJITOnly) {
  CallTree Tree(IsJITOnly);
  for (Run &R : Runs)
    R.Leaves[IsJITOnly] = Tree.add(R.P, sitesOfFrames(R));
  CallTree::Walk W = Tree.walk();
  for (Run &R : Runs)
    for (Index &Leaf : R.Leaves[IsJITOnly])
      Leaf = W.Position[Leaf];
  J.array([&] {
    for (int64_t Step : W.Steps)
      J.value(Step);
  });
}

void PageWriter::writeFunctions() {
  std::vector<const Profile::Function *> Oldest(NumRows), Newest(NumRows);
  std::vector<StringRef> ObjectOf(NumRows);
  for (const Run &R : Runs)
    for (auto [F, Row] : zip(R.P.Functions, R.Row)) {
      Newest[Row] = &F;
      ObjectOf[Row] =
          F.Object == Profile::None ? F.ObjectName : R.ObjectNames[F.Object];
      if (!Oldest[Row])
        Oldest[Row] = &F;
    }
  for (auto [Old, F, Object] : zip(Oldest, Newest, ObjectOf))
    row(F->Name, Old->Name == F->Name ? "" : Old->Name, int(F->IsJIT),
        text(F->group()), text(F->Label), text(F->ObjectName), text(Object));
}

void PageWriter::writeObjects(const Run &R) {
  std::vector<json::Array> Members(R.P.Objects.size());
  for (auto [F, Row] : zip(R.P.Functions, R.Row))
    if (F.Object != Profile::None)
      Members[F.Object].push_back(Row);
  for (auto [O, Name, Cost, Rows] :
       zip(R.P.Objects, R.ObjectNames, compileCosts(R.P), Members))
    if (!Rows.empty())
      row(text(Name), O.Linker, Cost.sum(), json::Value(std::move(Rows)));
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
    std::vector<Phase> Phases = phasesOfStacks(R.P);
    for (const ThreadStack &S : sumByThread(R.P))
      row(R.Leaves[0][S.Stack], R.Leaves[1][S.Stack],
          S.Thread == Profile::None ? 0 : S.Thread, unsigned(Phases[S.Stack]),
          S.Count, S.Weight);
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
    J.attributeArray("functions", [&] { writeFunctions(); });
    J.attributeArray("trees", [&] {
      writeTree(/*IsJITOnly=*/false);
      writeTree(/*IsJITOnly=*/true);
    });
    J.attributeArray("runs", [&] {
      for (const Run &R : Runs)
        J.object([&] { writeRun(R); });
    });
    J.attributeArray("inlined", [&] {
      for (const auto &[Key, Site] : InlinedSites)
        row(Key.first, Key.second);
    });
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
