//===- Phases.h - What the time went into -----------------------*- C++ -*-===//

#ifndef JITSIGHT_TOOLS_JITSIGHT_PROFILE_PHASES_H
#define JITSIGHT_TOOLS_JITSIGHT_PROFILE_PHASES_H

#include "Profile/Profile.h"

namespace jitsight::tool {

/// In the order in which a table lists them.
enum class Phase : uint8_t {
  JITCode,
  Callees, ///< Native code that JIT code called, unless it was to compile.
  Optimising,
  Codegen, ///< What is in none of the next four.
  Setup,   ///< Making and destroying its passes, which the host does not time.
  Selection,
  RegisterAllocation,
  Emission,
  Linking,
  JITSight,
  Host,
  Unknown, ///< The stack was cut below any frame that tells.
};
constexpr unsigned NumPhases = static_cast<unsigned>(Phase::Unknown) + 1;

llvm::StringRef nameOf(Phase Of);

inline bool isRunning(Phase Of) { return Of <= Phase::Callees; }
inline bool isCodegen(Phase Of) {
  return Of >= Phase::Codegen && Of <= Phase::Emission;
}

/// The phase of each stack, going by the names of its frames.
std::vector<Phase> phasesOfStacks(const Profile &P);

/// What making an object cost, in the unit of the profile's weights.
struct CompileCost {
  uint64_t Optimising = 0, Codegen = 0, Linking = 0;

  uint64_t sum() const { return Optimising + Codegen + Linking; }
};

/// For each sample, the object that it went into making, or None. That is the
/// next one that its thread made.
std::vector<Profile::Index> objectsOfSamples(const Profile &P,
                                             llvm::ArrayRef<Phase> OfStacks);

/// One for each object. If weights are times, what the host measured replaces
/// the samples that it covers.
std::vector<CompileCost> compileCosts(const Profile &P);

} // namespace jitsight::tool

#endif // JITSIGHT_TOOLS_JITSIGHT_PROFILE_PHASES_H
