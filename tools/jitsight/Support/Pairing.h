//===- Pairing.h - The same function in two runs ----------------*- C++ -*-===//

#ifndef JITSIGHT_TOOLS_JITSIGHT_SUPPORT_PAIRING_H
#define JITSIGHT_TOOLS_JITSIGHT_SUPPORT_PAIRING_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

#include <map>
#include <string>
#include <vector>

namespace jitsight::tool {

/// What stays the same from one run to the next.
struct Identity {
  /// Only here may a generated counter differ, as in "julia_f_812".
  llvm::StringRef Name;
  llvm::StringRef Tier, Label;
  /// Set if no number in the name can be such a counter.
  bool IsExact = false;
  uint64_t Size = 0; ///< 0 if it is not known.
};

/// Gives each item of two lists a number below Count. Those that are to be
/// compared with each other have the same.
struct Pairing {
  std::vector<size_t> Old, New;
  size_t Count = 0;
  /// By number, such as "q_*", where it stands for several names of one list.
  std::map<size_t, std::string> SumNames;
};

/// What tells that equal names with a counter mean one function.
enum class Proof {
  /// A size that both have, and none of the names like them.
  OwnSize,
  /// A size that both have, or that no name like them has come or gone.
  AnySign,
};

/// Items that differ only in counters are summed, since a counter may go to
/// another function in each run, unless \p Needed tells one from the rest.
Pairing pairUp(llvm::ArrayRef<Identity> Old, llvm::ArrayRef<Identity> New,
               Proof Needed = Proof::OwnSize);

} // namespace jitsight::tool

#endif // JITSIGHT_TOOLS_JITSIGHT_SUPPORT_PAIRING_H
