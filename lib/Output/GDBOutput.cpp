//===- GDBOutput.cpp - Announcing code to debuggers -----------------------===//

#include "Format/ELFImage.h"
#include "Output/Context.h"
#include "Output/GDBList.h"

using namespace llvm;

namespace jitsight {
namespace {

class GDBOutput final : public Output {
public:
  explicit GDBOutput(OutputContext &Context) : Context(Context) {}

  void addNeeds(NeedSet &Needs) const override {
    Needs.Unwind = Needs.DebugSections = Needs.Debugger = true;
  }

  void syncDebugger(DebuggerInterface Interface) override;
  Error add(Commit &C) override;
  Error remove(const Commit &C) override;

private:
  struct Announced {
    GDBEntry Entry;
    SmallVector<char, 0> File;
  };

  GDBList &list();
  void withdrawRange(uint64_t Start, uint64_t End);
  void readHostEntries();

  OutputContext &Context;
  SmallVector<char, 0> EmptyFile;
  std::optional<GDBList> List;
  /// That of the LLVM that has linked last, which need not be the list's.
  const GDBDescriptor *HostsDescriptor = nullptr;
  HostAnnouncements Hosts;
  std::map<uint64_t, Announced> ByStart;
};

GDBList &GDBOutput::list() {
  if (!List) {
    writeSymbolFile(EmptyFile, CodeObject());
    List.emplace(StringRef(EmptyFile.data(), EmptyFile.size()));
  }
  return *List;
}

void GDBOutput::withdrawRange(uint64_t Start, uint64_t End) {
  auto It = ByStart.lower_bound(Start);
  for (; It != ByStart.end() && It->first < End; It = ByStart.erase(It))
    List->erase(It->second.Entry);
}

/// A listener of the host's may come before us or after us.
void GDBOutput::readHostEntries() {
  Hosts.update(
      HostsDescriptor, list().anchor(),
      [&](uint64_t Start, uint64_t End) { withdrawRange(Start, End); });
}

void GDBOutput::syncDebugger(DebuggerInterface Interface) {
  list().offer(Interface);
  HostsDescriptor = static_cast<GDBDescriptor *>(Interface.Descriptor);
  readHostEntries();
}

Error GDBOutput::add(Commit &C) {
  const CodeObject &Code = C.Code;
  if (Code.IsRemote || Code.Functions.empty())
    return Error::success();
  readHostEntries();
  if (Hosts.covers(Code.start()))
    return Error::success();
  // The code that it replaces has been removed. Other objects may lie between
  // its functions.
  withdrawRange(Code.start(), Code.start() + 1);
  Announced &New = ByStart[Code.start()];
  writeSymbolFile(New.File, Code);
  New.Entry.File = New.File.data();
  New.Entry.FileSize = New.File.size();
  list().insert(New.Entry);
  if (List->hasInterface() && !List->isAnchored())
    Context.Warn.warnOnce(
        "gdb",
        "the host used GDB's JIT interface before the gdb output was "
        "on, so a core file, or a debugger that attaches later, has only "
        "the code that the host announces");
  return Error::success();
}

Error GDBOutput::remove(const Commit &C) {
  if (List && !C.Code.IsRemote && !C.Code.Functions.empty()) {
    withdrawRange(C.Code.start(), C.Code.start() + 1);
    for (const Function &F : C.Code.Functions)
      Hosts.forget(F.Address, F.end());
  }
  return Error::success();
}

} // namespace

std::unique_ptr<Output> createGDBOutput(OutputContext &Context) {
  return std::make_unique<GDBOutput>(Context);
}

} // namespace jitsight
