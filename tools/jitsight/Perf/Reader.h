//===- Reader.h - Reads a perf.data in the order of time --------*- C++ -*-===//
//
// The format is described in Linux's tools/perf/Documentation. Each CPU has a
// buffer of its own, and perf copies them out in rounds. So a record is held
// back until a whole later round shows that no earlier one can come.
//
//===----------------------------------------------------------------------===//

#ifndef JITSIGHT_TOOLS_JITSIGHT_PERF_READER_H
#define JITSIGHT_TOOLS_JITSIGHT_PERF_READER_H

#include "Perf/Decoder.h"

#include "llvm/Support/Error.h"

#include <functional>
#include <memory>

namespace jitsight::tool {

namespace perf {

/// Whether \p Bytes starts as a perf.data does, in either byte order.
bool looksLikePerfData(llvm::StringRef Bytes);

/// After an error, finish() still delivers what came before it.
class Reader {
public:
  /// A record's views are valid during the call only.
  using Visitor = std::function<void(const Record &)>;

  explicit Reader(Visitor Visit);
  ~Reader();

  const Session &session() const { return Layouts.session(); }

  /// Called after every few megabytes that were looked at, with how much of a
  /// file has been delivered.
  std::function<void(uint64_t)> OnProgress = [](uint64_t) {};
  /// zstd allocates the window that the data names. `perf record -z22` needs
  /// 128 MiB.
  int MaxWindowLog = 27;

  /// Reads a whole file, which must stay until finish() has returned.
  llvm::Error readFile(llvm::StringRef Bytes);
  /// Delivers the records that are still held back.
  void finish();

private:
  struct Held {
    uint64_t Time;
    llvm::StringRef Bytes;
    std::unique_ptr<char[]> Copy;
  };
  struct Decompressor;
  enum Storage { Lasting, Decompressed };

  llvm::Error readEvents(llvm::StringRef File, uint64_t EntrySize,
                         llvm::StringRef Table);
  /// Leaves in \p Bytes a last record that is not whole.
  llvm::Error readRecords(llvm::StringRef &Bytes, Storage Kind);
  llvm::Error readRecord(llvm::StringRef Bytes, Storage Kind);
  llvm::Error decompress(llvm::StringRef Bytes);
  void deliver(uint64_t UpTo);
  void visit(const Record &R, llvm::StringRef Bytes);
  /// Delivers the samples of a thread that wait for a chain, with that of \p
  /// Late.
  void release(uint32_t Tid, const DeferredChain &Late = {});
  void countWork(uint64_t Size);

  Visitor Visit;
  Decoder Layouts;
  std::vector<Held> Queue;
  /// By thread, the cookie and the samples whose chain is yet to come.
  std::map<uint32_t, std::pair<uint64_t, std::vector<std::string>>> Waiting;
  /// The latest time so far, and at the end of the last round.
  uint64_t Latest = 0, LatestOfLastRound = 0;
  uint64_t Delivered = 0, Work = 0;
  uint64_t ToSkip = 0; ///< Data that follows a record and is not counted in it.
  std::unique_ptr<Decompressor> Zstd;
};

} // namespace perf

} // namespace jitsight::tool

#endif // JITSIGHT_TOOLS_JITSIGHT_PERF_READER_H
