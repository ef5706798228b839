//===- LoadedFile.cpp - A program or library in this process --------------===//

#include "Support/LoadedFile.h"

#include "llvm/ADT/STLExtras.h"

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <cwchar>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

using namespace llvm;

namespace jitsight {

static_assert(sizeof(FileSegment) == sizeof(Elf64_Phdr));

void LoadedFile::forEach(function_ref<void(const LoadedFile &)> Visit) {
  dl_iterate_phdr(
      [](dl_phdr_info *Info, size_t, void *Context) {
        LoadedFile File;
        File.Name = Info->dlpi_name ? Info->dlpi_name : "";
        File.Base = Info->dlpi_addr;
        File.Segments = {reinterpret_cast<const FileSegment *>(Info->dlpi_phdr),
                         Info->dlpi_phnum};
        (*static_cast<decltype(Visit) *>(Context))(File);
        return 0;
      },
      &Visit);
}

std::optional<LoadedFile> LoadedFile::containing(const void *Address) {
  std::optional<LoadedFile> Found;
  forEach([&](const LoadedFile &File) {
    if (!Found && File.contains(Address))
      Found = File;
  });
  return Found;
}

const char *LoadedFile::name() const {
  const char *Path = isProgram() ? program_invocation_name : Name;
  const char *Slash = strrchr(Path, '/');
  return Slash ? Slash + 1 : Path;
}

const FileSegment *LoadedFile::findSegment(uint32_t Type) const {
  for (const FileSegment &Segment : Segments)
    if (Segment.Type == Type)
      return &Segment;
  return nullptr;
}

const FileSegment *LoadedFile::segmentOf(const void *Address) const {
  uintptr_t Offset = reinterpret_cast<uintptr_t>(Address) - Base;
  for (const FileSegment &Segment : Segments)
    if (Segment.Type == PT_LOAD && Offset - Segment.Address < Segment.Size)
      return &Segment;
  return nullptr;
}

uint64_t LoadedFile::dynamicValue(int64_t Tag) const {
  if (const FileSegment *Dynamic = findSegment(PT_DYNAMIC))
    for (auto *Entry = reinterpret_cast<Elf64_Dyn *>(Base + Dynamic->Address);
         Entry->d_tag != DT_NULL; ++Entry)
      if (Entry->d_tag == Tag)
        return Entry->d_un.d_val;
  return 0;
}

/// The loader relocates these entries, but only where they are writable.
template <typename T> const T *LoadedFile::dynamicTable(int64_t Tag) const {
  uint64_t Value = dynamicValue(Tag);
  return reinterpret_cast<const T *>(Value && Value < Base ? Base + Value
                                                           : Value);
}

namespace {

struct GNUHashHeader {
  uint32_t BucketCount, FirstSymbol, FilterWords, FilterShift;
};

} // namespace

SymbolPlace LoadedFile::findExport(StringRef Symbol) const {
  const auto *Symbols = dynamicTable<Elf64_Sym>(DT_SYMTAB);
  const auto *Names = dynamicTable<char>(DT_STRTAB);
  SymbolPlace Found;
  auto Try = [&](const Elf64_Sym &S) {
    if (S.st_shndx != SHN_UNDEF && Symbol == Names + S.st_name)
      Found = {reinterpret_cast<void *>(Base + S.st_value), S.st_size};
  };

  const auto *Table = dynamicTable<GNUHashHeader>(DT_GNU_HASH);
  if (!Table || !Table->BucketCount) {
    const auto *Old = dynamicTable<uint32_t>(DT_HASH);
    for (uint32_t I = 1; Old && I < Old[1] && !Found.Address; ++I)
      Try(Symbols[I]);
    return Found;
  }

  uint32_t Hash = 5381;
  for (unsigned char C : Symbol)
    Hash = Hash * 33 + C;
  const uint32_t *Buckets =
      reinterpret_cast<const uint32_t *>(Table + 1) + 2 * Table->FilterWords;
  const uint32_t *Chains = Buckets + Table->BucketCount;
  for (uint32_t I = Buckets[Hash % Table->BucketCount]; I && !Found.Address;) {
    // The lowest bit ends a chain.
    uint32_t Entry = Chains[I - Table->FirstSymbol];
    if ((Entry | 1) == (Hash | 1))
      Try(Symbols[I]);
    I = Entry & 1 ? 0 : I + 1;
  }
  return Found;
}

bool LoadedFile::importsAny(function_ref<bool(const char *)> IsMeant) const {
  const auto *Symbols = dynamicTable<Elf64_Sym>(DT_SYMTAB);
  const auto *Names = dynamicTable<char>(DT_STRTAB);
  // Imports come before all that the GNU table lists, unless it lists nothing.
  const auto *Table = dynamicTable<GNUHashHeader>(DT_GNU_HASH);
  const auto *Old = dynamicTable<uint32_t>(DT_HASH);
  uint32_t Count = Table ? Table->FirstSymbol : Old ? Old[1] : 0;
  for (uint32_t I = 1; I < Count; ++I)
    if (Symbols[I].st_shndx == SHN_UNDEF && IsMeant(Names + Symbols[I].st_name))
      return true;
  return false;
}

bool LoadedFile::findConstant(StringRef Text,
                              function_ref<bool(StringRef)> Accept) const {
  // Backwards, since constants usually lie behind the code.
  for (const FileSegment &Segment : llvm::reverse(Segments)) {
    if (Segment.Type != PT_LOAD || (Segment.Flags & (PF_R | PF_W)) != PF_R)
      continue;
    const auto *At = reinterpret_cast<const char *>(Base + Segment.Address);
    const char *End = At + Segment.FileSize;
    for (; (At = static_cast<const char *>(
                memmem(At, End - At, Text.data(), Text.size())));
         ++At)
      if (Accept({At, static_cast<size_t>(End - At)}))
        return true;
  }
  return false;
}

bool LoadedFile::writePointer(void **Slot, void *Value) const {
  const FileSegment *Segment = segmentOf(Slot);
  if (!Segment)
    return false;
  uintptr_t PageSize = getpagesize();
  uintptr_t Page = reinterpret_cast<uintptr_t>(Slot) & -PageSize;
  bool IsWritable = Segment->Flags & PF_W;
  // The loader rounds both ends of this segment down.
  if (const FileSegment *Constant = findSegment(PT_GNU_RELRO)) {
    uintptr_t Start = Base + Constant->Address;
    IsWritable &= Page < (Start & -PageSize) ||
                  Page >= ((Start + Constant->Size) & -PageSize);
  }

  int Protection = PROT_READ | (Segment->Flags & PF_X ? PROT_EXEC : 0);
  void *Start = reinterpret_cast<void *>(Page);
  if (!IsWritable && mprotect(Start, PageSize, Protection | PROT_WRITE))
    return false;
  __atomic_store_n(Slot, Value, __ATOMIC_RELEASE);
  if (!IsWritable)
    mprotect(Start, PageSize, Protection);
  return true;
}

/// Offers \p Accept each word in [Start, End) that is \p Value. Sanitizers keep
/// their red zones among the constants.
[[gnu::no_sanitize_address]] static bool
findWord(uintptr_t Start, uintptr_t End, const void *Value,
         function_ref<bool(void **)> Accept) {
  // libLLVM has megabytes of them, and libc's search is the fastest there is.
  auto LowHalf = static_cast<wchar_t>(reinterpret_cast<uintptr_t>(Value));
  auto *At = reinterpret_cast<wchar_t *>((Start + 7) & ~uintptr_t(7));
  auto *Last = reinterpret_cast<wchar_t *>(End & ~uintptr_t(7));
  for (; At < Last && (At = wmemchr(At, LowHalf, Last - At)); ++At)
    if (auto *Slot = reinterpret_cast<void **>(At);
        reinterpret_cast<uintptr_t>(Slot) % 8 == 0 && *Slot == Value &&
        Accept(Slot))
      return true;
  return false;
}

bool LoadedFile::findPointer(const void *Value,
                             function_ref<bool(void **)> Accept) const {
  // Backwards, since what is relocated lies behind the rest.
  return llvm::any_of(llvm::reverse(Segments), [&](const FileSegment &S) {
    uintptr_t Start = Base + S.Address;
    return S.Type == PT_LOAD && (S.Flags & PF_R) &&
           findWord(Start, Start + S.FileSize, Value, Accept);
  });
}

bool LoadedFile::replaceEverywhere(void *Old, void *New) const {
  const FileSegment *Constant = findSegment(PT_GNU_RELRO);
  if (!Constant)
    return false;
  uintptr_t Start = Base + Constant->Address;
  // The segment may be padded to beyond what is mapped for it.
  const FileSegment *Holder = segmentOf(reinterpret_cast<void *>(Start));
  if (!Holder)
    return false;
  uintptr_t End = std::min(Start + Constant->Size,
                           Base + Holder->Address + Holder->FileSize);
  bool WasFound = false;
  findWord(Start, End, Old, [&](void **Slot) {
    WasFound |= writePointer(Slot, New);
    return false;
  });
  return WasFound;
}

void LoadedFile::redirectImport(StringRef Symbol, void *Target) const {
  const auto *Symbols = dynamicTable<Elf64_Sym>(DT_SYMTAB);
  const auto *Names = dynamicTable<char>(DT_STRTAB);
  auto Redirect = [&](int64_t TableTag, int64_t SizeTag, uint64_t Skipped) {
    const auto *Table = dynamicTable<Elf64_Rela>(TableTag);
    uint64_t Count = Table ? dynamicValue(SizeTag) / sizeof(Elf64_Rela) : 0;
    for (uint64_t I = Skipped; I < Count; ++I) {
      uint32_t Type = ELF64_R_TYPE(Table[I].r_info);
      if (Type != R_X86_64_JUMP_SLOT && Type != R_X86_64_GLOB_DAT &&
          Type != R_AARCH64_JUMP_SLOT && Type != R_AARCH64_GLOB_DAT)
        continue;
      const Elf64_Sym &S = Symbols[ELF64_R_SYM(Table[I].r_info)];
      if (S.st_shndx == SHN_UNDEF && Symbol == Names + S.st_name)
        return writePointer(reinterpret_cast<void **>(Base + Table[I].r_offset),
                            Target);
    }
    return false;
  };
  // Code that is built with -fno-plt has it among the other relocations.
  if (!Redirect(DT_JMPREL, DT_PLTRELSZ, 0))
    Redirect(DT_RELA, DT_RELASZ, dynamicValue(DT_RELACOUNT));
}

void **findSlot(SymbolPlace VTable, const void *Function) {
  auto *First = static_cast<void **>(VTable.Address);
  if (!First || !Function)
    return nullptr;
  size_t Count = VTable.Size / sizeof(void *);
  void **End = First + Count;
  void **Slot = std::find(First, End, Function);
  return Slot == End ? nullptr : Slot;
}

} // namespace jitsight
