//===- Sinks.cpp - The host's own outputs ---------------------------------===//

#include "jitsight/Code.h"

#include "Format/EHFrame.h"
#include "Runtime/Runtime.h"
#include "Support/Errors.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Twine.h"

using namespace llvm;

namespace jitsight {
namespace {

/// An object in the terms of the public API.
class PublicView {
public:
  PublicView(const CodeObject &Object, bool WithDetails) {
    for (const Function &F : Object.Functions) {
      Code &C = Functions.emplace_back();
      C.Bytes = {reinterpret_cast<const uint8_t *>(F.Address), F.Size};
      C.Name = F.Name;
      C.Symbol = F.Symbol;
      C.Tier = Object.Tier;
      C.Label = Object.Label;
      C.Object = Object.Name;
      C.IsStub = F.IsStub;
    }
    if (WithDetails)
      addDetails(Object.Detail);
  }

  std::vector<Code> Functions;

private:
  void addDetails(const Details &D) {
    Lines.reserve(D.Rows.size());
    Frames.resize(Functions.size());
    for (auto [Index, C] : llvm::enumerate(Functions)) {
      for (const LineRow &Row : D.lines(Index))
        Lines.push_back({Row.Offset, Row.Line, D.Files[Row.File]});
      C.Lines = ArrayRef(Lines).take_back(D.lines(Index).size());

      UnwindEntry Entry = D.unwind(Index);
      if (Entry.CIE.empty())
        continue;
      Buffer &Frame = Frames[Index];
      EHFrameWriter(Frame, 0).addFunction(0, Entry);
      C.EHFrame = {reinterpret_cast<const uint8_t *>(Frame.data()),
                   Frame.size()};
    }
  }

  std::vector<SourceLine> Lines;
  std::vector<SmallVector<char, 0>> Frames;
};

class HostOutput final : public Output {
public:
  explicit HostOutput(std::shared_ptr<Sink> S)
      : S(std::move(S)), WithDetails(this->S->needsDetails()) {}

  void addNeeds(NeedSet &Needs) const override {
    if (WithDetails && !IsOff)
      Needs.Lines = Needs.Unwind = true;
  }

  Error add(Commit &C) override {
    if (wants(C.Code))
      if (Error E = S->notifyAdded(PublicView(C.Code, WithDetails).Functions))
        return makeError("a sink failed and is off: " + toString(std::move(E)));
    return Error::success();
  }

  Error remove(const Commit &C) override {
    if (wants(C.Code))
      S->notifyRemoved(PublicView(C.Code, /*WithDetails=*/false).Functions);
    return Error::success();
  }

  /// What the sink refers to has been destroyed by now.
  Error finish() override {
    IsOff = true;
    return Error::success();
  }

private:
  bool wants(const CodeObject &Object) const {
    return !IsOff && !Object.IsRemote && !Object.Functions.empty();
  }

  std::shared_ptr<Sink> S;
  bool WithDetails;
  bool IsOff = false;
};

} // namespace

void addSink(std::shared_ptr<Sink> S) {
  if (const Sink *Id = S.get())
    runtime::addOutput(Id, std::make_unique<HostOutput>(std::move(S)));
}

void removeSink(const Sink &S) { runtime::removeOutput(&S); }

} // namespace jitsight
