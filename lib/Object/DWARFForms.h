//===- DWARFForms.h - Reading units and attribute values --------*- C++ -*-===//
//
// The little of DWARF that is needed to find a line table's file names.
//
//===----------------------------------------------------------------------===//

#ifndef JITSIGHT_LIB_OBJECT_DWARFFORMS_H
#define JITSIGHT_LIB_OBJECT_DWARFFORMS_H

#include "Object/ELFObject.h"

#include "llvm/BinaryFormat/Dwarf.h"

#include <map>

namespace jitsight {

/// One unit of a debug section. After the first fault all reads give 0.
class UnitReader : public ByteReader {
public:
  /// Reads the length and version of the unit at \p Offset.
  UnitReader(const SectionReader &Section, uint64_t Offset);

  uint64_t offset() { return Section.readOffset(*this, offsetSize()); }

  struct Value {
    uint64_t Form = 0;
    uint64_t Number = 0;
    llvm::StringRef Inline; ///< For DW_FORM_string.
  };
  Value value(uint64_t Form);

  uint16_t version() const { return Params.Version; }
  uint8_t offsetSize() const { return Params.getDwarfOffsetByteSize(); }
  void seek(uint64_t Offset);

  void reject(const char *Why) {
    Fault = ok() ? Why : Fault;
    fail();
  }
  llvm::Error takeError() const;

private:
  uint64_t numberIn(uint64_t Form);

  const SectionReader &Section;
  llvm::dwarf::FormParams Params = {0, 8, llvm::dwarf::DWARF32};
  const char *Fault = "a unit ends in the middle of a field";
};

/// Finds the text of attribute values, and opens sections as they are needed.
class StringSections {
public:
  explicit StringSections(const ELFObject &Object) : Object(Object) {}

  /// Where a unit's entries in .debug_str_offsets start, and their size.
  struct OffsetTable {
    uint64_t Base;
    uint8_t EntrySize;
  };

  llvm::Expected<llvm::StringRef>
  find(const UnitReader::Value &V,
       std::optional<OffsetTable> Table = std::nullopt);

private:
  llvm::Error open(std::optional<SectionReader> &Section, llvm::StringRef Name);

  const ELFObject &Object;
  std::optional<SectionReader> Strings, LineStrings, Offsets;
};

/// The compilation directory of each line table, by the table's offset. Only
/// those before DWARF 5 need it, but they may belong to a unit of any version.
llvm::Expected<std::map<uint64_t, llvm::StringRef>>
readCompilationDirectories(const ELFObject &Object, StringSections &Strings);

} // namespace jitsight

#endif // JITSIGHT_LIB_OBJECT_DWARFFORMS_H
