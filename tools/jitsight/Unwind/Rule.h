//===- Rule.h - How to get from a frame to its caller -----------*- C++ -*-===//

#ifndef JITSIGHT_TOOLS_JITSIGHT_UNWIND_RULE_H
#define JITSIGHT_TOOLS_JITSIGHT_UNWIND_RULE_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"

#include <array>
#include <optional>
#include <vector>

namespace jitsight::tool {

/// A machine's registers, by DWARF's numbers.
struct Architecture {
  uint16_t Machine;
  uint8_t SP, FP, ReturnAddress;
  /// perf's number for each register, and for the program counter.
  llvm::ArrayRef<uint8_t> PerfNumbers;
  uint8_t PerfPC;
  llvm::ArrayRef<uint8_t> CalleeSaved;
  /// The bits of a return address that are not its signature.
  uint64_t AddressMask;

  /// Takes what `uname -m` prints. Returns null for any other machine.
  static const Architecture *named(llvm::StringRef Name);
  static const Architecture &host();
};

/// The state of one frame, as far as it is known.
struct FrameState {
  uint64_t PC = 0;
  std::array<uint64_t, 32> Values = {};
  uint32_t Known = 0;
  /// perf's copy of the stack, and where that was.
  llvm::StringRef Stack;
  uint64_t StackStart = 0;

  std::optional<uint64_t> get(uint64_t Register) const {
    if (Register < Values.size() && (Known >> Register & 1))
      return Values[Register];
    return std::nullopt;
  }
  void set(unsigned Register, std::optional<uint64_t> Value) {
    Values[Register] = Value.value_or(0);
    Known =
        (Known & ~(1u << Register)) | (uint32_t(Value.has_value()) << Register);
  }
  std::optional<uint64_t> read(uint64_t Address) const;
};

/// One row of an unwind table. The CFA is the caller's stack pointer.
struct Rule {
  struct Operation {
    uint8_t Code;
    uint64_t First, Second;
  };
  struct Saved {
    uint8_t Register;
    int32_t Offset; ///< From the CFA.
  };
  /// For the few that need a DWARF expression.
  struct Computed {
    uint8_t Register; ///< Or CFA, or PC.
    std::vector<Operation> Expression;
  };
  /// The caller resumes at PC, if it is given, and not at the return address.
  static constexpr uint8_t CFA = UINT8_MAX, PC = CFA - 1;

  uint8_t CFARegister = 0;
  bool IsOutermost = false, IsSignalFrame = false;
  int64_t CFAOffset = 0;
  llvm::SmallVector<Saved, 7> Slots;
  std::vector<Computed> Expressions; ///< That of the CFA, if any, is first.

  /// For the first instruction of any function.
  static Rule atEntry(const Architecture &Arch);
  /// For a function that has pushed a frame record, and points at it.
  static Rule withFramePointer(const Architecture &Arch);

  /// For the return from a signal handler on AArch64, which has no table.
  static const Rule &ofArmSignalFrame();

  bool saves(uint8_t Register) const;

  enum Outcome { Done, BeyondCopy, Failed };
  /// Turns \p State into the caller's. It is unspecified unless this is Done.
  Outcome apply(const Architecture &Arch, FrameState &State) const;
};

} // namespace jitsight::tool

#endif // JITSIGHT_TOOLS_JITSIGHT_UNWIND_RULE_H
