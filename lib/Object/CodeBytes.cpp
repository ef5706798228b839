//===- CodeBytes.cpp - Telling code from what lies among it ---------------===//

#include "Object/CodeBytes.h"
#include "Support/Bytes.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/BinaryFormat/ELF.h"

#include <array>

using namespace llvm;

namespace jitsight {

bool isPadding(ArrayRef<uint8_t> Bytes, uint16_t Machine) {
  constexpr auto SetOf = [](std::initializer_list<uint8_t> Members) {
    std::array<bool, 256> Set{};
    for (uint8_t Byte : Members)
      Set[Byte] = true;
    return Set;
  };
  static constexpr auto X86 =
      SetOf({0x00, 0x0F, 0x1F, 0x2E, 0x40, 0x44, 0x66, 0x80, 0x84, 0x90, 0xCC});
  static constexpr auto AArch64 = SetOf({0x00, 0x03, 0x1F, 0x20, 0xD5});
  const auto &Set = Machine == ELF::EM_X86_64 ? X86 : AArch64;
  return llvm::all_of(Bytes, [&](uint8_t Byte) { return Set[Byte]; });
}

bool isKCFIPreamble(ArrayRef<uint8_t> Bytes) {
  constexpr uint8_t MoveImmediate = 0xB8, RegisterBits = 7, MoveSize = 5;
  Bytes = Bytes.drop_while(
      [](uint8_t Byte) { return isPadding(Byte, ELF::EM_X86_64); });
  return Bytes.size() >= MoveSize &&
         (Bytes[0] & ~RegisterBits) == MoveImmediate &&
         isPadding(Bytes.drop_front(MoveSize), ELF::EM_X86_64);
}

bool startsWithSanitizerPrefix(ArrayRef<uint8_t> Bytes) {
  return Bytes.size() >= SanitizerPrefixSize &&
         loadValue<uint32_t>(Bytes.data()) == 0xC105CAFE;
}

/// Whether \p Bytes is exactly an x86-64 call or jump through an operand.
static bool isIndirectBranch(ArrayRef<uint8_t> Bytes) {
  if (Bytes.size() < 2 || Bytes[0] != 0xFF)
    return false;
  unsigned Mode = Bytes[1] >> 6, Operation = Bytes[1] >> 3 & 7;
  unsigned Base = Bytes[1] & 7, Size = 2;
  if (Mode != 3 && Base == 4 && Bytes.size() > Size)
    Base = Bytes[Size++] & 7;
  Size += Mode == 1 ? 1 : Mode == 2 || (Mode == 0 && Base == 5) ? 4 : 0;
  return (Operation == 2 || Operation == 4) && Size == Bytes.size();
}

/// Whether \p Bytes ends as an x86-64 function can.
static bool endsInBranch(ArrayRef<uint8_t> Bytes) {
  constexpr int Return = 0xC3, ReturnAndPop = 0xC2, ShortJump = 0xEB,
                Jump = 0xE9, Call = 0xE8, Escape = 0x0F, Trap = 0x0B;
  auto Back = [&](size_t N) {
    return N <= Bytes.size() ? Bytes[Bytes.size() - N] : 0;
  };
  // A branch goes less than 16 MiB, so its last byte is only the sign.
  bool IsNear = Back(1) == 0 || Back(1) == 0xFF;
  if (Back(1) == Return || Back(2) == ShortJump ||
      (Back(2) == Escape && Back(1) == Trap) ||
      (Back(3) == ReturnAndPop && !Back(1)) ||
      (IsNear && (Back(5) == Jump || Back(5) == Call)))
    return true;
  constexpr size_t LongestIndirect = 7;
  for (size_t Size = 2; Size <= LongestIndirect; ++Size)
    if (isIndirectBranch(Bytes.take_back(Size)))
      return true;
  return false;
}

/// The size of the x86-64 NOP, or prefix of one, that \p Bytes ends in, or 0.
static size_t sizeOfLastNop(ArrayRef<uint8_t> Bytes) {
  using namespace std::string_view_literals;
  for (std::string_view Nop :
       {"\x90"sv, "\xCC"sv, "\x66"sv, "\x2E"sv, "\x0F\x1F\0"sv,
        "\x0F\x1F\x40\0"sv, "\x0F\x1F\x44\0\0"sv, "\x0F\x1F\x80\0\0\0\0"sv,
        "\x0F\x1F\x84\0\0\0\0\0"sv})
    if (toStringRef(Bytes).ends_with(Nop))
      return Nop.size();
  return 0;
}

/// What compilers align functions to, and so their prefix data.
static constexpr uint64_t FunctionAlignment = 16;

static ArrayRef<uint8_t> findX86Code(ArrayRef<uint8_t> Bytes, uint64_t Offset) {
  while (!Bytes.empty() && !endsInBranch(Bytes)) {
    size_t ToBoundary = (Offset + Bytes.size() - 1) % FunctionAlignment + 1;
    size_t Nop = sizeOfLastNop(Bytes);
    Bytes = Bytes.drop_back(Nop ? Nop : std::min(ToBoundary, Bytes.size()));
  }
  return Bytes;
}

ArrayRef<uint8_t> findCode(ArrayRef<uint8_t> Bytes, uint64_t Offset,
                           uint16_t Machine) {
  auto Skip = [&](size_t Size) {
    Bytes = Bytes.drop_front(Size);
    Offset += Size;
  };
  if (isPadding(Bytes, Machine))
    return {};
  if (Machine != ELF::EM_X86_64)
    return Bytes;

  if (ArrayRef<uint8_t> Lead = Bytes.take_front(-Offset % FunctionAlignment);
      isPadding(Lead, Machine))
    Skip(Lead.size());
  if (startsWithSanitizerPrefix(Bytes))
    Skip(SanitizerPrefixSize);
  ArrayRef<uint8_t> Code = findX86Code(Bytes, Offset);
  // Before `unreachable` a function can end in anything, but then it most
  // likely returns elsewhere. Prefix data is not followed by padding.
  constexpr uint8_t Return = 0xC3;
  if (sizeOfLastNop(Bytes) &&
      is_contained(Bytes.drop_front(Code.size()), Return))
    return Bytes;
  return Code;
}

} // namespace jitsight
