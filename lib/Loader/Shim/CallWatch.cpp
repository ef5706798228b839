//===- CallWatch.cpp - Looking at a call of an unknown function -----------===//
//
// A slot that was found by its number may hold any method. So these entries
// assume no signature: each keeps every register that can hold an argument,
// calls beforeWatchedCall(), and jumps to where that says. They leave no frame
// behind, so results and exceptions pass untouched.
//
//===----------------------------------------------------------------------===//

#include "Loader/Shim/Shim.h"

namespace jitsight::shim {

static constexpr size_t EntrySize = 16;
static_assert(NumWatchEntries == 24, "the code below repeats this");

#ifdef __x86_64__
asm(R"(
.macro watch_entry
  endbr64
  movl $.Lwatch_index, %r11d
  jmp .Lwatch_call
.endm

.macro watch_call
  .irp reg, rax, r9, r8, rcx, rdx, rsi, rdi
    pushq %\reg
    .cfi_adjust_cfa_offset 8
  .endr
  movq %rsp, %rsi
  subq $128, %rsp
  .cfi_adjust_cfa_offset 128
  .irp i, 0, 1, 2, 3, 4, 5, 6, 7
    movups %xmm\i, 16 * \i(%rsp)
  .endr
  movl %r11d, %edi
  call jitsight_before_watched_call
  movq %rax, %r11
  .irp i, 0, 1, 2, 3, 4, 5, 6, 7
    movups 16 * \i(%rsp), %xmm\i
  .endr
  addq $128, %rsp
  .cfi_adjust_cfa_offset -128
  .irp reg, rdi, rsi, rdx, rcx, r8, r9, rax
    popq %\reg
    .cfi_adjust_cfa_offset -8
  .endr
  jmp *%r11
.endm
)");
#else
// The hint is `bti c`. x8 has the place for a result.
asm(R"(
.macro watch_entry
  hint 34
  mov w16, .Lwatch_index
  b .Lwatch_call
.endm

.macro watch_call
  stp x29, x30, [sp, -224]!
  .cfi_adjust_cfa_offset 224
  .cfi_rel_offset x29, 0
  .cfi_rel_offset x30, 8
  mov x29, sp
  .irp i, 0, 1, 2, 3, 4, 5, 6, 7, 8
    str x\i, [sp, 16 + 8 * \i]
  .endr
  .irp i, 0, 1, 2, 3, 4, 5, 6, 7
    str q\i, [sp, 96 + 16 * \i]
  .endr
  mov w0, w16
  add x1, sp, 16
  bl jitsight_before_watched_call
  mov x16, x0
  .irp i, 0, 1, 2, 3, 4, 5, 6, 7, 8
    ldr x\i, [sp, 16 + 8 * \i]
  .endr
  .irp i, 0, 1, 2, 3, 4, 5, 6, 7
    ldr q\i, [sp, 96 + 16 * \i]
  .endr
  ldp x29, x30, [sp], 224
  .cfi_adjust_cfa_offset -224
  .cfi_restore x29
  .cfi_restore x30
  br x16
.endm
)");
#endif

asm(R"(
  .pushsection .text.jitsight_watch_entries, "ax", %progbits
  .balign 16
  .globl jitsight_watch_entries
  .hidden jitsight_watch_entries
  .type jitsight_watch_entries, %function
jitsight_watch_entries:
  .cfi_startproc
  .set .Lwatch_index, 0
  .rept 24
    .balign 16
    watch_entry
    .set .Lwatch_index, .Lwatch_index + 1
  .endr
.Lwatch_call:
  watch_call
  .cfi_endproc
  .size jitsight_watch_entries, . - jitsight_watch_entries
  .popsection
)");

extern "C" [[gnu::visibility("hidden")]] char jitsight_watch_entries[];

extern "C" [[gnu::used]] void *
jitsight_before_watched_call(unsigned Index, const uint64_t *Arguments) {
  return beforeWatchedCall(Index, Arguments);
}

void *watchEntry(unsigned Index) {
  return jitsight_watch_entries + Index * EntrySize;
}

} // namespace jitsight::shim
