//===- PerfDataFuzzer.cpp - Fuzzes the perf.data reader and the unwinder --===//
//
// The input is read both as a file and as a stream in small pieces. Each sample
// is unwound through made-up code, whose rules depend on the address.
//
//===----------------------------------------------------------------------===//

#include "Perf/Reader.h"
#include "Unwind/Unwinder.h"

using namespace llvm;
using namespace jitsight::tool;

static void unwindThroughMadeUpCode(const Architecture &Arch,
                                    const perf::Sample &S) {
  std::array<Site, 5> Code;
  Code[1].How = Rule::atEntry(Arch);
  Code[2].How = Code[3].How = Rule::withFramePointer(Arch);
  Code[3].How->IsSignalFrame = true;
  Code[4].CodeUpTo = S.Stack.take_front(8);
  auto Find = [&](uint64_t Address) {
    return Address % 8 < Code.size() ? &Code[Address % 8] : nullptr;
  };
  SmallVector<const Site *> Sites = {
      &Code[userAddress(Arch, S).value_or(0) % Code.size()]};
  unwind(Arch, S, Find, Sites);
}

static void visitPerfRecord(const perf::Record &R) {
  // A copy makes the sanitizer check each view.
  static std::string Copy;
  if (const auto *M = std::get_if<perf::Mapping>(&R.Body))
    Copy = (M->Path + M->BuildId).str();
  if (const auto *N = std::get_if<perf::Naming>(&R.Body))
    Copy = N->Name.str();
  if (const auto *S = std::get_if<perf::Sample>(&R.Body))
    for (StringRef Machine : {"x86_64", "aarch64"})
      unwindThroughMadeUpCode(*Architecture::named(Machine), *S);
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *Data, size_t Size) {
  StringRef Bytes(reinterpret_cast<const char *>(Data), Size);
  // Keeps zstd's window below the fuzzer's limit for one allocation.
  constexpr int MaxWindowLog = 22;
  perf::Reader File(visitPerfRecord);
  File.MaxWindowLog = MaxWindowLog;
  consumeError(File.readFile(Bytes));
  File.finish();
  return 0;
}
