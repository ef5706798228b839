//===- Writer.h - Writes a perf.data ----------------------------*- C++ -*-===//
//
// What is written has one event. Its samples have an address, a thread, a time
// and a period, and whichever of a call chain, registers and a copy of the
// stack the event asks for.
//
//===----------------------------------------------------------------------===//

#ifndef JITSIGHT_TOOLS_JITSIGHT_PERF_WRITER_H
#define JITSIGHT_TOOLS_JITSIGHT_PERF_WRITER_H

#include "Perf/Records.h"
#include "Support/Process.h"

#include <memory>

namespace jitsight::tool {

namespace perf {

/// Appends to a file, and keeps the first error.
class OutputFile {
public:
  explicit OutputFile(std::string Path);

  void write(llvm::StringRef Bytes) { writeAt(Size, Bytes); }
  void writeAt(uint64_t Offset, llvm::StringRef Bytes);
  uint64_t size() const { return Size; }
  bool isGood() const { return !Problem; }
  llvm::Error error() const;

private:
  std::string Path;
  Descriptor File;
  uint64_t Size = 0;
  std::error_code Problem;
};

/// Writes as `perf record -z -o -` does, so a file that was never finished
/// lacks nothing but its last records.
class StreamWriter {
public:
  /// The samples must be of the first event of \p Of.
  StreamWriter(std::string Path, const Session &Of);
  ~StreamWriter();

  void add(const Record &R);
  /// No record that is added from now on is older than the round before.
  void endRound();
  void flush();

  const OutputFile &file() const { return Out; }

private:
  struct Compressor;

  OutputFile Out;
  std::string Pending;
  std::unique_ptr<Compressor> Zstd;
};

/// Writes the kind of file that all of perf's tools and samply read. A sample
/// of an event that copies the stack must come with its whole chain instead.
class FileWriter {
public:
  explicit FileWriter(std::string Path);

  /// Takes records in the order of time.
  void add(const Record &R);
  llvm::Error finish(const Session &Of, const Event &Sampled);

private:
  OutputFile Out;
  std::string Pending;
};

} // namespace perf

} // namespace jitsight::tool

#endif // JITSIGHT_TOOLS_JITSIGHT_PERF_WRITER_H
