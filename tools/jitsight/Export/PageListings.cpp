//===- PageListings.cpp - The code that the page can show -----------------===//
//
// Listings would be most of the page, so they are gzipped, in batches that are
// large enough to compress well and small enough to unpack at a click.
//
//===----------------------------------------------------------------------===//

#include "Export/PageListings.h"
#include "Support/Gzip.h"
#include "Views/Advice.h"
#include "Views/Annotation.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Base64.h"

using namespace llvm;

namespace jitsight::tool {

namespace {

/// The code that is shown for one row of the page.
struct ListedCode {
  size_t Row;
  Profile::Index Function;
  /// The number of sampled functions with other code that the row stands for.
  size_t Others = 0;
};

} // namespace

/// Hottest first: by self weight, and then by being on a stack at all.
static std::vector<ListedCode>
chooseCode(const Profile &P, ArrayRef<size_t> RowOf, Annotator &Annotations) {
  std::vector<bool> IsUsed(P.Nodes.size());
  MapVector<Profile::Index, uint64_t> SelfOf;
  for (const Profile::Stack &S : P.Stacks)
    for (Profile::Index At = S.Leaf; At != Profile::None;
         At = P.Nodes[At].Caller) {
      if (IsUsed[At] && At != S.Leaf)
        break;
      IsUsed[At] = true;
      Profile::Index Owner = P.Frames[P.Nodes[At].Frame].Owner;
      if (!P.Functions[Owner].Code.empty())
        SelfOf[Annotations.standIn(Owner)] += At == S.Leaf ? S.Weight : 0;
    }
  auto Sampled = SelfOf.takeVector();
  stable_sort(Sampled, [](auto &A, auto &B) { return A.second > B.second; });

  std::vector<ListedCode> Chosen;
  DenseMap<size_t, size_t> OfRow;
  for (Profile::Index Function : make_first_range(Sampled)) {
    auto [It, IsNew] = OfRow.try_emplace(RowOf[Function], Chosen.size());
    if (IsNew)
      Chosen.push_back({RowOf[Function], Function});
    else
      ++Chosen[It->second].Others;
  }
  return Chosen;
}

static std::string targetOf(const Listing::Row &R) {
  if (R.TargetOffset.value_or(0))
    return "";
  // Only its samples tell where an indirect call goes.
  return R.Target.empty() && !R.HasOtherCallees ? R.Callee : R.Target;
}

static json::Object describeListing(const Listing &L) {
  std::map<std::tuple<StringRef, uint32_t, StringRef>, size_t> Known;
  json::Array Lines, Chains, Instructions;
  for (const Listing::Source &Source : L.Sources) {
    json::Array Chain;
    for (const Listing::Step &Step : Source) {
      auto [It, IsNew] =
          Known.try_emplace({Step.File, Step.Line, Step.Inlined}, Lines.size());
      if (IsNew)
        Lines.push_back({Step.File, Step.Line, Step.Inlined, Step.Text});
      Chain.push_back(It->second);
    }
    Chains.push_back(std::move(Chain));
  }
  for (const Listing::Row &R : L.Rows) {
    // The page shows offsets, and so a jump gives one.
    std::string Text = R.Text;
    if (R.TargetOffset)
      Text = (StringRef(R.Text).rsplit(' ').first + " +0x" +
              utohexstr(*R.TargetOffset, /*LowerCase=*/true))
                 .str();
    Instructions.push_back({R.Address - L.Address, std::move(Text), targetOf(R),
                            R.SourceIndex, R.Loop.Depth, R.Loop.IsHead,
                            R.Samples, R.Self, R.InCall, R.IsCold});
  }
  json::Array Hottest;
  for (const HotLine &Hot : hottestLines(L))
    Hottest.push_back(
        {Known[{Hot.Line->File, Hot.Line->Line, Hot.Line->Inlined}], Hot.Weight,
         Hot.Hottest - L.Rows.data()});
  return json::Object{{"lines", std::move(Lines)},
                      {"hottestLines", std::move(Hottest)},
                      {"chains", std::move(Chains)},
                      {"instructions", std::move(Instructions)}};
}

void writePageListings(const Profile &P, ArrayRef<size_t> RowOf, size_t Budget,
                       json::OStream &J) {
  constexpr size_t BatchSize = 256 << 10;
  json::Array Batches;
  std::string Batch;
  raw_string_ostream BatchOS(Batch);
  size_t Used = 0, InBatch = 0;
  auto EndBatch = [&] {
    std::string Packed = encodeBase64(gzip("[" + Batch + "]"));
    Used += Packed.size();
    Batches.push_back(std::move(Packed));
    Batch.clear();
    InBatch = 0;
  };

  // For each row, where its listing is, why there is none, or null if there was
  // no room for it.
  Annotator Annotations(P);
  J.attributeObject("listingOf", [&] {
    DenseSet<size_t> Explained;
    for (auto [F, Row] : zip(P.Functions, RowOf))
      if (std::string Text = howToGetNames(P, F);
          !Text.empty() && Explained.insert(Row).second)
        J.attribute(utostr(Row), "This is " + Text + ".");
    for (const ListedCode &Code : chooseCode(P, RowOf, Annotations)) {
      std::string Key = utostr(Code.Row);
      if (Used >= Budget) {
        J.attribute(Key, nullptr);
        continue;
      }
      Expected<Listing> L = Annotations.annotate(Code.Function);
      if (!L) {
        J.attribute(Key, toString(L.takeError()));
        continue;
      }
      J.attribute(Key, json::Array{Batches.size(), InBatch, Code.Others});
      json::Object Described = describeListing(*L);
      Described["advice"] = howToGetLines(P, P.Functions[Code.Function]);
      BatchOS << (InBatch++ ? "," : "") << json::Value(std::move(Described));
      if (Batch.size() >= BatchSize)
        EndBatch();
    }
  });
  if (InBatch)
    EndBatch();
  J.attribute("listings", std::move(Batches));
}

} // namespace jitsight::tool
