//===- JITSpace.h - The JIT code that a process has at a time ---*- C++ -*-===//

#ifndef JITSIGHT_TOOLS_JITSIGHT_ANALYSIS_JITSPACE_H
#define JITSIGHT_TOOLS_JITSIGHT_ANALYSIS_JITSPACE_H

#include "Analysis/Draft.h"
#include "Code/CodeIndex.h"
#include "Support/RangeMap.h"
#include "Unwind/RuleTable.h"

namespace jitsight::tool {

/// One manifest, dump or perf map, and how far it has been followed.
struct JITSource {
  explicit JITSource(llvm::StringRef Path) : Path(Path), Index(Path) {}

  std::string Path;
  CodeIndex Index;
  /// For each function of the index, its number in the profile, or None.
  std::vector<Profile::Index> InProfile;
  /// By the number of each function that is on a stack, its sites by offset.
  std::map<size_t, std::map<uint32_t, const Site *>> Sites;
  size_t NextChange = 0;
  bool IsCutOff = false;
  bool IsAmbiguous = false; ///< It has replaced code at an unknown time.
  /// It is the parent's, of a process that was forked before the recording.
  bool IsInherited = false;
  /// The objects whose images the process has mapped.
  std::set<uint64_t> MappedImages;
  const Site &siteAt(Draft &D, const CodeIndex::Function &F, uint32_t Offset);

private:
  /// By function, and for code that is not in a dump, by image.
  std::map<size_t, RuleTable> DumpRules;
  std::map<const LinkedELF *, RuleTable> ImageRules;
};

/// perf is never told of unmapping, so JIT code is known by address and time.
class JITSpace {
public:
  struct Placed {
    JITSource *Source;
    const CodeIndex::Function *Function;
    uint64_t Start, Time;
  };
  /// The thread that has this id in this process.
  using ThreadFinder =
      llvm::function_ref<Profile::Index(const JITSource &, uint32_t Tid)>;

  /// Without \p HasClock, times cannot be compared with those of the samples.
  JITSpace(Draft &D, bool HasClock) : D(&D), HasClock(HasClock) {}

  /// What a child starts with.
  JITSpace forked() const;

  /// Reads \p Source, and warns of what it lacks.
  void follow(JITSource &Source);
  /// Adds functions to the profile as they come into being.
  void advanceTo(uint64_t Time, ThreadFinder FindThread);
  /// The mapping of an image tells when its code came, on any clock.
  void imageWasMapped(JITSource &Source, uint64_t Id);

  /// Null also where other code may have come unnoticed.
  const Placed *find(uint64_t Address) const;

private:
  void apply(JITSource &Source, const CodeIndex::Change &C,
             ThreadFinder FindThread);
  bool isKnownBetter(const JITSource &Source,
                     const CodeIndex::Function &F) const;
  bool isOutdated(const JITSource &Source) const;
  bool isLive(const CodeIndex::Function &F) const;

  Draft *D;
  bool HasClock;
  std::vector<JITSource *> Sources;
  RangeMap<Placed> Live;
  uint64_t Now = 0;
  /// Where inherited code is from, and when it was inherited.
  std::vector<std::pair<const JITSource *, uint64_t>> Ancestors;
};

} // namespace jitsight::tool

#endif // JITSIGHT_TOOLS_JITSIGHT_ANALYSIS_JITSPACE_H
