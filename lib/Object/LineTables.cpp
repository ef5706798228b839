//===- LineTables.cpp - Source lines from .debug_line ---------------------===//
//
// DWARFDebugLine is not used here, for two reasons. A host that links LLVM
// statically seldom contains it, and the plugin could not load there. And it
// needs a DWARFContext, which costs more than linking a small object does. The
// tests hold this reader to llvm-symbolizer's answers.
//
//===----------------------------------------------------------------------===//

#include "Object/LineTables.h"
#include "Object/DWARFForms.h"
#include "Support/Errors.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;
using namespace llvm::dwarf;

namespace jitsight {
namespace {

struct LineRange {
  uint64_t Start, End;
  uint32_t Line, File;
};

using LineRanges = SmallVector<LineRange, 32>;

/// What the tables of one object share.
struct Context {
  const ELFObject &Object;
  const SectionReader &Lines;
  std::vector<std::string> &Files;
  LineRanges Ranges;
  StringSections Strings;
  std::optional<std::map<uint64_t, StringRef>> CompilationDirectories;
};

std::string joinPath(std::initializer_list<StringRef> Parts) {
  std::string Path;
  size_t Size = 0;
  for (StringRef Part : Parts)
    Size += Part.size() + 1;
  Path.reserve(Size);
  for (StringRef Part : Parts) {
    if (Part.starts_with("/"))
      Path.clear();
    else if (!Part.empty() && !Path.empty() && Path.back() != '/')
      Path += '/';
    Path += Part;
  }
  return Path;
}

class LineTable {
public:
  LineTable(Context &Ctx, uint64_t Offset)
      : Ctx(Ctx), Offset(Offset), In(Ctx.Lines, Offset) {}

  /// Adds the table's ranges to the context.
  Error read() {
    if (Error E = readHeader())
      return E;
    while (In.left())
      step();
    return In.takeError();
  }

  uint64_t end() const { return In.end(); }

private:
  static constexpr uint32_t NoIndex = UINT32_MAX;

  struct Entry {
    StringRef Name;
    uint64_t Directory = 0;
    uint32_t Index = NoIndex; ///< In Context::Files, once a row uses it.
  };

  struct Registers {
    uint64_t Address = 0;
    uint64_t File = 1;
    uint32_t Line = 1;
    bool IsLoaded = false;
  };

  Error readHeader();
  Error readEntries(SmallVectorImpl<Entry> &Entries);
  Error readEntriesBeforeV5();
  void readFileBeforeV5(StringRef Name);
  void step();
  void stepExtended();
  void addRow();
  uint32_t indexOfFile(uint64_t Number);

  Context &Ctx;
  uint64_t Offset;
  UnitReader In;

  uint8_t InstructionSize = 1, LineRangeSize = 1, OpcodeBase = 1;
  int8_t LineBase = 0;
  StringRef OperandCounts;
  /// Directory 0 is the compilation directory, in every version.
  SmallVector<Entry, 4> Directories, Files;

  Registers Now;
  Registers LastRow; ///< Not loaded at the start of a sequence.
};

Error LineTable::readHeader() {
  if (In.version() == 5)
    In.bytes(2); // The sizes of an address and a segment.
  uint64_t HeaderSize = In.offset();
  uint64_t Program = In.tell() + HeaderSize;
  InstructionSize = In.u8();
  In.bytes(In.version() >= 4 ? 2 : 1); // Operations per instruction; is_stmt.
  LineBase = static_cast<int8_t>(In.u8());
  LineRangeSize = In.u8();
  OpcodeBase = In.u8();
  if (!LineRangeSize || !OpcodeBase)
    In.reject("a line table's header is malformed");
  if (!In.ok())
    return In.takeError();
  OperandCounts = In.bytes(OpcodeBase - 1);

  if (Error E =
          In.version() < 5 ? readEntriesBeforeV5() : readEntries(Directories))
    return E;
  if (In.version() == 5)
    if (Error E = readEntries(Files))
      return E;
  In.seek(Program);
  return Error::success();
}

Error LineTable::readEntries(SmallVectorImpl<Entry> &Entries) {
  SmallVector<std::pair<uint64_t, uint64_t>, 4> Fields(In.u8());
  for (auto &[Content, Form] : Fields) {
    Content = In.uleb();
    Form = In.uleb();
  }
  uint64_t Count = In.uleb();
  if (Count > In.left())
    In.reject("a line table has more files than bytes");
  for (; Count && In.ok(); --Count) {
    Entry &E = Entries.emplace_back();
    for (auto [Content, Form] : Fields) {
      UnitReader::Value V = In.value(Form);
      if (Content == DW_LNCT_directory_index)
        E.Directory = V.Number;
      else if (Content == DW_LNCT_path && In.ok())
        if (Error Fault = Ctx.Strings.find(V).moveInto(E.Name))
          return Fault;
    }
  }
  return Error::success();
}

Error LineTable::readEntriesBeforeV5() {
  if (!Ctx.CompilationDirectories) {
    auto Found = readCompilationDirectories(Ctx.Object, Ctx.Strings);
    if (!Found)
      return Found.takeError();
    Ctx.CompilationDirectories = std::move(*Found);
  }
  Directories.push_back({(*Ctx.CompilationDirectories)[Offset]});
  for (StringRef Name = In.string(); !Name.empty(); Name = In.string())
    Directories.push_back({Name});
  Files.emplace_back(); // They count from 1.
  for (StringRef Name = In.string(); !Name.empty(); Name = In.string())
    readFileBeforeV5(Name);
  return Error::success();
}

void LineTable::readFileBeforeV5(StringRef Name) {
  Files.push_back({Name, In.uleb()});
  In.uleb(); // Time
  In.uleb(); // Size
}

uint32_t LineTable::indexOfFile(uint64_t Number) {
  if (Number >= Files.size() || Files[Number].Directory >= Directories.size()) {
    In.reject("a line table names a file that it does not list");
    return NoIndex;
  }
  Entry &File = Files[Number];
  if (File.Index == NoIndex) {
    File.Index = Ctx.Files.size();
    Ctx.Files.push_back(joinPath(
        {Directories[0].Name,
         File.Directory ? Directories[File.Directory].Name : "", File.Name}));
  }
  return File.Index;
}

/// A row ends the range of the one before. Of several at one address, the last
/// thus holds.
void LineTable::addRow() {
  if (LastRow.IsLoaded && Now.IsLoaded && Now.Address > LastRow.Address) {
    LineRange Range = {LastRow.Address, Now.Address, LastRow.Line,
                       indexOfFile(LastRow.File)};
    LineRange *Last = Ctx.Ranges.empty() ? nullptr : &Ctx.Ranges.back();
    if (Last && Last->End == Range.Start && Last->Line == Range.Line &&
        Last->File == Range.File)
      Last->End = Range.End;
    else
      Ctx.Ranges.push_back(Range);
  }
  LastRow = Now;
}

void LineTable::stepExtended() {
  uint64_t Size = In.uleb();
  if (!Size)
    return;
  uint64_t End = In.tell() + Size;
  switch (In.u8()) {
  case DW_LNE_end_sequence:
    addRow();
    Now = LastRow = Registers();
    break;
  case DW_LNE_set_address: {
    std::optional<uint64_t> Address = Ctx.Lines.addressAt(In.tell());
    Now.IsLoaded = Address.has_value();
    Now.Address = Address.value_or(0);
    break;
  }
  case DW_LNE_define_file:
    readFileBeforeV5(In.string());
    break;
  default:
    break;
  }
  In.seek(End);
}

void LineTable::step() {
  uint8_t Opcode = In.u8();
  if (Opcode >= OpcodeBase) {
    unsigned Special = Opcode - OpcodeBase;
    Now.Address += uint64_t(Special / LineRangeSize) * InstructionSize;
    Now.Line += LineBase + Special % LineRangeSize;
    return addRow();
  }
  switch (Opcode) {
  case DW_LNS_extended_op:
    return stepExtended();
  case DW_LNS_copy:
    return addRow();
  case DW_LNS_advance_pc:
    Now.Address += In.uleb() * InstructionSize;
    return;
  case DW_LNS_advance_line:
    Now.Line += static_cast<uint32_t>(In.sleb());
    return;
  case DW_LNS_set_file:
    Now.File = In.uleb();
    return;
  case DW_LNS_const_add_pc:
    Now.Address +=
        uint64_t((255 - OpcodeBase) / LineRangeSize) * InstructionSize;
    return;
  case DW_LNS_fixed_advance_pc:
    Now.Address += In.u16();
    return;
  default:
    for (uint8_t Count = OperandCounts[Opcode - 1]; Count; --Count)
      In.uleb();
  }
}

/// Cuts \p Ranges into rows for each function. Bytes between them get line 0.
void assignRows(LineRanges &Ranges, CodeObject &Code) {
  auto ByStart = [](const LineRange &A, const LineRange &B) {
    return A.Start < B.Start;
  };
  if (!llvm::is_sorted(Ranges, ByStart))
    llvm::sort(Ranges, ByStart);

  Details &D = Code.Detail;
  D.Rows.reserve(Ranges.size() + Code.Functions.size());
  D.RowsOf.reserve(Code.Functions.size());
  const LineRange *First = Ranges.begin();
  for (const Function &F : Code.Functions) {
    auto FirstRow = static_cast<uint32_t>(D.Rows.size());
    uint64_t Done = F.Address;
    auto AddRow = [&](uint32_t Line, uint32_t File, uint64_t End) {
      D.Rows.push_back({static_cast<uint32_t>(Done - F.Address), Line, File});
      Done = End;
    };
    while (First != Ranges.end() && First->End <= F.Address)
      ++First;
    for (const LineRange *R = First;
         R != Ranges.end() && R->Start < F.end() && Done < F.end(); ++R) {
      if (R->Start > Done)
        AddRow(0, R->File, R->Start);
      if (R->End > Done)
        AddRow(R->Line, R->File, R->End);
    }
    if (Done > F.Address && Done < F.end())
      AddRow(0, D.Rows.back().File, F.end());
    D.RowsOf.push_back(
        {FirstRow, static_cast<uint32_t>(D.Rows.size() - FirstRow)});
  }
}

} // namespace

Error readLineTables(const ELFObject &Object, CodeObject &Code) {
  const ELFObject::Section *Section = Object.findData(".debug_line");
  if (!Section)
    return Error::success();
  Expected<SectionReader> Lines = SectionReader::create(Object, Section);
  if (!Lines)
    return Lines.takeError();

  Context Ctx{Object, *Lines, Code.Detail.Files, {}, StringSections(Object),
              {}};
  Ctx.Ranges.reserve(Lines->bytes().size() / 8);
  Error FirstFault = Error::success();
  for (uint64_t Offset = 0; Offset < Lines->bytes().size();) {
    size_t Sound = Ctx.Ranges.size();
    LineTable Table(Ctx, Offset);
    if (Error E = Table.read()) {
      Ctx.Ranges.truncate(Sound);
      keepFirstError(FirstFault, std::move(E));
    }
    Offset = Table.end();
  }
  if (Object.findData(".debug_line", Section))
    keepFirstError(FirstFault,
                   makeError("only the first .debug_line section is read"));
  if (!Ctx.Ranges.empty())
    assignRows(Ctx.Ranges, Code);
  return FirstFault;
}

} // namespace jitsight
