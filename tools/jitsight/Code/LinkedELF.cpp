//===- LinkedELF.cpp - A program, library or image on disk ----------------===//

#include "Code/LinkedELF.h"
#include "Code/MachinePasses.h"
#include "Support/Messages.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"

#include <linux/auxvec.h>
#include <map>

using namespace llvm;

namespace jitsight::tool {

template <typename T> static T orEmpty(Expected<T> Value) {
  return expectedToOptional(std::move(Value)).value_or(T());
}

LinkedELF::LinkedELF(std::unique_ptr<WritableMemoryBuffer> Buffer,
                     object::ELFFile<Format> Parsed)
    : Buffer(std::move(Buffer)), File(std::move(Parsed)),
      Segments(orEmpty(File.program_headers())),
      Sections(orEmpty(File.sections())) {
  for (StringRef Name : {".plt", ".plt.sec", ".plt.got"})
    if (const Format::Shdr *S = section(Name))
      PLTs.push_back(S);
}

std::unique_ptr<LinkedELF>
LinkedELF::create(std::unique_ptr<WritableMemoryBuffer> Buffer) {
  StringRef Bytes(Buffer->getBufferStart(), Buffer->getBufferSize());
  if (!Bytes.starts_with("\177ELF\2\1"))
    return nullptr;
  auto File = expectedToOptional(object::ELFFile<Format>::create(Bytes));
  if (!File)
    return nullptr;
  return std::unique_ptr<LinkedELF>(
      new LinkedELF(std::move(Buffer), std::move(*File)));
}

std::unique_ptr<LinkedELF> LinkedELF::open(const Twine &Path) {
  if (!sys::fs::is_regular_file(Path))
    return nullptr;
  auto Buffer = WritableMemoryBuffer::getFile(Path);
  return Buffer ? create(std::move(*Buffer)) : nullptr;
}

static std::unique_ptr<WritableMemoryBuffer> writableCopy(StringRef Bytes) {
  auto Copy = WritableMemoryBuffer::getNewUninitMemBuffer(Bytes.size());
  memcpy(Copy->getBufferStart(), Bytes.data(), Bytes.size());
  return Copy;
}

Expected<std::unique_ptr<LinkedELF>> LinkedELF::copy(MemoryBufferRef Bytes) {
  std::unique_ptr<LinkedELF> Result = create(writableCopy(Bytes.getBuffer()));
  if (!Result || Result->Sections.empty())
    return fail(
        Bytes.getBufferIdentifier(),
        "this ELF file is cut off or damaged, or is not for x86-64 or "
        "AArch64. Name an image as a run with JITSIGHT=image leaves it");
  return Result;
}

/// The header of getauxval() defines as macros what LLVM has as names.
static uint64_t auxiliaryValue(uint64_t Key) {
  using support::endian::read64le;
  auto Pairs = MemoryBuffer::getFileAsStream("/proc/self/auxv");
  for (StringRef Rest = Pairs ? (*Pairs)->getBuffer() : ""; Rest.size() >= 16;
       Rest = Rest.drop_front(16))
    if (read64le(Rest.begin()) == Key)
      return read64le(Rest.begin() + 8);
  return 0;
}

std::unique_ptr<LinkedELF> LinkedELF::ownVDSO() {
  const auto *Header = reinterpret_cast<const ELF::Elf64_Ehdr *>(
      auxiliaryValue(AT_SYSINFO_EHDR));
  if (!Header)
    return nullptr;
  size_t Size = Header->e_shoff + Header->e_shnum * sizeof(ELF::Elf64_Shdr);
  return create(writableCopy({reinterpret_cast<const char *>(Header), Size}));
}

const LinkedELF::Format::Shdr *LinkedELF::section(StringRef Name) const {
  StringRef Names = orEmpty(File.getSectionStringTable(Sections));
  for (const Format::Shdr &S : Sections)
    if (orEmpty(File.getSectionName(S, Names)) == Name)
      return &S;
  return nullptr;
}

StringRef LinkedELF::buildId() const {
  StringRef Id;
  for (const Format::Phdr &Segment : Segments) {
    if (Segment.p_type != ELF::PT_NOTE)
      continue;
    Error Damage = Error::success();
    for (const Format::Note &Note : File.notes(Segment, Damage))
      if (Note.getType() == ELF::NT_GNU_BUILD_ID && Note.getName() == "GNU")
        Id = Note.getDescAsStringRef(4);
    consumeError(std::move(Damage));
  }
  return Id;
}

std::optional<uint64_t> LinkedELF::codeAddress(uint64_t Offset) const {
  for (const Format::Phdr &S : Segments)
    if (S.p_type == ELF::PT_LOAD && (S.p_flags & ELF::PF_X) &&
        Offset - S.p_offset < S.p_filesz)
      return S.p_vaddr + (Offset - S.p_offset);
  return std::nullopt;
}

StringRef LinkedELF::code(uint64_t Address, uint64_t Size) const {
  StringRef Whole(Buffer->getBufferStart(), Buffer->getBufferSize());
  for (const Format::Phdr &S : Segments) {
    StringRef Part =
        Whole.substr(S.p_offset, S.p_filesz).substr(Address - S.p_vaddr, Size);
    if (S.p_type == ELF::PT_LOAD && Part.size() == Size)
      return Part;
  }
  return {};
}

bool LinkedELF::isInPLT(uint64_t Address) const {
  return any_of(PLTs, [&](const Format::Shdr *S) {
    return Address - S->sh_addr < S->sh_size;
  });
}

/// LLVM's getPltEntries() reads every relocation, and needs a back end.
void LinkedELF::addPLTSymbols() {
  const Format::Shdr *Slots = section(".rela.plt"), *Table = section(".dynsym");
  if (!Slots || !Table || File.getHeader().e_machine != ELF::EM_X86_64)
    return;
  ArrayRef<Format::Sym> Imports = orEmpty(File.symbols(Table));
  StringRef Names = orEmpty(File.getStringTableForSymtab(*Table));
  std::map<uint64_t, StringRef> NameOfSlot;
  for (const Format::Rela &R : orEmpty(File.relas(*Slots)))
    if (uint32_t I = R.getSymbol(false); I && I < Imports.size())
      NameOfSlot[R.r_offset] = orEmpty(Imports[I].getName(Names));

  constexpr uint64_t EntrySize = 16, JumpSize = 6;
  for (const Format::Shdr *S : PLTs) {
    StringRef Code = code(S->sh_addr, S->sh_size);
    for (uint64_t At = 0; At + EntrySize <= Code.size(); At += EntrySize) {
      size_t Jump = Code.substr(At, EntrySize - 4).find("\xff\x25");
      if (Jump == StringRef::npos)
        continue;
      auto Distance = static_cast<int32_t>(
          support::endian::read32le(Code.data() + At + Jump + 2));
      auto It = NameOfSlot.find(S->sh_addr + At + Jump + JumpSize + Distance);
      if (It != NameOfSlot.end())
        Symbols->push_back({S->sh_addr + At, EntrySize, It->second, true});
    }
  }
}

std::pair<uint64_t, StringRef> LinkedELF::contents(StringRef Name) const {
  const Format::Shdr *S = section(Name);
  if (!S)
    return {};
  return {S->sh_addr, code(S->sh_addr, S->sh_size)};
}

LinkedELF::Words LinkedELF::relocatedWords(StringRef Name) const {
  auto [Address, Bytes] = contents(Name);
  Words Result{Address, std::vector<uint64_t>(Bytes.size() / 8)};
  for (auto [I, Value] : enumerate(Result.Values))
    Value = support::endian::read64le(Bytes.data() + 8 * I);

  const Format::Shdr *Relocations = section(".rela.dyn");
  if (!Relocations)
    return Result;
  auto Dynamic = orEmpty(File.symbols(section(".dynsym")));
  for (const Format::Rela &R : orEmpty(File.relas(*Relocations))) {
    uint64_t Index = (R.r_offset - Address) / 8;
    uint32_t Target = R.getSymbol(/*isMips64EL=*/false);
    if (Index >= Result.Values.size() || Target >= Dynamic.size())
      continue;
    bool IsElsewhere = Target && !Dynamic[Target].isDefined();
    Result.Values[Index] =
        IsElsewhere ? 0 : Dynamic[Target].st_value + R.r_addend;
  }
  return Result;
}

/// Register allocators, among others, have no exported function on the stack.
void LinkedELF::addPassSymbols() {
  auto Driver = find_if(
      *Symbols, [](const Symbol &S) { return S.Name == MachinePassDriver; });
  if (Driver == Symbols->end())
    return;
  std::vector<Symbol> Added;
  for (const MachinePass &P : findMachinePasses(*this, Driver->Address))
    if (!findSymbol(P.Address))
      Added.push_back(
          {P.Address, P.Size, StringRef(P.Symbol).copy(MadeUpNames)});
  append_range(*Symbols, Added);
}

void LinkedELF::forEachFunction(
    function_ref<void(const Symbol &)> Visit) const {
  const Format::Shdr *Table = section(".symtab");
  if (!Table)
    return;
  StringRef Names = orEmpty(File.getStringTableForSymtab(*Table));
  for (const Format::Sym &S : orEmpty(File.symbols(Table)))
    if (S.isDefined() && S.getType() == ELF::STT_FUNC && S.st_size)
      Visit({S.st_value, S.st_size, orEmpty(S.getName(Names))});
}

void LinkedELF::readSymbols() {
  if (std::string Id = toHex(buildId(), /*LowerCase=*/true);
      Id.size() > 2 && !hasSection(".debug_info"))
    DebugFile = open("/usr/lib/debug/.build-id/" + Id.substr(0, 2) + "/" +
                     Id.substr(2) + ".debug");
  const LinkedELF &From =
      DebugFile && DebugFile->hasSection(".symtab") ? *DebugFile : *this;
  const Format::Shdr *Full = From.section(".symtab");
  const Format::Shdr *Table = Full ? Full : section(".dynsym");
  Symbols.emplace();
  if (!Table)
    return;

  StringRef Names = orEmpty(From.File.getStringTableForSymtab(*Table));
  std::vector<const Format::Sym *> Functions;
  for (const Format::Sym &S : orEmpty(From.File.symbols(Table)))
    if (S.isDefined() &&
        (S.getType() == ELF::STT_FUNC || S.getType() == ELF::STT_GNU_IFUNC))
      Functions.push_back(&S);
  auto NameOf = [&](const Format::Sym *S) {
    return orEmpty(S->getName(Names)).split('@').first;
  };
  // Of several names for one function, the one that perf would choose.
  auto Rank = [&](const Format::Sym *S) {
    StringRef Name = NameOf(S);
    return std::tuple(S->st_size == 0, S->getBinding() == ELF::STB_WEAK,
                      S->getBinding() != ELF::STB_GLOBAL,
                      Name.find_first_not_of('_'), ~Name.size(), Name);
  };
  llvm::sort(Functions, [&](const Format::Sym *A, const Format::Sym *B) {
    return A->st_value != B->st_value ? A->st_value < B->st_value
                                      : Rank(A) < Rank(B);
  });
  for (const Format::Sym *S : Functions) {
    if (!Symbols->empty()) {
      Symbol &Last = Symbols->back();
      if (Last.Address == S->st_value)
        continue;
      // Assembly often has no size. Only a full table says where it ends.
      if (Last.Size == 0 && Full && !isInPLT(S->st_value - 1))
        Last.Size = S->st_value - Last.Address;
    }
    Symbols->push_back({S->st_value, S->st_size, NameOf(S)});
  }
  size_t Sorted = Symbols->size();
  if (!Full)
    addPassSymbols();
  addPLTSymbols();
  // These have no unwind rules, and a rule can be derived for a function only.
  for (auto [Section, Name] : {std::pair(".init", "_init"), {".fini", "_fini"}})
    if (const Format::Shdr *S = section(Section))
      Symbols->push_back({S->sh_addr, S->sh_size, Name});
  auto IsBefore = [](const Symbol &A, const Symbol &B) {
    return A.Address < B.Address;
  };
  std::sort(Symbols->begin() + Sorted, Symbols->end(), IsBefore);
  std::inplace_merge(Symbols->begin(), Symbols->begin() + Sorted,
                     Symbols->end(), IsBefore);
}

const LinkedELF *LinkedELF::withDebugInfo() {
  if (!Symbols)
    readSymbols();
  const LinkedELF &From = DebugFile ? *DebugFile : *this;
  return From.hasSection(".debug_info") ? &From : nullptr;
}

const LinkedELF::Symbol *LinkedELF::findSymbol(uint64_t Address) {
  if (!Symbols)
    readSymbols();
  auto After = partition_point(
      *Symbols, [&](const Symbol &S) { return S.Address <= Address; });
  if (After == Symbols->begin())
    return nullptr;
  const Symbol &S = After[-1];
  return Address - S.Address < S.Size && S.IsPLT == isInPLT(Address) ? &S
                                                                     : nullptr;
}

} // namespace jitsight::tool
