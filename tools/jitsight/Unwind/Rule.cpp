//===- Rule.cpp - How to get from a frame to its caller -------------------===//

#include "Unwind/Rule.h"

#include "Model/CodeObject.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/BinaryFormat/Dwarf.h"
#include "llvm/Support/Endian.h"

using namespace llvm;

namespace jitsight::tool {

namespace {

constexpr uint8_t X86Numbers[] = {0,  3,  2,  1,  4,  5,  6,  7, 16,
                                  17, 18, 19, 20, 21, 22, 23, 8};
constexpr uint8_t X86Saved[] = {3, 6, 12, 13, 14, 15, 16};
constexpr Architecture X86 = {ELF::EM_X86_64, 7, 6,        16,
                              X86Numbers,     8, X86Saved, UINT64_MAX};

constexpr uint8_t ArmNumbers[] = {0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10,
                                  11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21,
                                  22, 23, 24, 25, 26, 27, 28, 29, 30, 31};
constexpr uint8_t ArmSaved[] = {19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30};
constexpr Architecture Arm = {ELF::EM_AARCH64, 31, 29,       30,
                              ArmNumbers,      32, ArmSaved, UINT64_MAX >> 16};

/// Has the operations that compilers, linkers and C libraries use in rules.
class Evaluator {
public:
  explicit Evaluator(const FrameState &State) : State(State) {}

  uint64_t CFA = 0;
  bool WasBeyondCopy = false;

  std::optional<uint64_t> read(uint64_t Address) {
    std::optional<uint64_t> Value = State.read(Address);
    WasBeyondCopy |= !Value && Address >= State.StackStart;
    return Value;
  }

  std::optional<uint64_t> evaluate(ArrayRef<Rule::Operation> Expression) {
    Values.clear();
    for (const Rule::Operation &Op : Expression) {
      if (Op.Code == dwarf::DW_OP_drop && pop())
        continue;
      std::optional<uint64_t> Result = step(Op);
      if (!Result)
        return std::nullopt;
      Values.push_back(*Result);
    }
    return pop();
  }

private:
  std::optional<uint64_t> pop() {
    return Values.empty() ? std::nullopt : std::optional(Values.pop_back_val());
  }

  static std::optional<uint64_t> plus(std::optional<uint64_t> A, uint64_t B) {
    return A ? std::optional(*A + B) : std::nullopt;
  }

  std::optional<uint64_t> step(const Rule::Operation &Op) {
    using namespace dwarf;
    if (Op.Code >= DW_OP_lit0 && Op.Code <= DW_OP_lit31)
      return Op.Code - DW_OP_lit0;
    if (Op.Code >= DW_OP_const1u && Op.Code <= DW_OP_consts)
      return Op.First;
    if (Op.Code >= DW_OP_breg0 && Op.Code <= DW_OP_breg31)
      return plus(State.get(Op.Code - DW_OP_breg0), Op.First);
    if (Op.Code == DW_OP_bregx)
      return plus(State.get(Op.First), Op.Second);
    if (Op.Code == DW_OP_regx)
      return State.get(Op.First);
    if (Op.Code == DW_OP_call_frame_cfa)
      return CFA;
    if (Op.Code == DW_OP_plus_uconst)
      return plus(pop(), Op.First);
    std::optional<uint64_t> B = pop();
    if (B && Op.Code == DW_OP_deref)
      return read(*B);
    std::optional<uint64_t> A = pop();
    if (!A)
      return std::nullopt;
    switch (Op.Code) {
    case DW_OP_plus:
      return *A + *B;
    case DW_OP_minus:
      return *A - *B;
    case DW_OP_mul:
      return *A * *B;
    case DW_OP_and:
      return *A & *B;
    case DW_OP_or:
      return *A | *B;
    case DW_OP_shl:
      return *B < 64 ? *A << *B : 0;
    case DW_OP_ge:
      return static_cast<int64_t>(*A) >= static_cast<int64_t>(*B);
    default:
      return std::nullopt;
    }
  }

  const FrameState &State;
  SmallVector<uint64_t, 4> Values;
};

} // namespace

const Architecture *Architecture::named(StringRef Name) {
  if (Name == "x86_64")
    return &X86;
  return Name == "aarch64" || Name == "arm64" ? &Arm : nullptr;
}

const Architecture &Architecture::host() {
  return HostMachine == ELF::EM_X86_64 ? X86 : Arm;
}

std::optional<uint64_t> FrameState::read(uint64_t Address) const {
  if (Stack.size() < 8 || Address - StackStart > Stack.size() - 8)
    return std::nullopt;
  return support::endian::read64le(Stack.data() + (Address - StackStart));
}

Rule Rule::atEntry(const Architecture &Arch) {
  Rule R;
  R.CFARegister = Arch.SP;
  if (Arch.Machine == ELF::EM_X86_64) {
    R.CFAOffset = 8;
    R.Slots = {{Arch.ReturnAddress, -8}};
  }
  return R;
}

Rule Rule::withFramePointer(const Architecture &Arch) {
  Rule R;
  R.CFARegister = Arch.FP;
  R.CFAOffset = 16;
  R.Slots = {{Arch.FP, -16}, {Arch.ReturnAddress, -8}};
  return R;
}

const Rule &Rule::ofArmSignalFrame() {
  static const Rule Frame = [] {
    // The kernel's rt_sigframe has a siginfo_t and a ucontext_t, whose machine
    // context has a fault address, and then x0 to x30, sp and pc.
    constexpr uint64_t First = 128 + 176 + 8;
    auto Load = [&](uint64_t Slot) -> std::vector<Operation> {
      return {{dwarf::DW_OP_bregx, Arm.SP, First + 8 * Slot},
              {dwarf::DW_OP_deref, 0, 0}};
    };
    Rule R;
    R.IsSignalFrame = true;
    R.Expressions = {{CFA, Load(Arm.SP)}, {PC, Load(Arm.PerfPC)}};
    for (uint8_t Register : ArmSaved)
      R.Expressions.push_back({Register, Load(Register)});
    return R;
  }();
  return Frame;
}

bool Rule::saves(uint8_t Register) const {
  auto IsIt = [&](const auto &Each) { return Each.Register == Register; };
  return any_of(Slots, IsIt) || any_of(Expressions, IsIt);
}

Rule::Outcome Rule::apply(const Architecture &Arch, FrameState &State) const {
  Evaluator E(State);
  auto Failure = [&] { return E.WasBeyondCopy ? BeyondCopy : Failed; };
  ArrayRef<Computed> Rest = Expressions;
  std::optional<uint64_t> Base = State.get(CFARegister);
  if (!Rest.empty() && Rest.front().Register == CFA) {
    Base = E.evaluate(Rest.front().Expression);
    Rest = Rest.drop_front();
  }
  if (!Base)
    return Failure();
  E.CFA = *Base + CFAOffset;

  // Expressions read the registers as they were.
  SmallVector<std::optional<uint64_t>, 2> Results;
  for (const Computed &C : Rest)
    Results.push_back(E.evaluate(C.Expression));
  uint64_t OldSP = State.Values[Arch.SP];
  // On x86-64 this register is the program counter, which no caller shares.
  if (Arch.Machine == ELF::EM_X86_64)
    State.set(Arch.ReturnAddress, std::nullopt);
  State.set(Arch.SP, E.CFA);
  for (const Saved &S : Slots) {
    // In an epilogue, the table still names a slot that has been popped.
    uint64_t Address = E.CFA + S.Offset;
    if (Address >= OldSP || S.Register == Arch.ReturnAddress)
      State.set(S.Register, E.read(Address));
  }
  std::optional<uint64_t> Return;
  for (auto [C, Result] : zip(Rest, Results))
    if (C.Register == PC)
      Return = Result;
    else
      State.set(C.Register, Result);
  if (!saves(PC))
    Return = State.get(Arch.ReturnAddress);
  if (!Return)
    return Failure();
  State.PC = *Return & Arch.AddressMask;
  return Done;
}

} // namespace jitsight::tool
