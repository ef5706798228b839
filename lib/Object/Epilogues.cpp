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
  // Only a function with a frame pointer has this instruction.
  if (Program.empty() || !std::memchr(Program.data(), Leave[0], Program.size()))
    return appendBytes(Out, Program);
  StringRef Rest = toStringRef(Program), Uncopied = Rest;
  auto Insert = [&](StringRef Text) {
    appendBytes(Out, Uncopied.data(), Uncopied.size() - Rest.size());
    appendBytes(Out, Text.data(), Text.size());
    Uncopied = Rest;
  };
  bool IsSaved = false, IsGone = false, IsKnown = true;
  while (IsKnown && !Rest.empty()) {
    StringRef Next = Rest.take_front(sizeOfFrameInstruction(Rest));
    auto Opcode = static_cast<uint8_t>(Rest.front());
    Rest = Rest.drop_front(Next.size());
    if (Next.empty()) {
      IsKnown = false;
    } else if (Next.front() == Save.front() || Next == Restore) {
      IsSaved = Next == Save;
      IsGone = false;
    } else if (Opcode < DW_CFA_def_cfa || Opcode > DW_CFA_def_cfa_offset) {
      continue;
    } else if (IsSaved && !IsGone && Next == Leave) {
      Insert(Restore);
      IsGone = true;
    } else if (IsGone && Next == Reenter) {
      Insert(Save);
      IsGone = false;
    } else if (IsGone && Next != Leave) {
      IsKnown = false;
    }
  }
  if (!IsKnown)
    Out.truncate(Start);
  appendBytes(Out, IsKnown ? arrayRefFromStringRef(Uncopied) : Program);
}

} // namespace jitsight
