//===- Epilogues.cpp - Unwind rules that a sampler can follow -------------===//

#include "Object/Epilogues.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/BinaryFormat/Dwarf.h"

using namespace llvm;
using namespace llvm::dwarf;

namespace jitsight {

/// The size of the first instruction of \p Rest, or 0 if it is cut or unknown.
static size_t sizeOfFrameInstruction(StringRef Rest) {
  auto Opcode = static_cast<uint8_t>(Rest.front());
  size_t Size = 1, Numbers = 0;
  switch (Opcode & 0xC0 ? Opcode & 0xC0 : Opcode) {
  case DW_CFA_nop:
  case DW_CFA_advance_loc:
  case DW_CFA_restore:
    break;
  case DW_CFA_advance_loc1:
  case DW_CFA_advance_loc2:
  case DW_CFA_advance_loc4:
    Size += size_t(1) << (Opcode - DW_CFA_advance_loc1);
    break;
  case DW_CFA_offset:
  case DW_CFA_def_cfa_register:
  case DW_CFA_def_cfa_offset:
  case DW_CFA_GNU_args_size:
    Numbers = 1;
    break;
  case DW_CFA_def_cfa:
    Numbers = 2;
    break;
  default:
    return 0;
  }
  for (; Numbers && Size < Rest.size(); ++Size)
    Numbers -= !(Rest[Size] & 0x80);
  return !Numbers && Size <= Rest.size() ? Size : 0;
}

void appendWithRestoredRBP(Buffer &Out, ArrayRef<uint8_t> Program) {
  constexpr StringLiteral Leave = "\x0C\x07\x08";   // def_cfa %rsp, 8
  constexpr StringLiteral Reenter = "\x0C\x06\x10"; // def_cfa %rbp, 16
  constexpr StringLiteral Save = "\x86\x02";        // offset %rbp, -16
  constexpr StringLiteral Restore = "\xC6";         // restore %rbp

  size_t Start = Out.size();
  StringRef Rest = toStringRef(Program);
  bool IsSaved = false, IsGone = false;
  while (size_t Size = Rest.empty() ? 0 : sizeOfFrameInstruction(Rest)) {
    StringRef Next = Rest.take_front(Size);
    auto Opcode = static_cast<uint8_t>(Next.front());
    Out.append(Next.begin(), Next.end());
    if (Next.front() == Save.front() || Next == Restore) {
      IsSaved = Next == Save;
      IsGone = false;
    } else if (IsSaved && !IsGone && Next == Leave) {
      Out.append(Restore.begin(), Restore.end());
      IsGone = true;
    } else if (IsGone && Next == Reenter) {
      Out.append(Save.begin(), Save.end());
      IsGone = false;
    } else if (IsGone && Next != Leave && Opcode >= DW_CFA_def_cfa &&
               Opcode <= DW_CFA_def_cfa_offset) {
      break;
    }
    Rest = Rest.drop_front(Size);
  }
  if (Rest.empty())
    return;
  Out.truncate(Start);
  appendBytes(Out, Program);
}

} // namespace jitsight
