//===- ManifestFuzzer.cpp - Feeds random inputs to the manifest reader ----===//

#include "Format/Manifest.h"

#include "llvm/Support/ErrorHandling.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;
using namespace jitsight;

extern "C" size_t LLVMFuzzerMutate(uint8_t *Data, size_t Size, size_t MaxSize);

/// The first input comes from the writer, so that it follows the format.
extern "C" size_t LLVMFuzzerCustomMutator(uint8_t *Data, size_t Size,
                                          size_t MaxSize, unsigned /*Seed*/) {
  if (Size > 1)
    return LLVMFuzzerMutate(Data, Size, MaxSize);
  CodeObject Code;
  Code.Id = 1;
  Code.Name = "query";
  Code.Tier = "O2";
  Code.Functions = {{"_Z1fv", "f()", 0x1000, 16},
                    {"g@plt", "g@plt", 0x1010, 6, /*IsStub=*/true}};
  SmallVector<char, 0> File;
  constexpr auto In = manifest::Carrier::File;
  manifest::appendMagic(File);
  manifest::appendProcess(File, In, {7, 100, {}, "/"});
  manifest::appendAddition(File, In, 200, 7, Code, [](auto &) { return true; });
  manifest::appendRemoval(File, In, {300, Code.Id});
  return std::copy_n(File.begin(), std::min(File.size(), MaxSize), Data) - Data;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t *Data, size_t Size) {
  StringRef File(reinterpret_cast<const char *>(Data), Size);
  uint64_t Hash = 0;
  auto Visit = [&](manifest::Entry &&Entry) {
    Hash = Hash * 31 + Entry.index() + 1;
    const auto *Added = std::get_if<manifest::Addition>(&Entry);
    if (!Added)
      return;
    const CodeObject &Code = Added->Code;
    for (StringRef Text : {Code.Name, Code.Tier, Code.Label, Code.JITDylib})
      Hash += xxh3_64bits(Text.str());
    for (const Function &F : Code.Functions)
      Hash += xxh3_64bits(F.Symbol.str() + F.Name.str());
    if (Added->DumpIndices.size() != Code.Functions.size())
      report_fatal_error("a function has no index");
  };
  if (errorToBool(manifest::read(File, Visit)))
    return 0;

  // A file that is read as it grows gives the same entries.
  uint64_t AtOnce = std::exchange(Hash, 0);
  size_t Done = 0;
  for (size_t Written : {Size / 3, Size / 2, Size})
    cantFail(manifest::read(File.take_front(Written), Visit, &Done));
  if (Hash != AtOnce)
    report_fatal_error("reading in steps gives other entries");
  return 0;
}
