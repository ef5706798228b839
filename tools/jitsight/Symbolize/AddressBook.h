//===- AddressBook.h - What has been at an address --------------*- C++ -*-===//
//
// A log has no times that could be trusted, and seldom a process id. So every
// function counts that any of the processes ever had at an address.
//
//===----------------------------------------------------------------------===//

#ifndef JITSIGHT_TOOLS_JITSIGHT_SYMBOLIZE_ADDRESSBOOK_H
#define JITSIGHT_TOOLS_JITSIGHT_SYMBOLIZE_ADDRESSBOOK_H

#include "Code/SourceLines.h"

#include <map>

namespace jitsight::tool {

enum class AddressKind {
  Exact,
  /// Of a frame that may be a caller. If a call ends there, that is described.
  Frame,
};

class AddressBook {
public:
  /// Each of \p Places is anything that findProcessFolders() takes.
  explicit AddressBook(std::vector<std::string> Places)
      : Places(std::move(Places)) {}

  /// Reads what the places have gained, which is all at the first call.
  void update();
  bool empty() const { return BySize.empty(); }

  /// Such as "scan+0x14 at rows.c:7". Empty if no JIT code was there. Valid
  /// until the next call.
  llvm::StringRef describe(uint64_t Address, AddressKind Kind);

  std::vector<llvm::StringRef> foldersOfUse() const;
  /// What the files lack: of every process, or of those that were of use.
  std::vector<std::string> gaps(bool OfAll) const;

private:
  struct Process {
    explicit Process(llvm::StringRef Folder) : Index(Folder) {}

    CodeIndex Index;
    SourceLines Lines{Index};
    std::map<size_t, std::vector<SourceSpan>> Spans; ///< By function.
    size_t NumKnown = 0;
    std::string Damage;
    bool WasUsed = false;
  };
  struct Occupant {
    Process *Home;
    const CodeIndex::Function *Function;
  };

  std::vector<Occupant> occupantsOf(uint64_t Address) const;
  std::string describeIn(Occupant O, uint64_t Address, AddressKind Kind);
  std::string describeAll(uint64_t Address, AddressKind Kind);

  std::vector<std::string> Places;
  std::map<std::string, Process> Processes;
  /// By the next power of two, and then by start. Functions overlap, and this
  /// bounds how far before an address one can begin.
  std::map<uint64_t, std::multimap<uint64_t, Occupant>> BySize;
  std::map<std::pair<uint64_t, AddressKind>, std::string> Recent;
};

} // namespace jitsight::tool

#endif // JITSIGHT_TOOLS_JITSIGHT_SYMBOLIZE_ADDRESSBOOK_H
