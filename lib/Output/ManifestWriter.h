//===- ManifestWriter.h - A file with the manifest's records ----*- C++ -*-===//

#ifndef JITSIGHT_LIB_OUTPUT_MANIFESTWRITER_H
#define JITSIGHT_LIB_OUTPUT_MANIFESTWRITER_H

#include "Format/Manifest.h"
#include "Output/Context.h"
#include "Output/ShownObject.h"

namespace jitsight {

/// The dump, or the file `manifest` of images that have no dump beside them.
class ManifestWriter {
public:
  ManifestWriter(OutputContext &Context, manifest::Carrier In)
      : Context(Context), In(In) {}

  /// Creates the file, and writes what Records has and the process's record.
  /// On error there is no file.
  llvm::Error open(const llvm::Twine &Name, uint64_t Time);
  /// Whether it is open, and in the folder that new files go to.
  bool isInFolder() const;

  /// Puts the object's record into Records, and begins a group in the file.
  void list(const ShownObject &Object, uint64_t Time);
  llvm::Error flush() { return File->append(Records, Context.Budget); }

  /// These do nothing without a file. After stop() they only rewrite the
  /// process's record, which takes no room that the file does not have.
  llvm::Error remove(const Commit &C);
  void stop(llvm::StringRef Cause);

  OutputFile::Pointer File; ///< Null before open().
  Batch Records;

private:
  void rewriteProcess();

  OutputContext &Context;
  manifest::Carrier In;
  manifest::Process Process;
  uint64_t ProcessOffset = 0;
  uint64_t NewestListed = 0; ///< An object's id. They count upwards.
};

} // namespace jitsight

#endif // JITSIGHT_LIB_OUTPUT_MANIFESTWRITER_H
