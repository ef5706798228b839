//===- Instance.h - Finding the owner ---------------------------*- C++ -*-===//
//
// For this folder only. All others use Runtime.h.
//
//===----------------------------------------------------------------------===//

#ifndef JITSIGHT_LIB_RUNTIME_INSTANCE_H
#define JITSIGHT_LIB_RUNTIME_INSTANCE_H

#include "Model/CodeObject.h"
#include "Runtime/Table.h"

#include "llvm/ADT/STLFunctionalExtras.h"

namespace jitsight {
class Recorder;
} // namespace jitsight

namespace jitsight::runtime {

/// The owner's table. If there is no owner, this copy becomes it.
const Table &table();
/// Null if there is none yet. Async-signal-safe, and only for the functions of
/// version 1.
const Table *tableIfStarted();

/// Makes this copy's recorder, which has no effect until the table is used.
const Table &prepareOwnTable();
/// Only once prepareOwnTable() has been called.
Recorder &ownRecorder();
void reportWrongSettings();
void finishInCopy(Recorder &R, Callback<> Afterwards);

SharedObject share(const CodeObject &Code);
/// If the object cannot be decoded, warns in place of calling \p Use.
void withObject(SharedObject Shared,
                llvm::function_ref<void(CodeObject &)> Use);

/// In the table, a set is a number with a bit for each of these fields.
inline constexpr bool NeedSet::*SharedNeeds[] = {
    &NeedSet::Lines,         &NeedSet::Unwind,  &NeedSet::Image,
    &NeedSet::DebugSections, &NeedSet::Profile, &NeedSet::Demangling,
    &NeedSet::Debugger};
inline constexpr bool AdditionSet::*SharedAdditions[] = {&AdditionSet::Unwind,
                                                         &AdditionSet::IRLines};

template <typename Set, size_t Count>
uint32_t share(Set From, bool Set::*const (&Fields)[Count]) {
  uint32_t Bits = 0;
  for (size_t I = 0; I < Count; ++I)
    Bits |= uint32_t(From.*Fields[I]) << I;
  return Bits;
}

/// Adds to \p Into.
template <typename Set, size_t Count>
Set unshare(uint32_t Bits, bool Set::*const (&Fields)[Count], Set Into = {}) {
  for (size_t I = 0; I < Count; ++I)
    Into.*Fields[I] |= Bits >> I & 1;
  return Into;
}

} // namespace jitsight::runtime

#endif // JITSIGHT_LIB_RUNTIME_INSTANCE_H
