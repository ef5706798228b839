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

#define JITSIGHT_EXPORTER(Id) extern const Exporter Id##Exporter;
#include "Export/Exporters.def"

llvm::ArrayRef<Exporter> exporters();

} // namespace jitsight::tool

#endif // JITSIGHT_TOOLS_JITSIGHT_EXPORT_EXPORTERS_H
