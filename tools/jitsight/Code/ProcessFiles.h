//===- ProcessFiles.h - Follows the files of one process --------*- C++ -*-===//
//
// Finds a process's dump, manifest or perf map, and hands on what they have
// gained. A file that is whole is one that has stopped growing.
//
//===----------------------------------------------------------------------===//

#ifndef JITSIGHT_TOOLS_JITSIGHT_CODE_PROCESSFILES_H
#define JITSIGHT_TOOLS_JITSIGHT_CODE_PROCESSFILES_H

#include "Format/JitDumpReader.h"
#include "Format/Manifest.h"

#include "llvm/Support/MemoryBuffer.h"

namespace jitsight::tool {

/// Whether \p Folder has a manifest, as a file or in its dump.
bool hasManifest(llvm::StringRef Folder);

class ProcessFiles {
public:
  /// Records last as long as this object, and the rest for the call.
  struct Visitors {
    /// Those of the file `manifest` come first, and then the dump's in order.
    manifest::Visitor Entry;
    llvm::function_ref<void(const jitdump::Record &)> Record;
    llvm::function_ref<void(llvm::StringRef Name, uint64_t Address,
                            uint64_t Size)>
        MapLine;
  };

  /// See CodeIndex for these.
  ProcessFiles(llvm::StringRef Path, std::unique_ptr<llvm::MemoryBuffer> Bytes);
  llvm::Error update(const Visitors &Visit);
  llvm::Error checkWhole() const;
  std::vector<std::string> gaps() const;

  /// Empty if the path is a pipe.
  llvm::StringRef folder() const { return Folder; }
  bool isPerfMap() const {
    return llvm::StringRef(Main.Path).ends_with(".map");
  }
  /// Null until the dump's header has been read.
  const jitdump::Reader *dump() const { return Dump ? &*Dump : nullptr; }
  /// The record of the process as the dump has it now, and as `manifest` has.
  llvm::SmallVector<const manifest::Process *, 2> processes() const;

private:
  struct File {
    std::string Path;
    std::optional<uint64_t> Size; ///< When it was last read.
    std::optional<manifest::Process> Process;

    /// The bytes from \p Offset on, or null if the file has not grown.
    llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
    readIfGrown(uint64_t Offset);
  };

  llvm::Error updateMap(const Visitors &Visit);
  /// Gives the reader of the dump what that has gained.
  llvm::Error fetchDump();
  llvm::Error visitDump(const Visitors &Visit);
  llvm::Error visitManifest(const Visitors &Visit);
  bool isForeign(llvm::StringRef ManifestBytes) const;

  std::string Folder;
  File Main, Manifest; ///< Main is the dump or the map, if there is one.
  uint64_t MapRead = 0;
  size_t ManifestRead = 0;

  std::unique_ptr<llvm::MemoryBuffer> Given;
  bool IsGiven;
  std::vector<std::unique_ptr<llvm::MemoryBuffer>> DumpPieces;
  std::optional<jitdump::Reader> Dump;
  /// Why the last update did not reach the end of the dump, or "".
  std::string DumpFault;
  /// Why some of the manifest is not used, or "".
  std::string ManifestFault;
};

/// Whether \p Load is that of the function that the other arguments describe.
bool isLoadOf(const jitdump::Load &Load, llvm::StringRef Tier,
              llvm::StringRef Name, llvm::StringRef Label, uint64_t Address,
              uint64_t Size);

} // namespace jitsight::tool

#endif // JITSIGHT_TOOLS_JITSIGHT_CODE_PROCESSFILES_H
