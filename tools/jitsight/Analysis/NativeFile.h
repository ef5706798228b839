//===- NativeFile.h - A mapped program or library ---------------*- C++ -*-===//

#ifndef JITSIGHT_TOOLS_JITSIGHT_ANALYSIS_NATIVEFILE_H
#define JITSIGHT_TOOLS_JITSIGHT_ANALYSIS_NATIVEFILE_H

#include "Analysis/Draft.h"
#include "Unwind/RuleTable.h"

namespace jitsight::tool {

/// Is opened when it is first needed, and only if it is what was sampled.
class NativeFile {
public:
  NativeFile(Draft &D, const perf::Session &Session, const perf::Mapping &M);

  /// Whether the bytes of a mapping of \p Path could be a program's or a
  /// library's, as opposed to memory that a JIT writes to.
  static bool isFileName(llvm::StringRef Path);

  /// Whether it is there, and is a program or a library.
  bool isProgram() {
    open();
    return File != nullptr;
  }

  /// Returns null if the file is there, but is no program or library.
  const Site *siteAt(uint64_t Offset);
  /// The name of the function that starts at \p Offset, or nothing.
  std::string nameAt(uint64_t Offset);
  /// The same for an address in the file.
  std::string nameAtAddress(uint64_t Address);

  /// A function that has sites, in a file that has DWARF.
  struct Visited {
    const LinkedELF::Symbol *Symbol = nullptr;
    std::vector<uint64_t> Offsets; ///< Of the sites, from its start.
  };
  std::map<Profile::Index, Visited> &visited() { return WithLines; }
  /// Null if it is not there.
  LinkedELF *file() const { return File.get(); }

private:
  void open();
  bool isWhatWasSampled() const;
  std::unique_ptr<LinkedELF> findElsewhere() const;
  llvm::StringRef wantedBuildId() const;
  bool startsFiber(uint64_t Address);
  Profile::Index functionFor(const LinkedELF::Symbol *Symbol);
  Site &makeSite(uint64_t Offset);

  Draft &D;
  const perf::Session &Session;
  std::string Path, BuildId;
  uint64_t Inode;
  /// The first process that mapped it, and where.
  uint32_t Pid;
  uint64_t Start, End;
  bool IsOpened = false, IsData = false, HasLines = false;
  std::unique_ptr<LinkedELF> File;
  std::optional<RuleTable> Rules;
  llvm::DenseMap<uint64_t, const Site *> Sites;
  llvm::DenseMap<const LinkedELF::Symbol *, Profile::Index> Functions;
  std::map<Profile::Index, Visited> WithLines;
};

/// Whether \p Name is that of a file which `perf inject` or the image output
/// made of JIT code.
bool isInjectedName(llvm::StringRef Name);
bool isImageName(llvm::StringRef Name);

} // namespace jitsight::tool

#endif // JITSIGHT_TOOLS_JITSIGHT_ANALYSIS_NATIVEFILE_H
