//===- ReadersTest.cpp - Our readers against LLVM's -----------------------===//

#include "Format/EHFrame.h"
#include "Object/DebugSections.h"
#include "Object/Functions.h"
#include "Object/LineTables.h"
#include "Object/Samples.h"
#include "Object/UnwindTables.h"

#include "llvm/DebugInfo/DWARF/DWARFContext.h"
#include "llvm/DebugInfo/DWARF/DWARFDataExtractor.h"
#include "llvm/DebugInfo/DWARF/DWARFDebugFrame.h"
#include "llvm/Object/ELFObjectFile.h"

#include <gtest/gtest.h>

using namespace llvm;
using namespace jitsight;
using namespace jitsight::test;

namespace {

uint64_t addressOf(const object::SymbolRef &S) {
  return sectionAddress(cantFail(S.getSection())->getIndex()) +
         cantFail(S.getValue());
}

/// All that an unwinder takes from an FDE and its CIE.
std::string describe(const dwarf::FDE &F) {
  const dwarf::CIE &C = *F.getLinkedCIE();
  std::string Text;
  raw_string_ostream OS(Text);
  std::string Flags = C.getAugmentationString().str();
  llvm::erase_if(Flags, [](char L) { return StringRef("zPLR").contains(L); });
  OS << F.getAddressRange() << " bytes, factors " << C.getCodeAlignmentFactor()
     << ' ' << C.getDataAlignmentFactor() << ", return "
     << C.getReturnAddressRegister() << ", flags " << Flags;
  uint8_t Last = dwarf::DW_CFA_nop;
  for (const dwarf::CFIProgram *Program : {&C.cfis(), &F.cfis()})
    for (const auto &Instruction : *Program) {
      // What Object/Epilogues.h adds.
      constexpr uint64_t RBP = 6;
      if (Instruction.Opcode == dwarf::DW_CFA_nop ||
          (Last == dwarf::DW_CFA_def_cfa &&
           (Instruction.Opcode == dwarf::DW_CFA_offset ||
            Instruction.Opcode == dwarf::DW_CFA_restore) &&
           Instruction.Ops[0] == RBP))
        continue;
      Last = Instruction.Opcode;
      OS << "; " << unsigned(Instruction.Opcode);
      for (uint64_t Operand : Instruction.Ops)
        OS << ' ' << Operand;
    }
  return Text;
}

class Readers : public testing::TestWithParam<std::string> {
protected:
  void SetUp() override {
    ASSERT_TRUE(Ours);
    loadSections(*Ours);
    readFunctions(*Ours, Code);
    ASSERT_GE(Code.Functions.size(), 4u);
    Theirs = cantFail(object::ObjectFile::createObjectFile({Plain, "sample"}));
    // It warns of 16-bit relocations, which theirFrames() applies.
    DWARF = DWARFContext::create(*Theirs,
                                 DWARFContext::ProcessDebugRelocations::Process,
                                 nullptr, "", consumeError, consumeError);
  }

  /// LLVM leaves the addresses in an object's FDEs relative to their sections,
  /// so they are taken from the relocations.
  std::map<uint64_t, std::string> theirFrames(StringRef Name,
                                              const DWARFDebugFrame &Table) {
    std::map<uint64_t, uint64_t> Targets;
    for (object::SectionRef S : Theirs->sections())
      if (cantFail(S.getName()) == (".rela" + Name).str())
        for (object::ELFRelocationRef R : S.relocations())
          if (auto Home = cantFail(R.getSymbol()->getSection());
              Home != Theirs->section_end() && Home->isText())
            Targets[R.getOffset()] =
                addressOf(*R.getSymbol()) + cantFail(R.getAddend());
    std::map<uint64_t, std::string> Frames;
    for (const dwarf::FrameEntry &Entry : Table)
      if (const auto *F = dyn_cast<dwarf::FDE>(&Entry))
        Frames[Targets.upper_bound(F->getOffset() + 4)->second] = describe(*F);
    return Frames;
  }

  std::string Bytes = readSample(GetParam());
  std::string Plain = readSample(StringRef(GetParam()).split("_zdebug").first);
  std::optional<ELFObject> Ours = ELFObject::create(Bytes);
  CodeObject Code;
  std::unique_ptr<object::ObjectFile> Theirs;
  std::unique_ptr<DWARFContext> DWARF;
};

TEST_P(Readers, AgreeOnFunctions) {
  const auto &File = cast<object::ELFObjectFileBase>(*Theirs);
  std::map<StringRef, std::pair<uint64_t, uint64_t>> Expected, Actual;
  for (object::ELFSymbolRef S : File.symbols())
    if (S.getELFType() == ELF::STT_FUNC)
      Expected[cantFail(S.getName())] = {addressOf(S), S.getSize()};
  for (const jitsight::Function &F : Code.Functions)
    Actual[F.Symbol] = {F.Address, F.Size};
  EXPECT_EQ(Actual, Expected);
  EXPECT_EQ(Code.Machine, File.getEMachine());

  uint64_t Text = 0;
  for (object::SectionRef S : File.sections())
    Text += S.isText() ? S.getSize() : 0;
  EXPECT_EQ(Code.totals().CodeBytes + Code.Sizes.Padding, Text);
}

TEST_P(Readers, AgreeOnTheLineOfEveryByte) {
  ASSERT_EQ(toString(readLineTables(*Ours, Code)), "");
  DWARFUnit *Unit = DWARF->getUnitAtIndex(0);
  const auto *Table = DWARF->getLineTableForUnit(Unit);
  ASSERT_TRUE(Table);

  for (auto [Index, F] : llvm::enumerate(Code.Functions)) {
    ArrayRef<LineRow> Rows = Code.Detail.lines(Index);
    ASSERT_FALSE(Rows.empty()) << F.Symbol.str();
    uint64_t Section = F.Address / sectionAddress(0) - 1;
    for (uint32_t Offset = 0; Offset < F.Size; ++Offset) {
      if (Rows.size() > 1 && Rows[1].Offset == Offset)
        Rows = Rows.drop_front();
      uint32_t Found = Table->lookupAddress(
          {F.Address + Offset - sectionAddress(Section), Section});
      ASSERT_LT(Found, Table->Rows.size());
      std::string File;
      Table->getFileNameByIndex(
          Table->Rows[Found].File, Unit->getCompilationDir(),
          DILineInfoSpecifier::FileLineInfoKind::AbsoluteFilePath, File);
      ASSERT_EQ(std::tie(Code.Detail.Files[Rows[0].File], Rows[0].Line),
                std::tie(File, Table->Rows[Found].Line))
          << F.Symbol.str() << '+' << Offset;
    }
  }
}

TEST_P(Readers, AgreeOnUnwindTablesOnceRewritten) {
  ASSERT_EQ(toString(readUnwindTables(*Ours, Code)), "");
  auto Expected = theirFrames(".eh_frame", *cantFail(DWARF->getEHFrame()));
  Expected.merge(
      theirFrames(".debug_frame", *cantFail(DWARF->getDebugFrame())));
  EXPECT_EQ(Expected.size(), Code.Functions.size());

  std::map<uint64_t, std::string> Actual;
  for (auto [Index, F] : llvm::enumerate(Code.Functions)) {
    SmallVector<char, 0> Written;
    EHFrameWriter Writer(Written, F.end());
    Writer.addFunction(F.Address, Code.Detail.unwind(Index));
    size_t HeaderSize = Writer.finish();

    DWARFDebugFrame Table(Theirs->getArch(), /*IsEH=*/true, F.end());
    StringRef Frame(Written.data(), Written.size() - HeaderSize);
    ASSERT_EQ(toString(Table.parse(DWARFDataExtractor(Frame, true, 8))), "");
    for (const dwarf::FrameEntry &Entry : Table)
      if (const auto *Read = dyn_cast<dwarf::FDE>(&Entry))
        Actual[Read->getInitialLocation()] = describe(*Read);
  }
  EXPECT_EQ(Actual, Expected);
}

TEST(DebugSections, GNUsCompressedOnesLinkLikePlainOnes) {
  auto Link = [](StringRef Name) {
    std::string Bytes = readSample(Name);
    std::optional<ELFObject> Object = ELFObject::create(Bytes);
    loadSections(*Object);
    std::map<std::string, std::vector<uint8_t>> Sections;
    for (DebugSection &S : cantFail(linkDebugSections(*Object)))
      Sections[S.Name] = std::move(S.Bytes);
    return Sections;
  };
  ASSERT_NE(readSample("gcc_twin_zdebug").find(".zdebug_line"),
            std::string::npos);
  auto Plain = Link("gcc_twin"), Inflated = Link("gcc_twin_zdebug");
  EXPECT_EQ(Inflated.size(), Plain.size());
  // The others depend on the compiler's flags, which .debug_str holds.
  for (const char *Name : {".debug_line", ".debug_abbrev", ".debug_aranges"})
    EXPECT_EQ(Inflated.at(Name), Plain.at(Name)) << Name;
}

INSTANTIATE_TEST_SUITE_P(Samples, Readers, testing::ValuesIn(sampleNames()),
                         [](const auto &Info) { return Info.param; });

} // namespace
