//===- InputFile.h - Opens the files that a user names ----------*- C++ -*-===//
//
// Every error here names the file, the cause and the next step.
//
//===----------------------------------------------------------------------===//

#ifndef JITSIGHT_TOOLS_JITSIGHT_CODE_INPUTFILE_H
#define JITSIGHT_TOOLS_JITSIGHT_CODE_INPUTFILE_H

#include "Format/JitDumpReader.h"

#include "llvm/Support/MemoryBuffer.h"

namespace jitsight::tool {

/// Maps a file that is not empty, or reads stdin for "-". \p Wanted is what the
/// user should name: "a statistics file". The buffer need not end in a NUL.
llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
openInput(llvm::StringRef Path, llvm::StringRef Wanted);

/// Lets go of the memory that reading a large, mapped file has taken.
void releasePages(const llvm::MemoryBuffer &Buffer);

/// A name or a symbol from a file: demangled, as perf shows it, and printable.
std::string readableName(llvm::StringRef Name);

/// What openInput() should ask for in place of a bad jitdump.
constexpr llvm::StringLiteral WantedDump =
    "a jit-<pid>.dump file, as a run with JITSIGHT=jitdump leaves in "
    "/tmp/jitted-<pid>-*/";

/// Visits the \p Records of \p Buffer, which need not fit in memory. Returns a
/// jitdump::ReadError at the first that is cut off or broken.
llvm::Error
forEachRecordIn(const llvm::MemoryBuffer &Buffer, jitdump::Reader &Records,
                llvm::function_ref<void(const jitdump::Record &)> Visit);

/// Turns a jitdump::ReadError into a message for the user.
llvm::Error explainDumpError(llvm::StringRef Path, llvm::Error E);

/// A jitdump whose header has been read.
class DumpFile {
public:
  static llvm::Expected<DumpFile> open(llvm::StringRef Path);

  const jitdump::FileHeader &header() const { return Start.header(); }
  bool isLittleEndian() const { return Start.isLittleEndian(); }

  /// Visits the records up to the end, or up to the first one that is cut off
  /// or broken. They stay valid as long as this object.
  llvm::Error
  forEachRecord(llvm::function_ref<void(const jitdump::Record &)> Visit) const;

private:
  DumpFile(std::unique_ptr<llvm::MemoryBuffer> Buffer,
           const jitdump::Reader &Start)
      : Buffer(std::move(Buffer)), Start(Start) {}

  std::unique_ptr<llvm::MemoryBuffer> Buffer;
  jitdump::Reader Start;
};

} // namespace jitsight::tool

#endif // JITSIGHT_TOOLS_JITSIGHT_CODE_INPUTFILE_H
