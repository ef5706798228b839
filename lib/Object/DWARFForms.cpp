//===- DWARFForms.cpp - Reading units and attribute values ----------------===//

#include "Object/DWARFForms.h"
#include "Support/Errors.h"

#include "llvm/Support/MathExtras.h"

using namespace llvm;
using namespace llvm::dwarf;

namespace jitsight {

UnitReader::UnitReader(const SectionReader &Section, uint64_t Offset)
    : ByteReader(Section.bytes(), Offset), Section(Section) {
  uint64_t Length = u32();
  if (Length == DW_LENGTH_DWARF64) {
    Params.Format = DWARF64;
    Length = u64();
  }
  if (!ok() || Length > left()) {
    reject("a unit is longer than its section");
    return;
  }
  limit(Length);
  Params.Version = u16();
  if (Params.Version < 2 || Params.Version > 5)
    reject("a unit's DWARF version is not 2 to 5");
}

void UnitReader::seek(uint64_t Offset) {
  if (Offset < tell() || Offset > end())
    reject("a length field is wrong");
  else
    bytes(Offset - tell());
}

UnitReader::Value UnitReader::value(uint64_t Form) {
  while (Form == DW_FORM_indirect)
    Form = uleb();
  if (Form == DW_FORM_string)
    return {Form, 0, string()};
  return {Form, numberIn(Form), {}};
}

/// 0 for a value that is skipped.
uint64_t UnitReader::numberIn(uint64_t Form) {
  auto Skip = [&](uint64_t Size) {
    bytes(Size);
    return 0;
  };
  switch (Form) {
  case DW_FORM_udata:
  case DW_FORM_ref_udata:
  case DW_FORM_strx:
  case DW_FORM_addrx:
  case DW_FORM_loclistx:
  case DW_FORM_rnglistx:
  case DW_FORM_GNU_addr_index:
  case DW_FORM_GNU_str_index:
    return uleb();
  case DW_FORM_sdata:
    return sleb();
  case DW_FORM_strx3: {
    uint32_t Low = u16();
    return Low | uint32_t(u8()) << 16;
  }
  case DW_FORM_block:
  case DW_FORM_exprloc:
    return Skip(uleb());
  case DW_FORM_block1:
    return Skip(u8());
  case DW_FORM_block2:
    return Skip(u16());
  case DW_FORM_block4:
    return Skip(u32());
  default:
    break;
  }
  std::optional<uint8_t> Size = getFixedFormByteSize(
      static_cast<dwarf::Form>(std::min<uint64_t>(Form, UINT16_MAX)), Params);
  if (!Size)
    reject("an attribute has an unknown form");
  // Before DWARF 4, plain data can be an offset too.
  if (Size && isPowerOf2_32(*Size) && *Size <= 8)
    return Section.readOffset(*this, *Size);
  return Skip(Size.value_or(0));
}

Error UnitReader::takeError() const {
  return ok() ? Error::success() : makeError(Fault);
}

Error StringSections::open(std::optional<SectionReader> &Section,
                           StringRef Name) {
  if (Section)
    return Error::success();
  return SectionReader::create(Object, Object.findData(Name)).moveInto(Section);
}

Expected<StringRef> StringSections::find(const UnitReader::Value &V,
                                         std::optional<OffsetTable> Table) {
  if (V.Form == DW_FORM_string)
    return V.Inline;
  uint64_t Offset = V.Number;
  bool IsIndex = V.Form == DW_FORM_strx ||
                 (V.Form >= DW_FORM_strx1 && V.Form <= DW_FORM_strx4);
  if (IsIndex && Table) {
    if (Error E = open(Offsets, ".debug_str_offsets"))
      return E;
    ByteReader Entry(Offsets->bytes(),
                     Table->Base + V.Number * Table->EntrySize);
    Offset = Offsets->readOffset(Entry, Table->EntrySize);
    if (!Entry.ok())
      return makeError("a path's index lies outside its table");
  } else if (V.Form != DW_FORM_strp && V.Form != DW_FORM_line_strp) {
    return makeError("a path has form 0x" + Twine::utohexstr(V.Form) +
                     ", which is not read");
  }

  bool IsForLines = V.Form == DW_FORM_line_strp;
  std::optional<SectionReader> &Section = IsForLines ? LineStrings : Strings;
  if (Error E = open(Section, IsForLines ? ".debug_line_str" : ".debug_str"))
    return E;
  if (Offset >= Section->bytes().size())
    return makeError("a path lies outside the string section");
  return Section->stringAt(Offset);
}

namespace {

/// Reads the attributes that an abbreviation lists.
class Abbreviation {
public:
  /// Looks for \p Code in the table at \p Offset.
  Abbreviation(ArrayRef<uint8_t> Section, uint64_t Offset, uint64_t Code)
      : Data(Section, Offset) {
    while (Data.ok()) {
      uint64_t Found = Data.uleb();
      Data.uleb(); // Tag
      Data.u8();   // Children
      if (Found == Code)
        return;
      while (next()) {
      }
    }
  }

  bool next() {
    Attribute = Data.uleb();
    Form = Data.uleb();
    if (Form == DW_FORM_implicit_const)
      Data.sleb();
    return Attribute || Form;
  }

  bool ok() const { return Data.ok(); }

  uint64_t Attribute = 0, Form = 0;

private:
  ByteReader Data;
};

/// Reads the rest of a unit's header, and returns its abbreviations' offset.
uint64_t readUnitHeader(UnitReader &Unit) {
  if (Unit.version() < 5) {
    uint64_t Abbreviations = Unit.offset();
    Unit.u8(); // Address size
    return Abbreviations;
  }
  uint8_t Type = Unit.u8();
  Unit.u8(); // Address size
  uint64_t Abbreviations = Unit.offset();
  if (Type != DW_UT_compile && Type != DW_UT_partial)
    Unit.bytes(8); // An id or a signature
  if (Type == DW_UT_type || Type == DW_UT_split_type)
    Unit.offset();
  return Abbreviations;
}

} // namespace

Expected<std::map<uint64_t, StringRef>>
readCompilationDirectories(const ELFObject &Object, StringSections &Strings) {
  auto Open = [&](StringRef Name) {
    return SectionReader::create(Object, Object.findData(Name));
  };
  Expected<SectionReader> Info = Open(".debug_info");
  if (!Info)
    return Info.takeError();
  Expected<SectionReader> Abbreviations = Open(".debug_abbrev");
  if (!Abbreviations)
    return Abbreviations.takeError();

  std::map<uint64_t, StringRef> Directories;
  for (uint64_t Offset = 0; Offset < Info->bytes().size();) {
    UnitReader Unit(*Info, Offset);
    Offset = Unit.end();
    uint64_t Table = readUnitHeader(Unit);
    uint64_t Code = Unit.uleb();
    if (!Code && Unit.ok())
      continue;

    Abbreviation Root(Abbreviations->bytes(), Table, Code);
    std::optional<uint64_t> LineTable;
    std::optional<UnitReader::Value> Directory;
    std::optional<StringSections::OffsetTable> Offsets;
    while (Root.next()) {
      UnitReader::Value V = Unit.value(Root.Form);
      if (Root.Attribute == DW_AT_stmt_list)
        LineTable = V.Number;
      else if (Root.Attribute == DW_AT_comp_dir)
        Directory = V;
      else if (Root.Attribute == DW_AT_str_offsets_base)
        Offsets = {V.Number, Unit.offsetSize()};
    }
    Error Fault = Unit.takeError();
    if (!Fault && !Root.ok())
      Fault = makeError("a unit's abbreviation is missing or cut off");
    if (!Fault && LineTable && Directory)
      Fault =
          Strings.find(*Directory, Offsets).moveInto(Directories[*LineTable]);
    if (Fault)
      return Fault;
  }
  return Directories;
}

} // namespace jitsight
