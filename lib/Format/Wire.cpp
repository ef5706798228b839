//===- Wire.cpp - A CodeObject on its way elsewhere -----------------------===//

#include "Format/Wire.h"
#include "Format/Packed.h"
#include "Support/Errors.h"

using namespace llvm;

namespace jitsight {
namespace {

template <typename Archive, typename Object>
bool portableFields(Archive &A, Object &Code) {
  auto &D = Code.Detail;
  auto Span = [&](auto &S) { return A(S.Start, S.Size); };
  return packed::objectFields(A, Code) &&
         A.each(Code.Functions,
                [&](auto &F) { return packed::functionFields(A, F); }) &&
         A.each(D.Files, [&](auto &File) { return A.blob(File); }) &&
         A.each(D.Rows, [&](auto &R) { return A(R.Offset, R.Line, R.File); }) &&
         A.each(D.RowsOf, Span) && A.blob(D.FrameBytes) &&
         A.each(D.FrameOf, [&](auto &F) {
           return Span(F.CIE) && Span(F.Instructions) && A(F.CoveredSize);
         });
}

enum LocalFlags : uint8_t { Remote = 1, Raw = 2, Provisional = 4, Paged = 8 };

template <typename Archive, typename Object>
bool localFields(Archive &A, Object &Code, uint8_t &Flags, ImagePages &Pages) {
  return A(Flags, Code.Machine, Code.Times.Codegen, Code.Times.Link,
           Code.WhyNoImage, Pages.Start, Pages.CodeStart, Pages.End) &&
         A.each(Code.Debug,
                [&](auto &S) { return A.blob(S.Name) && A.blob(S.Bytes); });
}

/// Whether the outputs can rely on all that CodeObject promises.
bool isConsistent(const CodeObject &Code) {
  uint64_t End = 0;
  for (const Function &F : Code.Functions) {
    if (F.Address < End || F.end() <= F.Address || F.Size > MaxFunctionSize)
      return false;
    End = F.end();
  }
  const Details &D = Code.Detail;
  auto Fits = [](Details::Span S, size_t Size) {
    return uint64_t(S.Start) + S.Size <= Size;
  };
  auto IsPerFunction = [&](const auto &List) {
    return List.empty() || List.size() == Code.Functions.size();
  };
  return IsPerFunction(D.RowsOf) && IsPerFunction(D.FrameOf) &&
         all_of(D.Rows, [&](LineRow R) { return R.File < D.Files.size(); }) &&
         all_of(D.RowsOf, [&](auto S) { return Fits(S, D.Rows.size()); }) &&
         all_of(D.FrameOf, [&](const Details::Frame &F) {
           return Fits(F.CIE, D.FrameBytes.size()) &&
                  Fits(F.Instructions, D.FrameBytes.size());
         });
}

void encodeFields(const CodeObject &Code, Destination To, Buffer &Out) {
  packed::Writer W{Out};
  portableFields(W, Code);
  if (To == Destination::Executor)
    return;
  uint8_t Flags = Code.IsRemote * Remote | Code.IsRaw * Raw |
                  Code.IsProvisional * Provisional |
                  Code.Image.has_value() * Paged;
  ImagePages Pages = Code.Image.value_or(ImagePages());
  localFields(W, Code, Flags, Pages);
  for (const Function &F : Code.Functions)
    W(uint64_t(reinterpret_cast<uintptr_t>(F.Bytes)));
}

bool decodeFields(StringRef Data, Destination To, CodeObject &Code) {
  packed::Reader R(Data);
  if (!portableFields(R, Code) || !isConsistent(Code))
    return false;
  if (To == Destination::Executor)
    return true;
  uint8_t Flags = 0;
  ImagePages Pages;
  if (!localFields(R, Code, Flags, Pages))
    return false;
  Code.IsRemote = Flags & Remote;
  Code.IsRaw = Flags & Raw;
  Code.IsProvisional = Flags & Provisional;
  if (Flags & Paged)
    Code.Image = Pages;
  return all_of(Code.Functions, [&](Function &F) {
    uint64_t Bytes = 0;
    bool IsValid = R(Bytes);
    F.Bytes = reinterpret_cast<const uint8_t *>(Bytes);
    return IsValid;
  });
}

} // namespace

void encode(const CodeObject &Code, Destination To, Buffer &Out) {
  encodeFields(Code, To, Out);
  appendValue(Out, WireTrailer());
}

Error decode(StringRef Data, Destination To, CodeObject &Code) {
  constexpr WireTrailer Ours;
  WireTrailer Theirs = {1, 1, Ours.Magic};
  if (Data.size() >= sizeof(Ours))
    if (auto Last = loadValue<WireTrailer>(Data.end() - sizeof(Ours));
        Last.Magic == Ours.Magic) {
      Theirs = Last;
      Data = Data.drop_back(sizeof(Ours));
    }
  if (Theirs.OldestDecoder <= Ours.Version && decodeFields(Data, To, Code))
    return Error::success();
  return makeError(
      "it is encoded in version " + Twine(Theirs.Version) +
      (Theirs.OldestDecoder > Ours.Version
           ? ", and this JITSight reads up to " + std::to_string(Ours.Version)
           : ", and damaged"));
}

} // namespace jitsight
