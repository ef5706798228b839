//===- ELFObject.cpp - A relocatable object and where it went -------------===//

#include "Object/ELFObject.h"
#include "Support/Bytes.h"
#include "Support/Errors.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Compression.h"
#include "llvm/Support/Endian.h"

using namespace llvm;
using namespace llvm::ELF;

namespace jitsight {

static StringRef stringIn(StringRef Table, uint64_t Offset) {
  if (Offset >= Table.size())
    return {};
  const char *Start = Table.data() + Offset;
  return {Start, strnlen(Start, Table.size() - Offset)};
}

template <typename T>
ArrayRef<T> ELFObject::arrayAt(uint64_t Offset, uint64_t Count) const {
  if (Offset > Bytes.size() || Count > (Bytes.size() - Offset) / sizeof(T) ||
      Offset % alignof(T))
    return {};
  const char *Base =
      alignof(T) > 1 && AlignedCopy ? AlignedCopy.get() : Bytes.data();
  return {reinterpret_cast<const T *>(Base + Offset), Count};
}

template <typename T> ArrayRef<T> ELFObject::arrayIn(const Section &S) const {
  if (S.sh_type == SHT_NOBITS)
    return {};
  return arrayAt<T>(S.sh_offset, S.sh_size / sizeof(T));
}

std::optional<ELFObject> ELFObject::create(StringRef Bytes) {
  if (Bytes.size() < sizeof(Elf64_Ehdr))
    return std::nullopt;
  auto Header = loadValue<Elf64_Ehdr>(Bytes.data());
  if (!Header.checkMagic() || Header.getFileClass() != ELFCLASS64 ||
      Header.getDataEncoding() != ELFDATA2LSB || Header.e_type != ET_REL ||
      (Header.e_machine != EM_X86_64 && Header.e_machine != EM_AARCH64))
    return std::nullopt;

  ELFObject O;
  O.Bytes = Bytes;
  if (reinterpret_cast<uintptr_t>(Bytes.data()) % alignof(Section)) {
    O.AlignedCopy.reset(new char[Bytes.size()]);
    llvm::copy(Bytes, O.AlignedCopy.get());
  }
  O.Machine = Header.e_machine;
  // Counts that do not fit in the file header are in the first section's.
  ArrayRef<Section> First = O.arrayAt<Section>(Header.e_shoff, 1);
  if (First.empty())
    return std::nullopt;
  O.Sections = O.arrayAt<Section>(
      Header.e_shoff, Header.e_shnum ? Header.e_shnum : First[0].sh_size);
  size_t Count = O.Sections.size();
  size_t Names =
      Header.e_shstrndx == SHN_XINDEX ? First[0].sh_link : Header.e_shstrndx;
  if (Names >= Count)
    return std::nullopt;
  O.SectionNames = toStringRef(O.contents(O.Sections[Names]));

  O.Placements.resize(Count);
  O.NameSizes.resize(Count);
  for (const Section &S : O.Sections) {
    if (S.sh_type == SHT_PROGBITS || S.sh_type == SHT_X86_64_UNWIND) {
      // A section in a group, such as a type unit, is never the one that is
      // meant.
      if (S.sh_flags & (SHF_EXECINSTR | SHF_GROUP))
        continue;
      StringRef Name = O.name(S);
      O.NameSizes[O.indexOf(S)] = static_cast<char>(std::min<size_t>(
          Name.size() - Name.starts_with(GNUCompressedPrefix), INT8_MAX));
    } else if (S.sh_type == SHT_RELA && S.sh_info < Count) {
      O.Placements[S.sh_info].Relocations = O.indexOf(S);
    } else if ((S.sh_type == SHT_REL || S.sh_type == SHT_CREL) &&
               S.sh_info < Count) {
      O.Placements[S.sh_info].HasOtherRelocations = true;
    } else if (S.sh_type == SHT_SYMTAB && S.sh_link < Count) {
      O.Symbols = O.arrayIn<Symbol>(S);
      O.SymbolNames = toStringRef(O.contents(O.Sections[S.sh_link]));
    } else if (S.sh_type == SHT_SYMTAB_SHNDX) {
      O.ExtendedIndices = O.arrayIn<uint32_t>(S);
    }
  }
  return O;
}

StringRef ELFObject::name(const Section &S) const {
  return stringIn(SectionNames, S.sh_name);
}

StringRef ELFObject::name(const Symbol &S) const {
  return stringIn(SymbolNames, S.st_name);
}

ArrayRef<uint8_t> ELFObject::contents(const Section &S) const {
  return arrayIn<uint8_t>(S);
}

ArrayRef<ELFObject::Relocation> ELFObject::relocations(const Section &S) const {
  uint32_t Index = Placements[indexOf(S)].Relocations;
  return Index ? arrayIn<Relocation>(Sections[Index]) : ArrayRef<Relocation>();
}

const ELFObject::Section *ELFObject::findData(StringRef Name,
                                              const Section *Previous) const {
  StringRef Sizes(NameSizes.data(), NameSizes.size());
  for (size_t I = Previous ? indexOf(*Previous) + 1 : 0;
       (I = Sizes.find(static_cast<char>(Name.size()), I)) != Sizes.npos; ++I) {
    StringRef Found = SectionNames.substr(Sections[I].sh_name);
    if (Found.starts_with(GNUCompressedPrefix)
            ? Found.drop_front(2).starts_with(Name.drop_front())
            : Found.starts_with(Name))
      return &Sections[I];
  }
  return nullptr;
}

const ELFObject::Section *ELFObject::sectionOf(const Symbol &S) const {
  size_t Index = S.st_shndx;
  if (Index == SHN_XINDEX) {
    size_t Position = &S - Symbols.data();
    Index = Position < ExtendedIndices.size() ? ExtendedIndices[Position] : 0;
  } else if (Index >= SHN_LORESERVE) {
    return nullptr;
  }
  return Index && Index < Sections.size() ? &Sections[Index] : nullptr;
}

const ELFObject::Symbol *ELFObject::symbolOf(const Relocation &R) const {
  return R.getSymbol() < Symbols.size() ? &Symbols[R.getSymbol()] : nullptr;
}

std::optional<uint64_t> ELFObject::address(const Section &S) const {
  const Placement &P = Placements[indexOf(S)];
  if (!P.IsPlaced && (S.sh_flags & SHF_ALLOC))
    return std::nullopt;
  return P.Address;
}

std::optional<uint64_t> ELFObject::address(const Symbol &S) const {
  const Section *Home = sectionOf(S);
  std::optional<uint64_t> Base = Home ? address(*Home) : std::nullopt;
  return Base ? std::optional(*Base + S.st_value) : std::nullopt;
}

std::optional<uint64_t> ELFObject::target(const Relocation &R) const {
  const Symbol *S = symbolOf(R);
  std::optional<uint64_t> Base = S ? address(*S) : std::nullopt;
  return Base ? std::optional(*Base + R.r_addend) : std::nullopt;
}

static Error inflate(uint32_t Kind, ArrayRef<uint8_t> Stream, uint64_t Size,
                     SmallVectorImpl<uint8_t> &Out) {
  if (Kind != ELFCOMPRESS_ZLIB && Kind != ELFCOMPRESS_ZSTD)
    return makeError("a section is compressed in an unknown way");
  // A damaged size must not exhaust the host's memory. zlib cannot do better
  // than this ratio, and zstd only on text that repeats.
  constexpr uint64_t BestRatio = 1032, AlwaysAllowed = 8 << 20, Never = 1 << 30;
  if (Size > std::clamp(Stream.size() * BestRatio, AlwaysAllowed, Never))
    return makeError("a compressed section is too large");
  auto Format = Kind == ELFCOMPRESS_ZLIB ? compression::Format::Zlib
                                         : compression::Format::Zstd;
  if (const char *Reason = compression::getReasonIfUnsupported(Format))
    return makeError(Reason);
  return compression::decompress(Format, Stream, Out, Size);
}

static Error inflate(ArrayRef<uint8_t> Stored, bool IsGNU,
                     SmallVectorImpl<uint8_t> &Out) {
  if (!IsGNU && Stored.size() >= sizeof(Elf64_Chdr)) {
    auto Header = loadValue<Elf64_Chdr>(Stored.data());
    return inflate(Header.ch_type, Stored.drop_front(sizeof(Header)),
                   Header.ch_size, Out);
  }
  StringRef Rest = toStringRef(Stored);
  if (IsGNU && Rest.consume_front("ZLIB") && Rest.size() >= sizeof(uint64_t))
    return inflate(ELFCOMPRESS_ZLIB,
                   Stored.take_back(Rest.size() - sizeof(uint64_t)),
                   support::endian::read64be(Rest.data()), Out);
  return makeError("a compressed section has no header");
}

Expected<SectionReader> SectionReader::create(const ELFObject &Object,
                                              const ELFObject::Section *S) {
  SectionReader R(Object, S);
  if (!S)
    return R;
  ArrayRef<uint8_t> Stored = Object.contents(*S);
  if (Stored.size() != S->sh_size)
    return makeError("a section lies outside the file");
  if (Object.hasOtherRelocations(*S))
    return makeError("its relocations are REL or CREL, and only RELA is read");
  bool IsGNU = Object.name(*S).starts_with(GNUCompressedPrefix);
  if (!IsGNU && !(S->sh_flags & SHF_COMPRESSED))
    R.Stored = Stored;
  else if (Error E = inflate(Stored, IsGNU, R.Inflated))
    return E;

  auto ByOffset = [](const auto &A, const auto &B) {
    return A.r_offset < B.r_offset;
  };
  R.Relocations = Object.relocations(*S);
  if (!llvm::is_sorted(R.Relocations, ByOffset)) {
    R.SortedCopy = R.Relocations.vec();
    llvm::sort(R.SortedCopy, ByOffset);
    R.Relocations = R.SortedCopy;
  }
  return R;
}

size_t SectionReader::findRelocation(uint64_t Offset) const {
  auto IsBefore = [&](const auto &R) { return R.r_offset < Offset; };
  if ((Next && !IsBefore(Relocations[Next - 1])) ||
      (Next < Relocations.size() && IsBefore(Relocations[Next])))
    Next = llvm::partition_point(Relocations, IsBefore) - Relocations.begin();
  return Next;
}

bool SectionReader::hasRelocationIn(uint64_t Start, uint64_t End) const {
  return findRelocation(Start) < Relocations.size() &&
         Relocations[Next].r_offset < End;
}

std::optional<uint64_t> SectionReader::addressAt(uint64_t Offset) const {
  if (!hasRelocationIn(Offset, Offset + 1))
    return std::nullopt;
  return Object->target(Relocations[Next++]);
}

uint64_t SectionReader::readOffset(ByteReader &Data, unsigned Size) const {
  std::optional<uint64_t> Relocated = addressAt(Data.tell());
  return Relocated.value_or(Data.number(Size));
}

StringRef SectionReader::stringAt(uint64_t Offset) const {
  return stringIn(toStringRef(bytes()), Offset);
}

} // namespace jitsight
