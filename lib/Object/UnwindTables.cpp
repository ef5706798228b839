//===- UnwindTables.cpp - Reading call frame information ------------------===//

#include "Object/UnwindTables.h"
#include "Object/CallFrames.h"
#include "Object/Epilogues.h"
#include "Support/Errors.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;
using namespace llvm::dwarf;

namespace jitsight {
namespace {

using LoadedFDEVisitor = function_ref<void(
    uint64_t Address, const frames::FDE &, const SectionReader &)>;

/// Returns the first fault, and goes on after it.
Error forEachLoadedFDE(const ELFObject &Object, LoadedFDEVisitor Visit) {
  auto Read = [&](const ELFObject::Section &S, bool IsDebug) -> Error {
    Expected<SectionReader> Section = SectionReader::create(Object, &S);
    if (!Section)
      return Section.takeError();
    auto VisitLoaded = [&](const frames::FDE &F) {
      if (std::optional<uint64_t> Address = Section->addressAt(F.AddressField))
        Visit(*Address, F, *Section);
    };
    return IsDebug ? frames::readDebugFrame(*Section, VisitLoaded)
                   : frames::readEHFrame(Section->bytes(),
                                         /*IsLittleEndian=*/true, VisitLoaded);
  };
  // .eh_frame has the last word.
  Error Fault = Error::success();
  for (bool IsDebug : {true, false}) {
    StringRef Name = IsDebug ? ".debug_frame" : ".eh_frame";
    for (const ELFObject::Section *S = Object.findData(Name); S;
         S = Object.findData(Name, S))
      keepFirstError(Fault, Read(*S, IsDebug));
  }
  return Fault;
}

/// Copies entries into the details of an object.
class EntryWriter {
public:
  explicit EntryWriter(CodeObject &Code) : Code(Code) {}

  /// A CIE's section and its offset there.
  using Origin = std::pair<const ELFObject::Section *, uint64_t>;

  void set(size_t Index, const CommonFrameInfo &CIE, Origin Source,
           ArrayRef<uint8_t> Instructions, uint64_t Size) {
    Details &D = Code.Detail;
    D.FrameOf.resize(Code.Functions.size());
    Details::Span &Copy = CIEs[Source];
    if (!Copy.Size)
      Copy = append([&] { appendCIE(D.FrameBytes, CIE); });
    Details::Span Program = append([&] {
      if (Code.Machine == ELF::EM_X86_64 && CIE.DataAlignment == -8)
        appendWithRestoredRBP(D.FrameBytes, Instructions);
      else
        appendBytes(D.FrameBytes, Instructions);
    });
    D.FrameOf[Index] = {Copy, Program,
                        static_cast<uint32_t>(std::min<uint64_t>(
                            Size, Code.Functions[Index].Size))};
  }

private:
  template <typename Fn> Details::Span append(Fn Write) {
    size_t Start = Code.Detail.FrameBytes.size();
    Write();
    return {static_cast<uint32_t>(Start),
            static_cast<uint32_t>(Code.Detail.FrameBytes.size() - Start)};
  }

  CodeObject &Code;
  SmallDenseMap<Origin, Details::Span, 4> CIEs;
};

} // namespace

Error readUnwindTables(const ELFObject &Object, CodeObject &Code) {
  ArrayRef<Function> Functions = Code.Functions;
  Code.Detail.FrameBytes.reserve(64 + 24 * Functions.size());
  EntryWriter Writer(Code);
  size_t Next = 0;
  const char *Unused = nullptr;
  auto Add = [&](uint64_t Address, const frames::FDE &F,
                 const SectionReader &Section) {
    if (Next == Functions.size() || Functions[Next].Address != Address)
      Next = llvm::partition_point(
                 Functions,
                 [&](const Function &Fn) { return Fn.end() <= Address; }) -
             Functions.begin();
    auto ReachesNext = [&] {
      return Next < Functions.size() &&
             Functions[Next].Address < Address + F.Size;
    };
    if (!F.Size || !ReachesNext())
      return;
    // The instructions are copied as they are, to apply from a function's
    // start.
    if (Section.hasRelocationIn(F.End - F.Instructions.size(), F.End)) {
      Unused = "an FDE's instructions hold an address";
      return;
    }
    if (Functions[Next].Address == Address)
      Writer.set(Next++, F.Common->Info, {Section.section(), F.Common->Offset},
                 F.Instructions, F.Size);
    if (ReachesNext())
      Unused = "an FDE covers a function, but does not start where that does";
  };
  if (Error E = forEachLoadedFDE(Object, Add))
    return E;
  return Unused ? makeError(Unused) : Error::success();
}

void addStubUnwindEntries(CodeObject &Code) {
  if (none_of(Code.Functions, [](const Function &F) { return F.IsStub; }))
    return;
  constexpr uint8_t RSP = 7, RIP = 16, LR = 30, SP = 31;
  static const uint8_t X86[] = {DW_CFA_def_cfa, RSP, 8, DW_CFA_offset | RIP, 1};
  static const uint8_t AArch64[] = {DW_CFA_def_cfa, SP, 0};
  CommonFrameInfo Frameless;
  if (Code.Machine == ELF::EM_X86_64)
    Frameless = {1, -8, RIP, {}, X86};
  else if (Code.Machine == ELF::EM_AARCH64)
    Frameless = {1, -4, LR, {}, AArch64};
  else
    return;
  EntryWriter Writer(Code);
  for (auto [Index, F] : llvm::enumerate(Code.Functions))
    if (F.IsStub)
      Writer.set(Index, Frameless, {}, {}, F.Size);
}

Error readRawUnwindEntry(ArrayRef<uint8_t> EHFrame, CodeObject &Code) {
  unsigned Count = 0;
  auto Add = [&](const frames::FDE &F) {
    if (!Count++)
      EntryWriter(Code).set(0, F.Common->Info, {}, F.Instructions,
                            Code.Functions.front().Size);
  };
  if (Error E = frames::readEHFrame(EHFrame, /*IsLittleEndian=*/true, Add))
    return E;
  if (Count != 1)
    return makeError("it has " + Twine(Count) + " FDEs, and must have one");
  return Error::success();
}

std::vector<std::pair<uint64_t, uint64_t>>
readUnwindRanges(const ELFObject &Object) {
  std::vector<std::pair<uint64_t, uint64_t>> Ranges;
  // Whoever reads the tables for their own sake reports the error.
  consumeError(
      forEachLoadedFDE(Object, [&](uint64_t Address, const frames::FDE &F,
                                   const SectionReader &) {
        Ranges.emplace_back(Address, Address + F.Size);
      }));
  return Ranges;
}

} // namespace jitsight
