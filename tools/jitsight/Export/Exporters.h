//===- Exporters.h - The formats that report can write ----------*- C++ -*-===//

#ifndef JITSIGHT_TOOLS_JITSIGHT_EXPORT_EXPORTERS_H
#define JITSIGHT_TOOLS_JITSIGHT_EXPORT_EXPORTERS_H

#include "Profile/Profile.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/raw_ostream.h"

namespace jitsight::tool {

struct Exporter {
  llvm::StringRef Flag, Help;
  /// If the flag takes the name of a file, an example of one. If not, this is
  /// empty, and the format goes to standard output.
  llvm::StringRef ExampleFile;
  /// \p Runs is one profile, or if the format can compare, an old and a new
  /// one.
  void (*Print)(llvm::ArrayRef<const Profile *> Runs, llvm::raw_ostream &OS);
  bool CanCompare = false;
};

extern const Exporter PageExporter, FoldedExporter, PprofExporter;

inline constexpr const Exporter *Exporters[] = {&PageExporter, &FoldedExporter,
                                                &PprofExporter};

} // namespace jitsight::tool

#endif // JITSIGHT_TOOLS_JITSIGHT_EXPORT_EXPORTERS_H
