//===- JitDumpReader.h - Reads any producer's jitdump -----------*- C++ -*-===//
//
// Reads one record at a time, in either byte order. It allocates nothing, and
// checks every length and count against the bytes that are there. Records are
// views into those bytes, with their fields in the host's byte order.
//
//===----------------------------------------------------------------------===//

#ifndef JITSIGHT_LIB_FORMAT_JITDUMPREADER_H
#define JITSIGHT_LIB_FORMAT_JITDUMPREADER_H

#include "Format/JitDump.h"

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <optional>
#include <variant>

namespace jitsight::jitdump {

/// The only kind of error that the reader returns.
class ReadError : public llvm::ErrorInfo<ReadError> {
public:
  enum Cause {
    NotAJitDump,
    Incomplete, ///< More bytes could make it valid, as in a file that grows.
    Broken,     ///< No further bytes could.
  };

  ReadError(Cause Why, uint64_t Offset, const llvm::Twine &Detail)
      : Why(Why), Offset(Offset), Detail(Detail.str()) {}

  Cause cause() const { return Why; }
  /// Where the header or record starts. All that comes before it was read.
  uint64_t offset() const { return Offset; }

  void log(llvm::raw_ostream &OS) const override;
  std::error_code convertToErrorCode() const override;

  static char ID;

private:
  Cause Why;
  uint64_t Offset;
  std::string Detail;
};

struct Load : LoadRecord {
  llvm::StringRef Name;
  /// The last CodeSize bytes of the record, which is where perf looks.
  llvm::StringRef Code;
  /// What lies between the name and Code.
  llvm::StringRef Gap;
};

struct LineEntry : DebugEntry {
  llvm::StringRef File;
};

struct LineTable : DebugInfoRecord {
  llvm::StringRef Entries;
  bool Swapped;

  void forEach(llvm::function_ref<void(const LineEntry &)> Visit) const;
};

struct Unwinding : UnwindingRecord {
  /// UnwindingSize bytes, at least EHFrameHeaderSize, in the file's byte order.
  llvm::StringRef Data;
};

/// See NoteTag.
struct Note {
  llvm::StringRef Contents; ///< For manifest::readNote().
};

struct Record {
  uint64_t Offset;
  RecordHeader Header;
  /// Empty for Close, and for kinds that are not known.
  std::variant<std::monostate, Load, MoveRecord, LineTable, Unwinding, Note>
      Body;
};

/// Whether \p Bytes starts with the magic number, or with a part of it and
/// then ends.
bool looksLikeJitDump(llvm::StringRef Bytes);

class Reader {
public:
  /// Reads the header, and accepts any version and flags. \p Bytes must outlive
  /// the reader and its records.
  static llvm::Expected<Reader> create(llvm::StringRef Bytes);

  const FileHeader &header() const { return Header; }
  bool isLittleEndian() const;

  /// Returns no record at the end of the file, or where only zeros are left, as
  /// in a file that was allocated ahead. An error does not move the reader.
  llvm::Expected<std::optional<Record>> next();

  /// Where in the file the next record starts.
  uint64_t offset() const { return Offset; }
  /// Goes on in a file that has grown. \p Bytes are those from offset() on.
  void resume(llvm::StringRef Bytes) { Rest = Bytes; }

private:
  Reader(llvm::StringRef Bytes, const FileHeader &Header, bool Swapped)
      : Rest(Bytes.drop_front(Header.Size)), Header(Header), Swapped(Swapped),
        Offset(Header.Size) {}

  llvm::StringRef Rest;
  FileHeader Header;
  bool Swapped;
  uint64_t Offset;
};

} // namespace jitsight::jitdump

#endif // JITSIGHT_LIB_FORMAT_JITDUMPREADER_H
