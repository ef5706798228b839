//===- Annotation.cpp - A function's code, with its samples ---------------===//

#include "Views/Annotation.h"
#include "Profile/MyCode.h"
#include "Support/Messages.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace jitsight::tool {

class Annotator::Context : public ListingContext {
public:
  Context(Annotator &Owner, const Profile::Function &F) : Owner(Owner), F(F) {}

  std::string nameAt(uint64_t Address, bool) override {
    auto Found = F.NameAt.find(Address);
    return Found == F.NameAt.end() ? "" : Found->second;
  }

  std::vector<SourceSpan> spans() override {
    std::vector<SourceSpan> Spans;
    for (const Profile::Span &S : F.Spans) {
      Spans.push_back({S.Offset, {}});
      for (Profile::Index Where : S.Chain)
        Spans.back().Chain.push_back(Owner.P.Places[Where]);
    }
    return Spans;
  }

  std::string textOf(const SourcePlace &Place) override {
    return Owner.Texts.line(Place.File, Place.Line);
  }

private:
  Annotator &Owner;
  const Profile::Function &F;
};

Annotator::Annotator(const Profile &P)
    : P(P), Alike(P.firstAlike()), Copies(P.Functions.size(), Profile::None) {
  for (const Profile::Stack &S : P.Stacks)
    for (Profile::Index Frame : P.framesOf(S)) {
      Profile::Index Owner = P.Frames[Frame].Owner;
      if (P.Functions[Owner].Code.empty())
        continue;
      std::vector<const Profile::Stack *> &Holding = StacksOf[Alike[Owner]];
      if (Holding.empty() || Holding.back() != &S)
        Holding.push_back(&S);
    }
}

Expected<const Disassembler &> Annotator::decoderFor(uint16_t Machine) {
  if (auto Known = Decoders.find(Machine); Known != Decoders.end())
    return Known->second;
  Expected<Disassembler> New =
      Disassembler::create(Machine, /*IsLittleEndian=*/true);
  if (!New)
    return New.takeError();
  return Decoders.emplace(Machine, std::move(*New)).first->second;
}

/// Operands may differ, since each copy has its own addresses.
bool Annotator::haveSameInstructions(const Profile::Function &A,
                                     const Profile::Function &B) {
  if (A.Machine != B.Machine || A.Code.size() != B.Code.size())
    return false;
  if (A.Code == B.Code)
    return true;
  Expected<const Disassembler &> Decoder = decoderFor(A.Machine);
  if (errorToBool(Decoder.takeError()))
    return false;
  auto Outline = [&](StringRef Code) {
    std::vector<std::pair<uint64_t, unsigned>> Steps;
    Decoder->forEach(Code, 0, [&](const Instruction &I) {
      Steps.emplace_back(I.Address, I.Decoded.getOpcode());
    });
    return Steps;
  };
  return Outline(A.Code) == Outline(B.Code);
}

Profile::Index Annotator::standIn(Profile::Index Function) {
  if (Copies[Function] != Profile::None)
    return Copies[Function];
  std::vector<Profile::Index> &Known = Variants[Alike[Function]];
  for (Profile::Index Other : Known)
    if (haveSameInstructions(P.Functions[Other], P.Functions[Function]))
      return Copies[Function] = Other;
  Known.push_back(Function);
  return Copies[Function] = Function;
}

Expected<Listing> Annotator::list(Profile::Index Function) {
  const Profile::Function &F = P.Functions[Function];
  std::string Name = F.displayName();
  if (F.Code.empty())
    return fail("the recording lacks the code of '" + Name +
                "'. Only a jitdump or an image gives it, not a perf map");
  Expected<const Disassembler &> Decoder = decoderFor(F.Machine);
  if (!Decoder)
    return Decoder.takeError();
  Context Around(*this, F);
  return makeListing(std::move(Name), F.Address, F.Code, *Decoder, Around);
}

/// A sample is mostly charged to the instruction after the one that took the
/// time, so the neighbours of a warm one are shown too.
static void markCold(Listing &L) {
  constexpr size_t Neighbours = 3, ShortestFold = 4;
  constexpr uint64_t WarmFraction = 500;
  uint64_t Self = 0, InCalls = 0;
  for (Listing::Row &Row : L.Rows) {
    Self += Row.Self;
    InCalls += Row.InCall;
  }

  size_t FirstUnshown = 0;
  auto FoldUpTo = [&](size_t End) {
    if (End >= FirstUnshown + ShortestFold)
      for (size_t I = FirstUnshown; I < End; ++I)
        L.Rows[I].IsCold = true;
  };
  for (auto [I, Row] : enumerate(L.Rows)) {
    if (Row.Self <= Self / WarmFraction &&
        Row.InCall <= (Self + InCalls) / WarmFraction)
      continue;
    FoldUpTo(I - std::min(I, Neighbours));
    FirstUnshown = I + Neighbours + 1;
  }
  FoldUpTo(L.Rows.size());
}

Expected<Listing> Annotator::annotate(Profile::Index Function) {
  Expected<Listing> L = list(Function);
  if (!L)
    return L;
  Profile::Index Wanted = standIn(Function);
  auto RowOf = [&](const Profile::Frame &F) -> Listing::Row * {
    if (Alike[F.Owner] != Alike[Wanted] || standIn(F.Owner) != Wanted ||
        F.Offset >= L->Size)
      return nullptr;
    return &partition_point(L->Rows, [&](const Listing::Row &Row) {
      return Row.Address - L->Address <= F.Offset;
    })[-1];
  };

  // By row and function.
  std::map<std::pair<Listing::Row *, Profile::Index>, uint64_t> Calls;
  std::vector<const Profile::Stack *> LastStack(L->Rows.size());
  for (const Profile::Stack &S : make_pointee_range(StacksOf[Alike[Wanted]])) {
    if (Listing::Row *Leaf = RowOf(P.leafOf(S))) {
      Leaf->Samples += S.Count;
      Leaf->Self += S.Weight;
    }
    auto Frames = P.framesOf(S);
    for (auto [Outer, Inner] : zip(Frames, drop_begin(Frames))) {
      const Profile::Frame &Callee = P.Frames[Inner];
      Listing::Row *Call = RowOf(P.Frames[Outer]);
      // Inlined frames repeat their instruction, and so does recursion.
      if (Call && Call != RowOf(Callee) &&
          std::exchange(LastStack[Call - L->Rows.data()], &S) != &S)
        Calls[{Call, Alike[Callee.Owner]}] += S.Weight;
    }
  }

  std::vector<uint64_t> Most(L->Rows.size());
  for (const auto &[Call, Weight] : Calls) {
    auto [Row, Callee] = Call;
    Row->HasOtherCallees = !Row->Callee.empty();
    Row->InCall += Weight;
    if (uint64_t &Best = Most[Row - L->Rows.data()]; Weight >= Best) {
      Best = Weight;
      Row->Callee = P.Functions[Callee].displayName();
    }
  }
  markCold(*L);
  return L;
}

const Listing::Step *lineOf(const Listing &L, const Listing::Row &Row) {
  const Listing::Source &Chain = L.Sources[Row.SourceIndex];
  if (Chain.empty())
    return nullptr;
  const Listing::Step &Line = *chargedStep(
      Chain, [](const SourcePlace &Where) { return std::cref(Where); });
  return Line.Line ? &Line : nullptr;
}

std::vector<HotLine> hottestLines(const Listing &L) {
  constexpr size_t MaxLines = 5;
  std::map<std::pair<StringRef, uint32_t>, HotLine> ByLine;
  for (const Listing::Row &Row : L.Rows) {
    const Listing::Step *Line = lineOf(L, Row);
    if (!Row.Samples || !Line)
      continue;
    HotLine &Sum = ByLine[{Line->File, Line->Line}];
    Sum = {Line,
           Sum.Hottest && Sum.Hottest->Self >= Row.Self ? Sum.Hottest : &Row,
           Sum.Weight + Row.Self, Sum.Count + Row.Samples};
  }
  std::vector<HotLine> Ranked;
  append_range(Ranked, make_second_range(ByLine));
  llvm::stable_sort(Ranked, [](const HotLine &A, const HotLine &B) {
    return A.Weight > B.Weight;
  });
  Ranked.resize(std::min(Ranked.size(), MaxLines));
  return Ranked;
}

} // namespace jitsight::tool
