//===- Folded.cpp - A profile as folded stacks ----------------------------===//

#include "Export/Exporters.h"

#include <algorithm>

using namespace llvm;

namespace jitsight::tool {

/// Prints one "outer;inner weight" line per stack.
static void printFolded(ArrayRef<const Profile *> Runs, raw_ostream &OS) {
  const Profile &P = *Runs.front();
  // The suffixes are the ones by which flamegraph.pl and inferno pick colours.
  std::vector<std::string> Names;
  for (const Profile::Frame &F : P.Frames) {
    const Profile::Function &Owner = P.Functions[F.Owner];
    std::string Name = Owner.Tier.empty() ? "" : Owner.Tier.str() + ": ";
    Name += Owner.labelledName() + (Owner.IsJIT ? "_[j]" : "");
    if (!P.Places[F.Where].Inlined.empty())
      Name = P.Places[F.Where].Inlined + "_[i]";
    // The format has no way to escape its separator.
    std::replace(Name.begin(), Name.end(), ';', ':');
    Names.push_back(std::move(Name));
  }

  std::map<std::string, uint64_t> Lines;
  for (const Profile::Stack &S : P.Stacks) {
    std::string Line;
    for (Profile::Index Frame : P.framesOf(S))
      Line.append(Line.empty() ? "" : ";").append(Names[Frame]);
    Lines[Line] += S.Weight;
  }
  for (const auto &[Line, Weight] : Lines)
    OS << Line << ' ' << Weight << '\n';
}

constexpr Exporter FoldedExporter = {
    "folded", "Print folded stacks for flame graph tools", "", printFolded};

} // namespace jitsight::tool
