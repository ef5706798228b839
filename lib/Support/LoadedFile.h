//===- LoadedFile.h - A program or library in this process ------*- C++ -*-===//
//
// Uses libc only and allocates nothing, so that it works inside the dynamic
// loader, before any constructor has run.
//
//===----------------------------------------------------------------------===//

#ifndef JITSIGHT_LIB_SUPPORT_LOADEDFILE_H
#define JITSIGHT_LIB_SUPPORT_LOADEDFILE_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/StringRef.h"

#include <optional>

namespace jitsight {

/// Where a symbol is in this process. Null if it was not found.
struct SymbolPlace {
  void *Address = nullptr;
  size_t Size = 0;
};

/// An Elf64_Phdr. The macros of <elf.h> would break LLVM's ELF.h.
struct FileSegment {
  uint32_t Type, Flags;
  uint64_t Offset, Address, PhysicalAddress, FileSize, Size, Alignment;
};

class LoadedFile {
public:
  LoadedFile() = default;

  /// \p Visit runs under the loader's lock, and must not load anything.
  static void forEach(llvm::function_ref<void(const LoadedFile &)> Visit);
  static std::optional<LoadedFile> containing(const void *Address);

  bool isProgram() const { return !*Name; }
  /// One that can be opened.
  const char *path() const { return isProgram() ? "/proc/self/exe" : Name; }
  /// Without its folder.
  const char *name() const;
  uintptr_t base() const { return Base; }
  llvm::ArrayRef<FileSegment> segments() const { return Segments; }
  bool contains(const void *Address) const { return segmentOf(Address); }
  /// Whether the segment at \p Address has \p Flag, such as PF_X.
  bool hasFlag(const void *Address, uint32_t Flag) const {
    const FileSegment *Segment = segmentOf(Address);
    return Segment && (Segment->Flags & Flag);
  }

  SymbolPlace findExport(llvm::StringRef Symbol) const;
  bool importsAny(llvm::function_ref<bool(const char *)> IsMeant) const;

  /// Offers \p Accept each place of \p Text in the file's constants, until it
  /// takes one. It is given the rest of that segment.
  bool findConstant(llvm::StringRef Text,
                    llvm::function_ref<bool(llvm::StringRef)> Accept) const;

  /// The same for each place in the file that holds \p Value.
  bool findPointer(const void *Value,
                   llvm::function_ref<bool(void **)> Accept) const;

  /// Changes one pointer, also in read-only memory. Other threads may be
  /// reading it, but none may be calling this for the same file.
  bool writePointer(void **Slot, void *Value) const;

  /// Replaces \p Old in all vtables and other constant tables. Returns whether
  /// any had it.
  bool replaceEverywhere(void *Old, void *New) const;

  /// Sends this file's calls of the imported function \p Symbol to \p Target.
  void redirectImport(llvm::StringRef Symbol, void *Target) const;

private:
  const FileSegment *findSegment(uint32_t Type) const;
  const FileSegment *segmentOf(const void *Address) const;
  uint64_t dynamicValue(int64_t Tag) const;
  template <typename T> const T *dynamicTable(int64_t Tag) const;

  const char *Name = "";
  uintptr_t Base = 0;
  llvm::ArrayRef<FileSegment> Segments;
};

/// The slot of \p VTable that holds \p Function, or null.
void **findSlot(SymbolPlace VTable, const void *Function);

} // namespace jitsight

#endif // JITSIGHT_LIB_SUPPORT_LOADEDFILE_H
