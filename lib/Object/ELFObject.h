//===- ELFObject.h - A relocatable object and where it went -----*- C++ -*-===//
//
// Both linkers are read through the object that they were given, plus the
// address of each section. That gives the same answers for both, sees the local
// symbols and debug sections that a linker drops, and changes nothing in the
// link.
//
//===----------------------------------------------------------------------===//

#ifndef JITSIGHT_LIB_OBJECT_ELFOBJECT_H
#define JITSIGHT_LIB_OBJECT_ELFOBJECT_H

#include "Support/ByteReader.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/BinaryFormat/ELF.h"
#include "llvm/Support/Error.h"

#include <memory>
#include <optional>

namespace jitsight {

/// Starts the name of a debug section that is compressed in GNU's old way.
constexpr llvm::StringLiteral GNUCompressedPrefix = ".zdebug_";

/// A view of the object's bytes. Whatever lies outside them reads as empty.
class ELFObject {
public:
  using Section = llvm::ELF::Elf64_Shdr;
  using Symbol = llvm::ELF::Elf64_Sym;
  using Relocation = llvm::ELF::Elf64_Rela;

  /// Nothing, unless \p Bytes is relocatable ELF for x86-64 or AArch64.
  static std::optional<ELFObject> create(llvm::StringRef Bytes);

  uint16_t machine() const { return Machine; }
  llvm::ArrayRef<Section> sections() const { return Sections; }
  llvm::ArrayRef<Symbol> symbols() const { return Symbols; }

  llvm::StringRef name(const Section &S) const;
  llvm::StringRef name(const Symbol &S) const;
  llvm::ArrayRef<uint8_t> contents(const Section &S) const;
  llvm::ArrayRef<Relocation> relocations(const Section &S) const;
  /// Whether it has some in another form than RELA, which are not read.
  bool hasOtherRelocations(const Section &S) const {
    return Placements[indexOf(S)].HasOtherRelocations;
  }

  /// The first section called \p Name, after \p Previous, that is not code, or
  /// null. ".debug_x" also finds ".zdebug_x", its compressed form.
  const Section *findData(llvm::StringRef Name,
                          const Section *Previous = nullptr) const;

  /// Null for undefined, absolute and common symbols.
  const Section *sectionOf(const Symbol &S) const;
  const Symbol *symbolOf(const Relocation &R) const;

  /// Sections that are not allocated start at 0; the others start unloaded.
  void setAddress(const Section &S, uint64_t Address) {
    Placement &P = Placements[indexOf(S)];
    P.Address = Address;
    P.IsPlaced = true;
  }
  std::optional<uint64_t> address(const Section &S) const;
  std::optional<uint64_t> address(const Symbol &S) const;

  /// The symbol's address plus the addend, if its section is loaded.
  std::optional<uint64_t> target(const Relocation &R) const;

  static bool isCode(const Section &S) {
    return (S.sh_flags & llvm::ELF::SHF_ALLOC) &&
           (S.sh_flags & llvm::ELF::SHF_EXECINSTR);
  }

private:
  struct Placement {
    uint64_t Address;
    uint32_t Relocations;
    bool IsPlaced, HasOtherRelocations;
  };

  size_t indexOf(const Section &S) const { return &S - Sections.data(); }

  template <typename T>
  llvm::ArrayRef<T> arrayAt(uint64_t Offset, uint64_t Count) const;
  template <typename T> llvm::ArrayRef<T> arrayIn(const Section &S) const;

  llvm::StringRef Bytes, SectionNames, SymbolNames;
  /// For the tables of an object that is not aligned, as in an archive.
  std::shared_ptr<char[]> AlignedCopy;
  uint16_t Machine = 0;
  llvm::ArrayRef<Section> Sections;
  llvm::ArrayRef<Symbol> Symbols;
  llvm::ArrayRef<uint32_t> ExtendedIndices;
  llvm::SmallVector<Placement, 24> Placements;
  /// For each section, the size of the name that findData() knows it by, or 0.
  llvm::SmallVector<char, 24> NameSizes;
};

/// The contents of a debug or unwind section, decompressed, with the
/// relocations looked up as fields are read instead of being applied.
class SectionReader {
public:
  /// A null \p S reads as empty.
  static llvm::Expected<SectionReader> create(const ELFObject &Object,
                                              const ELFObject::Section *S);

  llvm::ArrayRef<uint8_t> bytes() const {
    return Inflated.empty() ? Stored : llvm::ArrayRef<uint8_t>(Inflated);
  }

  const ELFObject::Section *section() const { return Source; }

  bool hasRelocationIn(uint64_t Start, uint64_t End) const;

  /// The address that the field at \p Offset points to, if that is loaded.
  std::optional<uint64_t> addressAt(uint64_t Offset) const;

  /// Reads an offset into another section.
  uint64_t readOffset(ByteReader &Data, unsigned Size) const;

  /// The string at \p Offset, or an empty one.
  llvm::StringRef stringAt(uint64_t Offset) const;

private:
  SectionReader(const ELFObject &Object, const ELFObject::Section *Source)
      : Object(&Object), Source(Source) {}

  /// The index of the first relocation at or after \p Offset.
  size_t findRelocation(uint64_t Offset) const;

  const ELFObject *Object;
  const ELFObject::Section *Source;
  llvm::ArrayRef<uint8_t> Stored;
  llvm::SmallVector<uint8_t, 0> Inflated;
  llvm::ArrayRef<ELFObject::Relocation> Relocations;
  std::vector<ELFObject::Relocation> SortedCopy;
  /// Fields are mostly read in order, so this relocation is tried first.
  mutable size_t Next = 0;
};

} // namespace jitsight

#endif // JITSIGHT_LIB_OBJECT_ELFOBJECT_H
