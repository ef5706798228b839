//===- CodeIndex.h - The JIT code of one process ----------------*- C++ -*-===//
//
// A process leaves its code in a dump and in images, and says in its manifest
// what each function is. This joins the three. Other producers have only a dump
// or a perf map, and only for their code is anything guessed from a name.
//
//===----------------------------------------------------------------------===//

#ifndef JITSIGHT_TOOLS_JITSIGHT_CODE_CODEINDEX_H
#define JITSIGHT_TOOLS_JITSIGHT_CODE_CODEINDEX_H

#include "Code/Function.h"
#include "Code/LinkedELF.h"
#include "Code/ProcessFiles.h"

#include "llvm/Support/StringSaver.h"

#include <deque>
#include <map>
#include <set>

namespace jitsight::tool {

/// Strings are the user's, and need not be printable. They live as long as the
/// index, and so do objects and functions. After an error, what was read before
/// it stays.
class CodeIndex {
public:
  /// Where the functions come from. A later kind knows more.
  enum Origin { PerfMap, Dump, Manifest };

  /// What one link produced. The functions that no manifest lists share one
  /// object for each tier that their names suggest, which has no other field.
  struct Object {
    llvm::StringRef Name, Tier, Label, JITDylib;
    bool IsListed = false;
    uint64_t Id = 0, Time = 0;
    uint32_t Thread = 0;
    CompileTimes Times;
    SectionSizes Sizes;
    size_t First = 0, Count = 0; ///< Its functions.
  };

  /// What a dump has for a function.
  struct Dumped {
    llvm::StringRef Code;
    std::optional<jitdump::LineTable> Lines;
    std::optional<jitdump::Unwinding> Unwinding;
  };

  /// If no manifest lists it, a label stays in the name, and IsStub is a guess.
  struct Function : FunctionEntry {
    size_t Number = 0; ///< Its place in functions().
    const CodeIndex::Object *Owner = nullptr;
    /// The ELF file that may have its code and its DWARF, if any.
    llvm::StringRef ImagePath;
    std::optional<Dumped> InDump;
  };

  /// What happened to Count functions from First on.
  struct Change {
    enum { Add, Move, Remove } Kind = Add;
    uint64_t Time = 0;
    size_t First = 0, Count = 0;
    uint64_t NewAddress = 0;
  };

  /// \p Path is a process's folder, its dump, one of its images, or a perf map
  /// whose name ends in ".map". A dump that has been read, perhaps from a pipe,
  /// comes with its \p Bytes. Nothing is known before update().
  explicit CodeIndex(llvm::StringRef Path,
                     std::unique_ptr<llvm::MemoryBuffer> Bytes = nullptr)
      : Files(Path, std::move(Bytes)) {}

  /// Reads what the files have gained. Fails if the dump is broken, but a last
  /// record that is cut off may yet be completed.
  llvm::Error update();
  /// For files that will grow no more: explains why not all of the dump was
  /// read.
  llvm::Error checkWhole() const { return Files.checkWhole(); }
  /// Warnings of a file that stopped early, or a manifest that was of no use.
  std::vector<std::string> gaps() const { return Files.gaps(); }

  /// Returns its functions. With \p IsKept, the file is not opened again.
  llvm::Expected<std::vector<const Function *>>
  addImage(std::unique_ptr<llvm::MemoryBuffer> Buffer, bool IsKept);
  /// \p Code is what the relocatable object \p Buffer holds, with offsets in
  /// the file for addresses. The index can have nothing else.
  const Object &addUnlinked(const CodeObject &Code,
                            std::unique_ptr<llvm::MemoryBuffer> Buffer);

  /// Empty if the path is a pipe.
  llvm::StringRef folder() const { return Files.folder(); }
  Origin origin() const;
  uint16_t machine() const { return Machine; }
  bool isLittleEndian() const {
    return !Files.dump() || Files.dump()->isLittleEndian();
  }
  /// As the process saw it, or 0.
  uint32_t pid() const;
  /// When the manifest was begun, or 0.
  uint64_t startTime() const;
  /// That of the process at that time, or empty.
  llvm::StringRef workingFolder() const;
  /// Whether changes have times, on CLOCK_MONOTONIC.
  bool hasTimes() const;
  /// Whether a file that stopped may have missed, by the time \p Now, the
  /// removal of what came to \p Address at the time \p Since.
  bool mayBeStale(uint64_t Address, uint64_t Since, uint64_t Now) const {
    return llvm::any_of(Stops, [&](const manifest::Stop &S) {
      return Since <= S.Time && S.isStale(Now, Address, Address + 1);
    });
  }

  /// These only grow, in the order of the files. Stubs are functions here.
  const std::deque<Function> &functions() const { return Functions; }
  const std::vector<Change> &changes() const { return Changes; }
  const Object *findObject(uint64_t Id) const;
  /// Whether any function starts at \p Address, at any time.
  bool hasFunctionAt(uint64_t Address) const;
  /// The function that holds \p Address, or null. Where the address was reused,
  /// it is the one that was linked nearest to \p Near.
  const Function *functionAt(uint64_t Address, const Function &Near) const;

  /// From the dump, or else the image. Empty if neither has it.
  llvm::StringRef code(const Function &F);
  /// Null if there is none. It stays open until closeImagesBut().
  LinkedELF *image(const Function &F);
  /// A process may have more images than can be mapped at once.
  void closeImagesBut(const Function &F);
  /// The bytes of the file that has the DWARF of \p F, or null.
  std::unique_ptr<llvm::MemoryBuffer> readImage(const Function &F) const;

private:
  void addRecord(const jitdump::Record &R);
  void addLoad(const jitdump::Load &L, uint64_t Time, const Dumped &D);
  void addListed(const manifest::Addition &A);
  void addObject(Object &O, const CodeObject &Code, llvm::StringRef ImagePath);
  Function &addGuessed(llvm::StringRef Shown, uint64_t Address, uint64_t Size,
                       uint64_t Time);
  Function &addFunction(const Object &Owner, uint64_t Address, uint32_t Size);

  ProcessFiles Files;
  uint16_t Machine = HostMachine;
  llvm::SmallVector<manifest::Stop, 0> Stops;

  std::deque<Function> Functions;
  std::map<uint64_t, Object> Objects;
  std::map<llvm::StringRef, Object> GuessedTiers;
  std::vector<Change> Changes;
  std::set<std::pair<uint64_t, size_t>> Starts; ///< Addresses and numbers.

  /// By code index. Other producers may reuse one: the last use counts.
  std::map<uint64_t, Function *> Listed, Unlisted;
  /// The unlisted functions that images may have, by address, size and the name
  /// that was shown.
  std::map<std::tuple<uint64_t, uint64_t, std::string>, Function *> ByPlace;
  Dumped Pending; ///< What precedes the next load record.

  std::map<llvm::StringRef, std::unique_ptr<LinkedELF>> Images;
  std::unique_ptr<llvm::MemoryBuffer> KeptELF; ///< It may come from a pipe.
  bool IsUnlinked = false;
  llvm::BumpPtrAllocator Arena;
  llvm::StringSaver Strings{Arena};
};

} // namespace jitsight::tool

#endif // JITSIGHT_TOOLS_JITSIGHT_CODE_CODEINDEX_H
