//===- EHFrame.cpp - Writing .eh_frame and .eh_frame_hdr ------------------===//

#include "Format/EHFrame.h"

#include "llvm/BinaryFormat/Dwarf.h"
#include "llvm/Support/LEB128.h"

using namespace llvm;
using namespace llvm::dwarf;

namespace jitsight {

namespace {

constexpr uint8_t Relative32 = DW_EH_PE_pcrel | DW_EH_PE_sdata4;

/// Followed by an empty augmentation and the instructions.
struct FDEHeader {
  uint32_t Length;
  uint32_t DistanceToCIE;
  uint32_t Start;
  uint32_t Size;
};

struct TableHeader {
  uint8_t Version;
  uint8_t FrameEncoding, CountEncoding, EntryEncoding;
  uint32_t Frame;
  uint32_t Count;
};

struct TableEntry {
  uint32_t Function;
  uint32_t FDE;
};

constexpr uint32_t Terminator = 0;

uint32_t distance(uint64_t From, uint64_t To) {
  return static_cast<uint32_t>(To - From);
}

size_t sizeOfFDE(const UnwindEntry &Entry) {
  return alignTo<4>(sizeof(FDEHeader) + 1 + Entry.Instructions.size());
}

/// The addresses are those that the FDE, its CIE and its function will have.
void writeFDE(ByteWriter &Out, uint64_t FDE, uint64_t CIE, uint64_t Function,
              const UnwindEntry &Entry) {
  Out.value(FDEHeader{distance(sizeof(uint32_t), sizeOfFDE(Entry)),
                      distance(CIE, FDE + offsetof(FDEHeader, DistanceToCIE)),
                      distance(FDE + offsetof(FDEHeader, Start), Function),
                      Entry.CoveredSize});
  Out.value('\0');
  Out.bytes(Entry.Instructions);
  for (size_t Size = 1 + Entry.Instructions.size(); Size % 4; ++Size)
    Out.value('\0');
}

/// Ends the .eh_frame at \p Frames, and begins the .eh_frame_hdr at \p Header.
void writeTableHeader(ByteWriter &Out, uint64_t Frames, uint64_t Header,
                      uint32_t Count) {
  Out.value(Terminator);
  Out.value(TableHeader{
      1, Relative32, DW_EH_PE_udata4, DW_EH_PE_datarel | DW_EH_PE_sdata4,
      distance(Header + offsetof(TableHeader, Frame), Frames), Count});
}

} // namespace

void appendCIE(Buffer &Out, const CommonFrameInfo &CIE) {
  constexpr size_t LongestLEB = 10;
  uint8_t Factors[2 * LongestLEB];
  size_t FactorsSize = encodeULEB128(CIE.CodeAlignment, Factors);
  FactorsSize += encodeSLEB128(CIE.DataAlignment, Factors + FactorsSize);
  const uint8_t Head[] = {/*Id=*/0, 0, 0, 0, /*Version=*/1, 'z', 'R'};
  const uint8_t Tail[] = {CIE.ReturnRegister, /*AugmentationSize=*/1,
                          Relative32};
  size_t Length = sizeof(Head) + CIE.Flags.size() + 1 + FactorsSize +
                  sizeof(Tail) + CIE.Instructions.size();
  auto Padded = static_cast<uint32_t>(alignTo<4>(Length));
  ByteWriter W(Out, sizeof(Padded) + Padded);
  W.value(Padded);
  W.value(Head);
  W.cString({CIE.Flags.data(), CIE.Flags.size()});
  W.bytes(Factors, FactorsSize);
  W.value(Tail);
  W.bytes(CIE.Instructions);
  for (; Length < Padded; ++Length)
    W.value('\0');
}

/// Where a CIE from appendCIE() has the encoding of addresses.
static size_t placeOfEncoding(ArrayRef<uint8_t> CIE) {
  constexpr size_t AugmentationStart = 9;
  const uint8_t *At = std::find(&CIE[AugmentationStart], CIE.end(), 0) + 1;
  for (int Factor = 0; Factor < 2; ++Factor)
    while (*At++ & 0x80)
      ;
  // Past the return register and the size of the augmentation.
  return At + 2 - CIE.begin();
}

void appendAbsoluteFrames(Buffer &Out, const CodeObject &Code) {
  const uint8_t *LastCIE = nullptr;
  size_t CIE = 0;
  for (auto [Index, F] : enumerate(Code.Functions)) {
    UnwindEntry Entry = Code.Detail.unwind(Index);
    if (Entry.CIE.empty())
      continue;
    if (Entry.CIE.data() != LastCIE) {
      LastCIE = Entry.CIE.data();
      CIE = Out.size();
      appendBytes(Out, Entry.CIE);
      Out[CIE + placeOfEncoding(Entry.CIE)] = DW_EH_PE_absptr;
    }
    size_t FDE = Out.size();
    appendValue<uint32_t>(Out, 0);
    appendValue<uint32_t>(Out, Out.size() - CIE);
    appendValue<uint64_t>(Out, F.Address);
    appendValue<uint64_t>(Out, Entry.CoveredSize);
    Out.push_back(0);
    appendBytes(Out, Entry.Instructions);
    padFrom(Out, FDE, 4);
    storeValue<uint32_t>(Out, FDE, Out.size() - FDE - sizeof(uint32_t));
  }
  appendValue(Out, Terminator);
}

void EHFrameWriter::addFunction(uint64_t FunctionAddress,
                                const UnwindEntry &Entry) {
  auto CIE = llvm::find_if(llvm::reverse(CIEs), [&](const auto &Known) {
    return Known.first == Entry.CIE.data();
  });
  if (CIE == CIEs.rend()) {
    CIEs.emplace_back(Entry.CIE.data(), here());
    CIE = CIEs.rbegin();
    appendBytes(Out, Entry.CIE);
  }

  uint64_t FDE = here();
  Table.emplace_back(FunctionAddress, FDE);
  ByteWriter W(Out, sizeOfFDE(Entry));
  writeFDE(W, FDE, CIE->second, FunctionAddress, Entry);
}

size_t EHFrameWriter::finish() {
  uint64_t Header = here() + sizeof(Terminator);
  ByteWriter W(Out, sizeof(Terminator) + sizeOfSearchTable(Table.size()));
  writeTableHeader(W, Address, Header, Table.size());
  for (auto [Function, FDE] : Table)
    W.value(TableEntry{distance(Header, Function), distance(Header, FDE)});
  return sizeOfSearchTable(Table.size());
}

size_t sizeOfSearchTable(size_t Count) {
  return sizeof(TableHeader) + Count * sizeof(TableEntry);
}

size_t sizeOfTables(const UnwindEntry &Entry, size_t Count) {
  return Entry.CIE.size() + Count * sizeOfFDE(Entry) + sizeof(Terminator) +
         sizeOfSearchTable(Count);
}

void writeTables(ByteWriter &Out, uint64_t Address, const UnwindEntry &Entry,
                 ArrayRef<uint64_t> Functions) {
  auto FDE = [&](size_t Index) {
    return Address + Entry.CIE.size() + Index * sizeOfFDE(Entry);
  };
  Out.bytes(Entry.CIE);
  for (auto [Index, Function] : enumerate(Functions))
    writeFDE(Out, FDE(Index), Address, Function, Entry);
  uint64_t Header = FDE(Functions.size()) + sizeof(Terminator);
  writeTableHeader(Out, Address, Header, Functions.size());
  for (auto [Index, Function] : enumerate(Functions))
    Out.value(
        TableEntry{distance(Header, Function), distance(Header, FDE(Index))});
}

} // namespace jitsight
