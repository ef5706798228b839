//===- JitDumpOutput.cpp - The jitdump of this process --------------------===//

#include "Format/JitDumpWriter.h"
#include "Output/ManifestWriter.h"
#include "Output/UnwindSlots.h"
#include "Support/Errors.h"
#include "Support/MemoryProbe.h"
#include "Support/RangeSet.h"

#include <sys/mman.h>

using namespace llvm;

namespace jitsight {
namespace {

/// No close record is ever written: it makes samply forget all code.
class JitDumpOutput final : public Output {
public:
  explicit JitDumpOutput(OutputContext &Context) : Context(Context) {}

  bool isForProfilers() const override { return true; }

  void addNeeds(NeedSet &Needs) const override {
    Needs.Lines = true;
    Needs.Unwind |= Context.Options.Stacks != StackMode::None;
  }

  Error add(Commit &C) override;
  Error remove(const Commit &C) override;

  Error withdraw(const Commit &C) override {
    if (!ShownObject(C.Code, Context.Options).showsAny())
      return remove(C);
    Provisional.erase(C.Code.start());
    Dump.File->takeBackGroup();
    return Error::success();
  }

  Error refreshCode(uint64_t Address) override {
    return rewrite(Address, Context.Process.now());
  }

  Error finish() override {
    for (uint64_t Address : to_vector(make_first_range(Provisional)))
      if (Error E = rewrite(Address, /*Time=*/0))
        return E;
    return Error::success();
  }

  void stop(StringRef Cause) override {
    Dump.stop(Cause);
    Provisional.clear();
  }

  void reset() override {
    Dump.File.reset();
    Provisional.clear();
    Vacated = {};
  }

private:
  Error open(const jitdump::Stamp &Stamp);
  void addHidden(const ShownObject &Object, const jitdump::Stamp &Stamp);
  uint64_t findSlot(const CodeObject &Code, const jitdump::FunctionRecords &R);
  Error rewrite(uint64_t Address, uint64_t Time);

  OutputContext &Context;
  ManifestWriter Dump{Context, manifest::Carrier::Dump};
  UnwindSlots Slots;
  /// The start and end of each provisional object in the file.
  DenseMap<uint64_t, std::pair<uint64_t, uint64_t>> Provisional;
  /// Where the dump still names code that has been removed.
  RangeSet Vacated;
};

Error JitDumpOutput::open(const jitdump::Stamp &Stamp) {
  jitdump::appendHeader(Dump.Records.Bytes, HostMachine, Stamp);
  if (Error E = Dump.open("jit-" + Twine(Stamp.Pid) + ".dump", Stamp.Time))
    return E;
  // perf learns of the file from this mapping, which stays for good. A dump
  // without a header would fail the whole inject, so the header comes first.
  Error E = Dump.File->map(0, pageSize(), PROT_READ | PROT_EXEC).takeError();
  if (E)
    std::exchange(Dump.File, nullptr)->removeFromDisk();
  return E;
}

uint64_t JitDumpOutput::findSlot(const CodeObject &Code,
                                 const jitdump::FunctionRecords &R) {
  uint64_t Slot = Slots.take(R.Address, jitdump::slotSize(R));
  if (!Slot)
    Context.Warn.warnOnce(
        "slots",
        "there are no free addresses in the 2 GiB below the code of '" +
            Code.Name +
            "', so a perf built with libunwind shows no stacks "
            "through it");
  return Slot;
}

Error JitDumpOutput::add(Commit &C) {
  const CodeObject &Code = C.Code;
  ShownObject Object(Code, Context.Options);
  uint32_t Pid = Context.Process.pid();
  jitdump::Stamp Stamp = {Pid, threadId(Pid), C.Time};
  Batch &Records = Dump.Records;
  if (Dump.File && Context.Options.hasFilter()) {
    addHidden(Object, Stamp);
    if (Error E = Dump.flush())
      return E;
  }
  if (!Object.showsAny())
    return Error::success();
  if (!Dump.File)
    if (Error E = open(Stamp))
      return E;

  StackMode Stacks = Context.Options.Stacks;
  uint64_t Start = Dump.File->size();
  Dump.list(Object, C.Time);
  for (auto [Index, F] : llvm::enumerate(Code.Functions)) {
    if (!Object.shows(F))
      continue;
    jitdump::FunctionRecords R;
    R.Address = F.Address;
    R.Code = F.bytes();
    R.Name = Object.name(F);
    R.Index = Code.idOfFunction(Index);
    R.Lines = Code.Detail.lines(Index);
    R.Files = Code.Detail.Files;
    if (Stacks != StackMode::None)
      R.Unwind = Code.Detail.unwind(Index);
    if (Stacks == StackMode::Full && !R.Unwind.CIE.empty())
      R.Slot = findSlot(Code, R);
    jitdump::appendFunction(Records.Bytes, R, Stamp);
    Records.endRecord();
    if (Records.isFull())
      if (Error E = Dump.flush())
        return E;
  }
  if (Error E = Dump.flush())
    return E;
  if (Code.IsProvisional)
    Provisional[Code.start()] = {Start, Dump.File->size()};
  C.IsInManifest = Dump.isInFolder();
  return Error::success();
}

Error JitDumpOutput::remove(const Commit &C) {
  if (!Dump.File)
    return Error::success();
  if (ShownObject(C.Code, Context.Options).showsAny())
    Vacated.insert(C.Code.start(), C.Code.end());
  // This is the last chance to see the bytes that MCJIT relocated.
  Error E = rewrite(C.Code.start(), /*Time=*/0);
  keepFirstError(E, Dump.remove(C));
  return E;
}

/// Code that is left out of the dump would go by the name of what was there
/// before it. So it gets a record with zeros for its code.
void JitDumpOutput::addHidden(const ShownObject &Object,
                              const jitdump::Stamp &Stamp) {
  for (auto [Index, F] : llvm::enumerate(Object.Code.Functions)) {
    if (!Vacated.erase(F.Address, F.end()) || Object.shows(F))
      continue;
    std::vector<uint8_t> Zeros(F.Size);
    jitdump::FunctionRecords R;
    R.Address = F.Address;
    R.Code = Zeros;
    R.Name = "(filtered)";
    R.Index = Object.Code.idOfFunction(Index);
    jitdump::appendFunction(Dump.Records.Bytes, R, Stamp);
    Dump.Records.endRecord();
  }
}

/// Brings the code of the provisional object at \p Address up to date in the
/// file, and its time too unless \p Time is 0. Does nothing for any other.
Error JitDumpOutput::rewrite(uint64_t Address, uint64_t Time) {
  auto It = Provisional.find(Address);
  if (It == Provisional.end())
    return Error::success();
  auto [Start, End] = It->second;
  Provisional.erase(It);
  auto ReadCode = [](uint64_t From, MutableArrayRef<char> To) {
    if (isReadable(From) && isReadable(From + To.size() - 1))
      std::memcpy(To.data(), reinterpret_cast<const void *>(From), To.size());
  };
  return Dump.File->rewrite(Start, End - Start, [&](Buffer &Bytes) {
    jitdump::refresh(Bytes, Time, ReadCode);
  });
}

} // namespace

std::unique_ptr<Output> createJitDumpOutput(OutputContext &Context) {
  return std::make_unique<JitDumpOutput>(Context);
}

} // namespace jitsight
