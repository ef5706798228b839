//===- DamagedObjectTest.cpp - Reading objects with random faults ---------===//
//
// Whatever the bytes, the readers end, stay inside them, and keep the promises
// on which the outputs rely.
//
//===----------------------------------------------------------------------===//

#include "Object/DebugSections.h"
#include "Object/Functions.h"
#include "Object/LineTables.h"
#include "Object/Samples.h"
#include "Object/UnwindTables.h"

#include <gtest/gtest.h>
#include <random>

using namespace llvm;
using namespace jitsight;
using namespace jitsight::test;

namespace {

void checkPromises(const CodeObject &Code) {
  uint64_t End = 0;
  for (auto [Index, F] : llvm::enumerate(Code.Functions)) {
    ASSERT_GE(F.Address, End);
    ASSERT_GT(F.end(), F.Address);
    End = F.end();
    ASSERT_LE(Code.Detail.unwind(Index).CoveredSize, F.Size);

    ArrayRef<LineRow> Rows = Code.Detail.lines(Index);
    for (auto [Position, Row] : llvm::enumerate(Rows)) {
      ASSERT_TRUE(Position ? Row.Offset > Rows[Position - 1].Offset
                           : Row.Offset == 0);
      ASSERT_LT(Row.Offset, F.Size);
      ASSERT_LT(Row.File, Code.Detail.Files.size());
    }
  }
}

/// Returns whether a reader noticed the damage.
bool readAll(StringRef Bytes) {
  std::optional<ELFObject> Object = ELFObject::create(Bytes);
  if (!Object)
    return true;
  loadSections(*Object);
  CodeObject Code;
  readFunctions(*Object, Code);
  readDataSizes(*Object, Code.Sizes);
  bool Noticed = errorToBool(readLineTables(*Object, Code));
  Noticed |= errorToBool(readUnwindTables(*Object, Code));
  Noticed |= errorToBool(linkDebugSections(*Object).takeError());
  checkPromises(Code);
  return Noticed;
}

class DamagedObject : public testing::TestWithParam<std::string> {};

TEST_P(DamagedObject, IsReadSafely) {
  const std::string Sound = readSample(GetParam());
  ASSERT_FALSE(readAll(Sound));
  std::string Archive = "  " + Sound;
  ASSERT_FALSE(readAll(StringRef(Archive).drop_front(2)));

  // Each section is hit as often as any other, however small it is.
  std::optional<ELFObject> Object = ELFObject::create(Sound);
  std::vector<std::pair<size_t, size_t>> Parts = {{0, Sound.size()}};
  for (const ELFObject::Section &S : Object->sections())
    if (!Object->contents(S).empty())
      Parts.emplace_back(S.sh_offset, S.sh_size);

  constexpr unsigned Rounds = 1000;
  std::mt19937 Random(1);
  unsigned Noticed = 0;
  for (unsigned Round = 0; Round < Rounds && !HasFailure(); ++Round) {
    SCOPED_TRACE(Round);
    std::vector<char> Bytes(Sound.begin(), Sound.end());
    for (unsigned Faults = 1 + Random() % 6; Faults; --Faults) {
      auto [Start, Size] = Parts[Random() % Parts.size()];
      size_t At = Start + Random() % Size;
      size_t Run = std::min<size_t>(1 + Random() % 8, Bytes.size() - At);
      if (unsigned Kind = Random() % 4; Kind < 2)
        Bytes[At] = static_cast<char>(Random());
      else
        std::fill_n(&Bytes[At], Run, Kind == 2 ? '\0' : '\xFF');
    }
    Noticed += readAll({Bytes.data(), Bytes.size()});
  }
  EXPECT_GT(Noticed, Rounds / 20);
}

INSTANTIATE_TEST_SUITE_P(Samples, DamagedObject,
                         testing::ValuesIn(sampleNames()),
                         [](const auto &Info) { return Info.param; });

} // namespace
