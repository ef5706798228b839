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
  void (*Print)(const Profile &P, llvm::raw_ostream &OS);
  /// For --diff. Null if the format cannot hold two profiles.
  void (*PrintBoth)(const Profile &Old, const Profile &New,
                    llvm::raw_ostream &OS) = nullptr;
};

#define JITSIGHT_EXPORTER(Id) extern const Exporter Id##Exporter;
#include "Export/Exporters.def"

llvm::ArrayRef<Exporter> exporters();

} // namespace jitsight::tool

#endif // JITSIGHT_TOOLS_JITSIGHT_EXPORT_EXPORTERS_H
