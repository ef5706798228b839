//===- ProfileVersion1.cpp - The profiles of release 0.1 ------------------===//

#include "Profile/ProfileBuilder.h"
#include "Store/ProfileFile.h"
#include "Support/Messages.h"

#include "Model/Names.h"

#include <cmath>

using namespace llvm;

namespace jitsight::tool {

namespace {

struct OldFunction : FunctionEntry {};

struct OldFrame : SourcePlace {
  uint64_t Owner = 0;
};

struct OldStack {
  std::vector<uint64_t> Frames;
  uint64_t Weight = 0;
};

bool mapText(json::ObjectMapper &O, StringLiteral Key, std::string &Text) {
  if (!O.map(Key, Text))
    return false;
  Text = printable(Text);
  return true;
}

/// Leaves \p Text pointing into \p V.
bool mapView(const json::Value &V, StringLiteral Key, StringRef &Text,
             json::Path Path) {
  std::optional<StringRef> Found = V.getAsObject()->getString(Key);
  if (!Found)
    Path.field(Key).report("expected string");
  Text = Found.value_or("");
  return Found.has_value();
}

bool fromJSON(const json::Value &V, OldFunction &F, json::Path Path) {
  json::ObjectMapper O(V, Path);
  return O && mapView(V, "name", F.Name, Path) &&
         mapView(V, "tier", F.Tier, Path) &&
         mapView(V, "object", F.Object, Path) && O.map("size", F.Size) &&
         O.map("jit", F.IsJIT);
}

bool fromJSON(const json::Value &V, OldFrame &F, json::Path Path) {
  json::ObjectMapper O(V, Path);
  return O && O.map("function", F.Owner) && mapText(O, "inlined", F.Inlined) &&
         mapText(O, "file", F.File) && O.map("line", F.Line);
}

bool fromJSON(const json::Value &V, OldStack &S, json::Path Path) {
  json::ObjectMapper O(V, Path);
  return O && O.map("frames", S.Frames) && O.map("weight", S.Weight);
}

} // namespace

Expected<Profile> readProfileVersion1(const json::Value &V) {
  Profile P;
  std::vector<OldFunction> Functions;
  std::vector<OldFrame> Frames;
  std::vector<OldStack> Stacks;
  json::Path::Root Root("profile");
  json::ObjectMapper O(V, Root);
  if (!O || !mapText(O, "command", P.CommandLine) ||
      !mapText(O, "event", P.Event) || !O.map("samples", P.SampleCount) ||
      !O.map("functions", Functions) || !O.map("frames", Frames) ||
      !O.map("stacks", Stacks))
    return Root.getError();

  for (const OldFunction &F : Functions)
    P.addFunction(F);
  ProfileBuilder Builder(P);
  for (const OldFrame &F : Frames) {
    if (F.Owner >= Functions.size())
      return fail("a frame refers to a function that is not there");
    P.Frames.push_back({Profile::Index(F.Owner), 0, Builder.place(F)});
  }

  double Whole = 0;
  for (const OldStack &S : Stacks) {
    if (S.Frames.empty() || *llvm::max_element(S.Frames) >= Frames.size())
      return fail("a stack refers to a frame that is not there");
    Profile::Index Leaf = Profile::None;
    for (uint64_t Frame : S.Frames)
      Leaf = Builder.node(Frame, Leaf);
    P.Stacks[Builder.stack(Leaf, Profile::Cut::No)].Weight += S.Weight;
    Whole += static_cast<double>(S.Weight);
  }
  for (Profile::Stack &S : P.Stacks)
    if (S.Weight)
      S.Count = std::llround(static_cast<double>(S.Weight) / Whole *
                             static_cast<double>(P.SampleCount));
  return P;
}

} // namespace jitsight::tool
