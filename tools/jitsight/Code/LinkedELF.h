//===- LinkedELF.h - A program, library or image on disk --------*- C++ -*-===//

#ifndef JITSIGHT_TOOLS_JITSIGHT_CODE_LINKEDELF_H
#define JITSIGHT_TOOLS_JITSIGHT_CODE_LINKEDELF_H

#include "llvm/Object/ELF.h"
#include "llvm/Support/Allocator.h"
#include "llvm/Support/MemoryBuffer.h"

#include <optional>

namespace jitsight::tool {

/// A linked, 64-bit, little-endian file. What is damaged counts as missing.
class LinkedELF {
public:
  struct Symbol {
    uint64_t Address = 0, Size = 0;
    llvm::StringRef Name;
    bool IsPLT = false;
  };

  struct Words {
    uint64_t Address = 0;
    std::vector<uint64_t> Values;
  };

  /// Returns null unless \p Path is such a file.
  static std::unique_ptr<LinkedELF> open(const llvm::Twine &Path);
  /// The same for a user's file, which must have its section headers.
  static llvm::Expected<std::unique_ptr<LinkedELF>>
  copy(llvm::MemoryBufferRef Bytes);
  /// The kernel's code in this process, or null.
  static std::unique_ptr<LinkedELF> ownVDSO();

  /// Writable, as libelf asks, but private.
  llvm::MutableArrayRef<char> bytes() const { return Buffer->getBuffer(); }
  uint64_t entry() const { return File.getHeader().e_entry; }
  uint16_t machine() const { return File.getHeader().e_machine; }
  llvm::StringRef buildId() const;
  bool hasSection(llvm::StringRef Name) const { return section(Name); }

  /// The address and the bytes of a section that is loaded, or no bytes.
  std::pair<uint64_t, llvm::StringRef> contents(llvm::StringRef Name) const;
  /// A section of pointers, as it would be if the file were loaded at 0. What
  /// points into another file is 0.
  Words relocatedWords(llvm::StringRef Name) const;

  /// The address of the byte at \p Offset, if that is in a segment of code.
  std::optional<uint64_t> codeAddress(uint64_t Offset) const;
  /// Empty unless all of it is in the file.
  llvm::StringRef code(uint64_t Address, uint64_t Size) const;
  bool isInPLT(uint64_t Address) const;

  /// Visits the functions with a size in the file's own full symbol table.
  void forEachFunction(llvm::function_ref<void(const Symbol &)> Visit) const;
  /// The function whose bytes include \p Address, or null. Also looks in the
  /// file of the same build id below /usr/lib/debug.
  const Symbol *findSymbol(uint64_t Address);
  /// This file or that one, whichever has DWARF, or null.
  const LinkedELF *withDebugInfo();

private:
  using Format = llvm::object::ELF64LE;

  LinkedELF(std::unique_ptr<llvm::WritableMemoryBuffer> Buffer,
            llvm::object::ELFFile<Format> File);
  static std::unique_ptr<LinkedELF>
  create(std::unique_ptr<llvm::WritableMemoryBuffer> Buffer);

  const Format::Shdr *section(llvm::StringRef Name) const;
  void readSymbols();
  void addPLTSymbols();
  void addPassSymbols();

  std::unique_ptr<llvm::WritableMemoryBuffer> Buffer;
  llvm::object::ELFFile<Format> File;
  llvm::ArrayRef<Format::Phdr> Segments;
  llvm::ArrayRef<Format::Shdr> Sections;
  llvm::SmallVector<const Format::Shdr *, 3> PLTs;

  std::unique_ptr<LinkedELF> DebugFile;
  std::optional<std::vector<Symbol>> Symbols;
  llvm::BumpPtrAllocator MadeUpNames;
};

} // namespace jitsight::tool

#endif // JITSIGHT_TOOLS_JITSIGHT_CODE_LINKEDELF_H
