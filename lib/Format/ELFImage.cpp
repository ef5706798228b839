//===- ELFImage.cpp - Linked code as an ELF shared object -----------------===//

#include "Format/ELFImage.h"
#include "Format/EHFrame.h"
#include "Model/Names.h"
#include "Support/System.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;
using namespace llvm::ELF;

namespace jitsight {
namespace {

struct BuildIdNote {
  Elf64_Nhdr Header = {sizeof(Owner), sizeof(Hash) + sizeof(FileSize),
                       NT_GNU_BUILD_ID};
  char Owner[4] = "GNU";
  // Twenty bytes in all, the one length that every perf accepts.
  uint64_t Hash[2] = {};
  uint32_t FileSize = 0;
  uint32_t Unused = 0;
};

constexpr size_t MaxSegments = 3;
constexpr size_t NoteOffset =
    sizeof(Elf64_Ehdr) + MaxSegments * sizeof(Elf64_Phdr);
constexpr size_t NoteSize = offsetof(BuildIdNote, Unused);
constexpr size_t TablesOffset = NoteOffset + sizeof(BuildIdNote);

constexpr size_t SizeOfEmptyTables = 64; // With one CIE.
static_assert(TablesOffset + SizeOfEmptyTables <= ImagePages::FixedRoom);

class ImageWriter {
public:
  ImageWriter(Buffer &Out, const CodeObject &Code, const ImagePages &Source)
      : Out(Out), Code(Code), Source(Source) {
    Sections.reserve(24);
    Sections.emplace_back();
    SectionNames.push_back(0);
  }

  void addPages(ArrayRef<uint8_t> Pages);
  void addHeadersOnly();
  bool addUnwindTables();
  void addCode(function_ref<StringRef(size_t)> NameOfFunction);
  void addCopiedCode();
  void addDebugSections();
  void finish();

private:
  Elf64_Shdr &addSection(StringRef Name, uint32_t Type, uint64_t Offset,
                         uint64_t Size, uint64_t Alignment);
  void addMappedSection(StringRef Name, uint32_t Type, uint64_t Offset,
                        uint64_t Size, uint64_t Alignment);
  Elf64_Shdr &appendSection(StringRef Name, uint32_t Type, const void *Data,
                            size_t Size, uint64_t Alignment);
  void addSymbols(function_ref<StringRef(size_t)> NameOfFunction,
                  function_ref<uint16_t(size_t)> SectionOfFunction);
  void addSegment(uint32_t Type, uint32_t Flags, uint64_t Offset, uint64_t Size,
                  uint64_t Alignment);

  Buffer &Out;
  const CodeObject &Code;
  ImagePages Source;
  SmallVector<Elf64_Phdr, MaxSegments> Segments;
  std::vector<Elf64_Shdr> Sections;
  SmallVector<char, 256> SectionNames;
};

Elf64_Shdr &ImageWriter::addSection(StringRef Name, uint32_t Type,
                                    uint64_t Offset, uint64_t Size,
                                    uint64_t Alignment) {
  Elf64_Shdr &S = Sections.emplace_back();
  S.sh_name = SectionNames.size();
  appendCString(SectionNames, Name);
  S.sh_type = Type;
  S.sh_offset = Offset;
  S.sh_size = Size;
  S.sh_addralign = Alignment;
  return S;
}

void ImageWriter::addMappedSection(StringRef Name, uint32_t Type,
                                   uint64_t Offset, uint64_t Size,
                                   uint64_t Alignment) {
  Elf64_Shdr &S = addSection(Name, Type, Offset, Size, Alignment);
  S.sh_flags = SHF_ALLOC;
  S.sh_addr = Source.Start + Offset;
}

Elf64_Shdr &ImageWriter::appendSection(StringRef Name, uint32_t Type,
                                       const void *Data, size_t Size,
                                       uint64_t Alignment) {
  padFrom(Out, 0, Alignment);
  size_t Offset = Out.size();
  appendBytes(Out, Data, Size);
  return addSection(Name, Type, Offset, Size, Alignment);
}

void ImageWriter::addSegment(uint32_t Type, uint32_t Flags, uint64_t Offset,
                             uint64_t Size, uint64_t Alignment) {
  uint64_t Address = Source.Start + Offset;
  Segments.push_back(
      {Type, Flags, Offset, Address, Address, Size, Size, Alignment});
}

void ImageWriter::addPages(ArrayRef<uint8_t> Pages) {
  appendBytes(Out, Pages);
  addSegment(PT_LOAD, PF_R | PF_X, 0, Pages.size(), pageSize());
  addSegment(PT_NOTE, PF_R, NoteOffset, NoteSize, 4);
  addMappedSection(".note.gnu.build-id", SHT_NOTE, NoteOffset, NoteSize, 4);
}

void ImageWriter::addHeadersOnly() {
  Out.resize(TablesOffset);
  addSection(".note.gnu.build-id", SHT_NOTE, NoteOffset, NoteSize, 4);
}

bool ImageWriter::addUnwindTables() {
  SmallVector<char, 256> Tables;
  EHFrameWriter Writer(Tables, Source.Start + TablesOffset);
  for (auto [Index, F] : llvm::enumerate(Code.Functions))
    if (UnwindEntry Entry = Code.Detail.unwind(Index); !Entry.CIE.empty())
      Writer.addFunction(F.Address, Entry);
  if (Tables.empty())
    return true;
  size_t HeaderSize = Writer.finish(), FrameSize = Tables.size() - HeaderSize;
  if (TablesOffset + Tables.size() > Source.CodeStart - Source.Start)
    return false;

  llvm::copy(Tables, &Out[TablesOffset]);
  size_t Header = TablesOffset + FrameSize;
  addMappedSection(".eh_frame", SHT_PROGBITS, TablesOffset, FrameSize, 4);
  addMappedSection(".eh_frame_hdr", SHT_PROGBITS, Header, HeaderSize, 4);
  addSegment(PT_GNU_EH_FRAME, PF_R, Header, HeaderSize, 4);
  return true;
}

void ImageWriter::addCode(function_ref<StringRef(size_t)> NameOfFunction) {
  uint16_t Text = Sections.size();
  uint64_t Start = Code.start();
  addMappedSection(".text", Segments.empty() ? SHT_NOBITS : SHT_PROGBITS,
                   Start - Source.Start, Code.end() - Start, 1);
  Sections.back().sh_flags |= SHF_EXECINSTR;
  addSymbols(NameOfFunction, [&](size_t) { return Text; });
}

/// Others' code may lie between two functions, so each run of neighbours is a
/// section.
void ImageWriter::addCopiedCode() {
  constexpr uint64_t MaxPadding = 15;
  constexpr size_t MaxSections = SHN_LORESERVE / 2;
  SmallVector<uint16_t, 8> SectionOf;
  uint64_t End = 0;
  for (const Function &F : Code.Functions) {
    if (!End || F.Address - End > MaxPadding) {
      if (Sections.size() == MaxSections)
        break;
      Elf64_Shdr &S = addSection(".text", SHT_PROGBITS, Out.size(), 0, 1);
      S.sh_flags = SHF_ALLOC | SHF_EXECINSTR;
      S.sh_addr = End = F.Address;
    }
    Out.append(F.Address - End, 0);
    appendBytes(Out, F.bytes());
    End = F.end();
    Sections.back().sh_size = End - Sections.back().sh_addr;
    SectionOf.push_back(Sections.size() - 1);
  }
  SectionOf.resize(Code.Functions.size(), SHN_ABS);

  SmallVector<char, 256> Frames;
  appendAbsoluteFrames(Frames, Code);
  appendSection(".eh_frame", SHT_PROGBITS, Frames.data(), Frames.size(), 8);
  addSymbols(
      [&](size_t Index) {
        const Function &F = Code.Functions[Index];
        return F.IsStub || F.Symbol.empty() ? F.Name
                                            : undecorate(F.Symbol).Name;
      },
      [&](size_t Index) { return SectionOf[Index]; });
}

void ImageWriter::addSymbols(function_ref<StringRef(size_t)> NameOfFunction,
                             function_ref<uint16_t(size_t)> SectionOfFunction) {
  SmallVector<Elf64_Sym, 8> Symbols(1);
  SmallVector<char, 256> Names(1);
  for (auto [Index, F] : llvm::enumerate(Code.Functions)) {
    Elf64_Sym &S = Symbols.emplace_back();
    S.st_name = Names.size();
    appendCString(Names, NameOfFunction(Index));
    S.setBindingAndType(STB_GLOBAL, STT_FUNC);
    S.st_shndx = SectionOfFunction(Index);
    S.st_value = F.Address;
    S.st_size = F.Size;
  }
  Elf64_Shdr &Table = appendSection(".symtab", SHT_SYMTAB, Symbols.data(),
                                    Symbols.size_in_bytes(), 8);
  Table.sh_link = Sections.size();
  Table.sh_info = 1; // The first symbol that is not local.
  Table.sh_entsize = sizeof(Elf64_Sym);
  appendSection(".strtab", SHT_STRTAB, Names.data(), Names.size(), 1);
}

void ImageWriter::addDebugSections() {
  for (const DebugSection &S : Code.Debug) {
    Elf64_Shdr &Header =
        appendSection(S.Name, SHT_PROGBITS, S.Bytes.data(), S.Bytes.size(), 1);
    if (S.Name == ".debug_str" || S.Name == ".debug_line_str") {
      Header.sh_flags = SHF_MERGE | SHF_STRINGS;
      Header.sh_entsize = 1;
    }
  }
}

void ImageWriter::finish() {
  addSection(".shstrtab", SHT_STRTAB, Out.size(), 0, 1);
  Sections.back().sh_size = SectionNames.size();
  Out.append(SectionNames);
  padFrom(Out, 0, 8);

  Elf64_Ehdr Header = {};
  llvm::copy(StringRef(ElfMagic), Header.e_ident);
  Header.e_ident[EI_CLASS] = ELFCLASS64;
  Header.e_ident[EI_DATA] = ELFDATA2LSB;
  Header.e_ident[EI_VERSION] = EV_CURRENT;
  Header.e_type = ET_DYN;
  Header.e_machine = Code.Machine;
  Header.e_version = EV_CURRENT;
  Header.e_phoff = Header.e_ehsize = sizeof(Header);
  Header.e_phentsize = sizeof(Elf64_Phdr);
  Header.e_phnum = Segments.size();
  Header.e_shoff = Out.size();
  Header.e_shentsize = sizeof(Elf64_Shdr);
  Header.e_shnum = Sections.size();
  Header.e_shstrndx = Sections.size() - 1;
  storeValue(Out, 0, Header);
  std::memcpy(&Out[Header.e_phoff], Segments.data(), Segments.size_in_bytes());
  appendBytes(Out, Sections.data(), Sections.size() * sizeof(Elf64_Shdr));

  // Over the whole file, or perf's cache would confuse equal code that has
  // other names or addresses.
  XXH128_hash_t Hash =
      xxh3_128bits({reinterpret_cast<const uint8_t *>(Out.data()), Out.size()});
  BuildIdNote Note;
  Note.Hash[0] = Hash.low64;
  Note.Hash[1] = Hash.high64;
  Note.FileSize = Out.size();
  storeValue(Out, NoteOffset, Note);
}

} // namespace

bool writeELFImage(Buffer &Out, const CodeObject &Code, ArrayRef<uint8_t> Pages,
                   function_ref<StringRef(size_t)> NameOfFunction) {
  ImageWriter Writer(Out, Code, *Code.Image);
  Writer.addPages(Pages);
  bool TablesFit = Writer.addUnwindTables();
  Writer.addCode(NameOfFunction);
  Writer.addDebugSections();
  Writer.finish();
  return TablesFit;
}

void writeDebugImage(Buffer &Out, const CodeObject &Code,
                     function_ref<StringRef(size_t)> NameOfFunction) {
  ImageWriter Writer(Out, Code, {Code.start(), Code.start(), Code.end()});
  Writer.addHeadersOnly();
  Writer.addCode(NameOfFunction);
  Writer.addDebugSections();
  Writer.finish();
}

void writeSymbolFile(Buffer &Out, const CodeObject &Code) {
  ImageWriter Writer(Out, Code, {});
  Writer.addHeadersOnly();
  Writer.addCopiedCode();
  Writer.addDebugSections();
  Writer.finish();
}

} // namespace jitsight
