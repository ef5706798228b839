//===- GDBList.h - The list of GDB's JIT interface --------------*- C++ -*-===//
//
// LLDB watches only the first such list in a process, so we must share LLVM's.
// But LLVM guards it with a lock that we cannot take. It adds at the head, and
// touches only the neighbours of its own entries. So one permanent entry of
// ours goes in while the list is empty, and all others behind that, where LLVM
// never looks.
//
//===----------------------------------------------------------------------===//

#ifndef JITSIGHT_LIB_OUTPUT_GDBLIST_H
#define JITSIGHT_LIB_OUTPUT_GDBLIST_H

#include "Model/Output.h"

#include <map>

namespace jitsight {

/// These two are laid out as GDB's manual says.
struct GDBEntry {
  GDBEntry *Next = nullptr, *Previous = nullptr;
  const char *File = nullptr;
  uint64_t FileSize = 0;
};
struct GDBDescriptor {
  enum Action : uint32_t { None, Register, Unregister };
  uint32_t Version;
  Action LastAction;
  GDBEntry *Relevant, *First;
};

/// Our part of one list.
class GDBList {
public:
  explicit GDBList(llvm::StringRef EmptyFile) {
    Anchor.File = EmptyFile.data();
    Anchor.FileSize = EmptyFile.size();
  }

  /// Takes the first interface that it is offered, and a later one if that has
  /// been unloaded.
  void offer(DebuggerInterface Candidate);
  bool hasInterface() const { return Interface.Descriptor; }
  /// Otherwise only a debugger that is attached hears of our entries.
  bool isAnchored() const { return IsAnchored; }
  const GDBEntry *anchor() const { return &Anchor; }

  void insert(GDBEntry &Entry);
  void erase(GDBEntry &Entry);

private:
  GDBDescriptor *descriptor() const;
  void notify(GDBEntry &Entry, GDBDescriptor::Action Action);

  DebuggerInterface Interface = {};
  GDBEntry Anchor;
  bool IsAnchored = false;
};

/// The code that the host has announced itself. Its entries may be freed at any
/// time, so they are read through the kernel.
class HostAnnouncements {
public:
  /// Reads the entries that are new before \p Ours, and visits the start and
  /// the end of each section of code in them.
  void update(const GDBDescriptor *Descriptor, const GDBEntry *Ours,
              llvm::function_ref<void(uint64_t, uint64_t)> OnNew);
  bool covers(uint64_t Address) const;
  void forget(uint64_t Start, uint64_t End);

private:
  struct Section {
    uint64_t Start;
    const GDBEntry *Entry;
  };
  std::map<uint64_t, Section> ByEnd;
};

} // namespace jitsight

#endif // JITSIGHT_LIB_OUTPUT_GDBLIST_H
