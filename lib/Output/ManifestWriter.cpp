//===- ManifestWriter.cpp - A file with the manifest's records ------------===//

#include "Output/ManifestWriter.h"
#include "Support/ProcFS.h"

using namespace llvm;

namespace jitsight {

Error ManifestWriter::open(const Twine &Name, uint64_t Time) {
  Process = {Context.Process.pid(), Time, {}, workingFolder()};
  ProcessOffset = Records.Bytes.size();
  manifest::appendProcess(Records.Bytes, In, Process);
  Records.endRecord();
  File.reset();
  Error E = Context.createFile(Name, OutputFile::Lasting).moveInto(File);
  if (!E)
    E = flush();
  Records.clear();
  if (E && File)
    std::exchange(File, nullptr)->removeFromDisk();
  return E;
}

bool ManifestWriter::isInFolder() const {
  return File && !Context.folder().empty() &&
         StringRef(File->path()).starts_with(Context.folder());
}

void ManifestWriter::list(const ShownObject &Object, uint64_t Time) {
  File->beginGroup();
  NewestListed = std::max(NewestListed, Object.Code.Id);
  manifest::appendAddition(Records.Bytes, In, Time, threadId(Process.Pid),
                           Object.Code,
                           [&](const Function &F) { return Object.shows(F); });
  Records.endRecord();
}

Error ManifestWriter::remove(const Commit &C) {
  if (!File)
    return Error::success();
  manifest::Stop &Stop = Process.Stopped;
  if (!Stop.Time) {
    if (!ShownObject(C.Code, Context.Options).showsAny())
      return Error::success();
    manifest::appendRemoval(Records.Bytes, In, {C.Time, C.Code.Id});
    Records.endRecord();
    Error E = flush();
    if (!E)
      return E;
    // The stop that follows must cover this removal too.
    Stop.addStale(C.Time, C.Code.start(), C.Code.end());
    return E;
  }
  // The few ranges are for the code that the file names.
  if (C.Code.Id <= NewestListed &&
      Stop.addStale(C.Time, C.Code.start(), C.Code.end()))
    rewriteProcess();
  return Error::success();
}

void ManifestWriter::stop(StringRef Cause) {
  if (!File)
    return;
  Process.Stopped.Time = Context.Process.now();
  Process.Stopped.Cause = Cause;
  rewriteProcess();
}

/// The user has been warned of this file already.
void ManifestWriter::rewriteProcess() {
  SmallVector<char, 0> Bytes;
  manifest::appendProcess(Bytes, In, Process);
  consumeError(File->overwrite(ProcessOffset, Bytes));
}

} // namespace jitsight
