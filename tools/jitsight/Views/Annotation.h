//===- Annotation.h - A function's code, with its samples -------*- C++ -*-===//

#ifndef JITSIGHT_TOOLS_JITSIGHT_VIEWS_ANNOTATION_H
#define JITSIGHT_TOOLS_JITSIGHT_VIEWS_ANNOTATION_H

#include "Code/Disassembler.h"
#include "Code/Listing.h"
#include "Code/SourceText.h"
#include "Profile/Profile.h"

namespace jitsight::tool {

/// Lists the functions of a profile, which must outlive it.
class Annotator {
public:
  explicit Annotator(const Profile &P);

  /// The listing of a function, with no samples. A row's offset is its address
  /// less the listing's. Fails if the profile lacks the code.
  llvm::Expected<Listing> list(Profile::Index Function);

  /// The same with its samples, and with cold stretches marked. Those of its
  /// copies count too.
  llvm::Expected<Listing> annotate(Profile::Index Function);

  /// One of the functions that are alike and have the same instructions at the
  /// same offsets, as when each process compiled a copy. It stands for all.
  Profile::Index standIn(Profile::Index Function);

private:
  class Context;

  llvm::Expected<const Disassembler &> decoderFor(uint16_t Machine);
  bool haveSameInstructions(const Profile::Function &A,
                            const Profile::Function &B);

  const Profile &P;
  std::vector<Profile::Index> Alike, Copies;
  /// These two are by the first of the functions that are alike.
  std::map<Profile::Index, std::vector<const Profile::Stack *>> StacksOf;
  std::map<Profile::Index, std::vector<Profile::Index>> Variants;
  std::map<uint16_t, Disassembler> Decoders;
  KeptSources Texts{P.Sources};
};

/// The line that \p Row counts for, as in `report --by line`, or null.
const Listing::Step *lineOf(const Listing &L, const Listing::Row &Row);

struct HotLine {
  const Listing::Step *Line = nullptr;
  const Listing::Row *Hottest = nullptr; ///< Of its instructions.
  uint64_t Weight = 0, Count = 0;
};

/// The first few. Scheduling and unrolling scatter the instructions of a line.
std::vector<HotLine> hottestLines(const Listing &L);

/// Prints what annotate() gave. Unless \p ShowCold, a cold stretch is one line.
void printAnnotation(const Profile &P, const Listing &L, bool ShowCold,
                     llvm::raw_ostream &OS);

} // namespace jitsight::tool

#endif // JITSIGHT_TOOLS_JITSIGHT_VIEWS_ANNOTATION_H
