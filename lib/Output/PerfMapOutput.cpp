//===- PerfMapOutput.cpp - The perf map -----------------------------------===//

#include "Output/Context.h"
#include "Output/ShownObject.h"
#include "Support/Bytes.h"
#include "Support/RangeSet.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace jitsight {
namespace {

/// /tmp/perf-<pid>.map, which another JIT in the process may write too. Each
/// write appends whole lines, so theirs and ours do not mix.
class PerfMapOutput final : public Output {
public:
  explicit PerfMapOutput(OutputContext &Context) : Context(Context) {}

  bool isForProfilers() const override { return true; }

  void reset() override {
    File.reset();
    IsMarked = false;
    SoleSource.clear();
    Vacated = {};
  }

  Error add(Commit &C) override;

  Error remove(const Commit &C) override {
    if (File && (SoleSource.erase(C.Code.Id) || isChosen()) &&
        ShownObject(C.Code, Context.Options).showsAny())
      Vacated.insert(C.Code.start(), C.Code.end());
    return Error::success();
  }

  Error withdraw(const Commit &C) override {
    SoleSource.erase(C.Code.Id);
    if (ShownObject(C.Code, Context.Options).showsAny())
      File->takeBackGroup();
    return Error::success();
  }

private:
  /// Otherwise it stands in for images.
  bool isChosen() const { return Context.isOn(OutputKind::PerfMap); }
  void appendLine(const Function &F, StringRef Name);
  void markAsOurs();

  OutputContext &Context;
  OutputFile::Pointer File;
  Batch Lines;
  bool IsMarked = false;
  /// The objects that are here only for lack of an image.
  DenseSet<uint64_t> SoleSource;
  /// Where the map still names code that has been removed.
  RangeSet Vacated;
};

void PerfMapOutput::appendLine(const Function &F, StringRef Name) {
  constexpr size_t ShortestName = 3; // perf skips a line with less.
  auto DigitsOf = [](uint64_t Number) { return Log2_64(Number | 1) / 4 + 1; };
  ByteWriter W(Lines.Bytes, DigitsOf(F.Address) + 1 + DigitsOf(F.Size) + 1 +
                                std::max(ShortestName, Name.size()) + 1);
  for (uint64_t Number : {F.Address, uint64_t(F.Size)}) {
    for (unsigned Left = DigitsOf(Number); Left--;)
      W.value(hexdigit(Number >> 4 * Left & 15, /*LowerCase=*/true));
    W.value(' ');
  }
  W.bytes(Name.data(), Name.size());
  for (size_t Size = Name.size(); Size < ShortestName; ++Size)
    W.value(' ');
  W.value('\n');
  Lines.endRecord();
}

/// Tells `jitsight clean` that the map is ours to remove.
void PerfMapOutput::markAsOurs() {
  if (!Context.folder().empty() && File->wasCreated() &&
      !std::exchange(IsMarked, true))
    consumeError(
        Context.createFile("perf-map", OutputFile::Lasting).takeError());
}

Error PerfMapOutput::add(Commit &C) {
  const CodeObject &Code = C.Code;
  ShownObject Object(Code, Context.Options);
  if (!Object.showsAny())
    return Error::success();
  if (!File)
    if (Error E =
            OutputFile::openShared(
                ("/tmp/perf-" + Twine(Context.Process.pid()) + ".map").str())
                .moveInto(File))
      return E;
  markAsOurs();

  File->beginGroup();
  for (const Function &F : Code.Functions) {
    if (Object.shows(F))
      appendLine(F, Object.name(F));
    if (Lines.isFull() || &F == &Code.Functions.back())
      if (Error E = File->append(Lines, Context.Budget))
        return E;
  }

  if (!isChosen())
    SoleSource.insert(Code.Id);
  if (!Context.isOn(OutputKind::JitDump) && !C.HasImage &&
      Vacated.erase(Code.start(), Code.end()))
    Context.Warn.warnOnce(
        "reuse", "'" + Code.Name +
                     "' has the addresses of removed code, and the perf map "
                     "cannot tell the two apart; for right names use the "
                     "jitdump or image output");
  return Error::success();
}

} // namespace

std::unique_ptr<Output> createPerfMapOutput(OutputContext &Context) {
  return std::make_unique<PerfMapOutput>(Context);
}

} // namespace jitsight
