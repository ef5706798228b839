//===- Manifest.h - What a process linked, field by field -------*- C++ -*-===//
//
// Profilers are given one flat name for each function, which cannot be taken
// apart again. The manifest has the fields themselves. Its records are notes in
// the dump. Images that have no dump beside them have a file of such records,
// and in release 0.2 every folder had one.
//
// A record is a 32-bit kind, the 32-bit size of the rest, and
// the rest in ORC's Simple Packed Serialization. A reader skips kinds that it
// does not know, and fields behind those that it knows.
//
//===----------------------------------------------------------------------===//

#ifndef JITSIGHT_LIB_FORMAT_MANIFEST_H
#define JITSIGHT_LIB_FORMAT_MANIFEST_H

#include "Model/CodeObject.h"
#include "Support/Bytes.h"

#include "llvm/Support/Error.h"

#include <variant>

namespace jitsight::manifest {

constexpr llvm::StringLiteral FileName = "manifest";

/// Where records are written.
enum class Carrier { File, Dump };

/// When and why a file stopped while its process went on. Times are on perf's
/// CLOCK_MONOTONIC, here and below.
struct Stop {
  static constexpr size_t MaxCause = 72, MaxRanges = 8;

  uint64_t Time = 0; ///< 0 if it has not stopped.
  std::string Cause;
  /// From its Time on, code in such a range may have been removed without a
  /// record, so no name there is certain.
  struct Range {
    uint64_t Time = 0, Start = 0, End = 0;
  };
  llvm::SmallVector<Range, 0> Stale; ///< By time.

  /// Whether one range has all of [Start, End) by \p Now.
  bool isStale(uint64_t Now, uint64_t Start, uint64_t End) const;
  /// Returns whether that changed anything.
  bool addStale(uint64_t Now, uint64_t Start, uint64_t End);
};

/// The first record. It alone is written again later, with the same size.
struct Process {
  uint32_t Pid = 0; ///< As the process sees it, like the ids of threads.
  uint64_t Time = 0;
  Stop Stopped;
  std::string WorkingFolder; ///< At that time, or empty.
};

/// Live from Time until it is removed, or until a later object overlaps it. It
/// has no details, and no functions that the filter left out. If it has an
/// image, that is imageName(Code.Id).
///
/// A forked child, or an output that starts late, adds the live objects again.
struct Addition {
  uint64_t Time = 0;
  uint32_t Thread = 0; ///< The one that linked it.
  CodeObject Code;
  /// For each function, the code index that it has if it is in the dump.
  llvm::SmallVector<uint64_t, 2> DumpIndices;
};

struct Removal {
  uint64_t Time = 0;
  uint64_t Id = 0;
};

using Entry = std::variant<Process, Addition, Removal>;

/// Starts a file that is no dump.
void appendMagic(Buffer &Out);
void appendProcess(Buffer &Out, Carrier In, const Process &P);
void appendAddition(Buffer &Out, Carrier In, uint64_t Time, uint32_t Thread,
                    const CodeObject &Code,
                    llvm::function_ref<bool(const Function &)> IsShown);
void appendRemoval(Buffer &Out, Carrier In, const Removal &R);

using Visitor = llvm::function_ref<void(Entry &&)>;

/// Visits the entries of a file, whose strings point into \p Bytes. A last
/// record that is cut off is no error, since the process may be writing it.
/// \p Done, at first 0, counts the bytes that earlier calls have read of a file
/// that grows.
llvm::Error read(llvm::StringRef Bytes, Visitor Visit, size_t *Done = nullptr);

/// The same for the \p Contents of a jitdump::Note. Returns false if it is
/// damaged.
bool readNote(llvm::StringRef Contents, Visitor Visit);

/// The name of an object's image in the folder of its process.
std::string imageName(uint64_t Id);

} // namespace jitsight::manifest

#endif // JITSIGHT_LIB_FORMAT_MANIFEST_H
