//===- Stubs.cpp - The stubs that a linker has added ----------------------===//

#include "Capture/RuntimeDyld/Stubs.h"
#include "Capture/Details.h"
#include "Capture/Lazy/LazyStubs.h"
#include "Object/ELFObject.h"
#include "Support/Bytes.h"
#include "Support/MemoryProbe.h"
#include "Support/System.h"

using namespace llvm;

namespace jitsight {
namespace {

class StubFinder {
public:
  StubFinder(const ELFObject &Object, const ELFObject::Section &S,
             uint64_t Base, uint64_t WrittenAt, IsGraphStubFn IsGraphStub)
      : Object(Object), Relocations(Object.relocations(S)), Base(Base),
        WrittenAt(WrittenAt), Size(S.sh_size), IsGraphStub(IsGraphStub),
        IsX86(Object.machine() == ELF::EM_X86_64) {}

  void addStubs(CodeObject &Code, LazyStubs *Lazy);
  /// Many calls need no stub of the linker's: those in the large code model,
  /// through the GOT, or through a pointer.
  void noteOtherReferences(LazyStubs &Lazy);

private:
  /// For an address in the section or its stubs.
  template <typename T> T valueAt(uint64_t Address) const {
    return loadValue<T>(
        reinterpret_cast<const void *>(Address - Base + WrittenAt));
  }

  /// What \p R has put in the code, or nothing if that is outside the section.
  template <typename T>
  std::optional<T> field(const ELFObject::Relocation &R) const {
    if (Size < sizeof(T) || R.r_offset > Size - sizeof(T))
      return std::nullopt;
    return valueAt<T>(Base + R.r_offset);
  }

  uint64_t readSlot(uint64_t Slot);
  uint32_t stubSize() const { return IsX86 ? 6 : IsGraphStub ? 12 : 20; }
  bool isStub(uint64_t Target) const;
  uint64_t followStub(uint64_t Stub);
  uint64_t followX86Reference(const ELFObject::Relocation &R);

  const ELFObject &Object;
  ArrayRef<ELFObject::Relocation> Relocations;
  uint64_t Base, WrittenAt, Size;
  IsGraphStubFn IsGraphStub;
  bool IsX86;
  uint64_t GOT = 0;
  uint64_t ReadablePage = UINT64_MAX;
};

/// An entry of the GOT, or 0.
uint64_t StubFinder::readSlot(uint64_t Slot) {
  uint64_t Page = Slot / pageSize();
  if (Slot % 8 || (Page != ReadablePage && !isReadable(Slot)))
    return 0;
  ReadablePage = Page;
  return loadValue<uint64_t>(reinterpret_cast<const void *>(Slot));
}

bool StubFinder::isStub(uint64_t Target) const {
  uint64_t Room = (Relocations.size() + 1) * stubSize();
  if (IsGraphStub ? !IsGraphStub(Target, stubSize())
                  : Target - (Base + Size) >= Room)
    return false;
  auto First = valueAt<uint32_t>(Target);
  if (IsX86) // jmp *disp(%rip)
    return (First & 0xFFFF) == 0x25FF;
  // adrp x16, page, or movz x16, #imm, lsl #48.
  return IsGraphStub ? (First & 0x9F00001F) == 0x90000010
                     : (First & 0xFFE0001F) == 0xD2E00010;
}

uint64_t StubFinder::followStub(uint64_t Stub) {
  if (IsX86)
    return readSlot(Stub + 6 + valueAt<int32_t>(Stub + 2));
  if (IsGraphStub) {
    // The page of the slot, and then a load from an offset in that.
    auto Page = valueAt<uint32_t>(Stub), Load = valueAt<uint32_t>(Stub + 4);
    int64_t Pages = SignExtend64<21>((Page >> 3 & ~3U) | (Page >> 29 & 3));
    return readSlot((Stub & ~0xFFFULL) + Pages * 4096 +
                    uint64_t(Load >> 10 & 0xFFF) * 8);
  }
  // Four moves of 16 bits each, the highest first.
  uint64_t Target = 0;
  for (uint64_t Move = Stub; Move < Stub + 16; Move += 4)
    Target = Target << 16 | (valueAt<uint32_t>(Move) >> 5 & 0xFFFF);
  return Target;
}

void StubFinder::addStubs(CodeObject &Code, LazyStubs *Lazy) {
  SmallDenseSet<uint64_t, 8> Seen;
  for (const ELFObject::Relocation &R : Relocations) {
    bool IsCall = IsX86 ? R.getType() == ELF::R_X86_64_PLT32
                        : R.getType() == ELF::R_AARCH64_CALL26 ||
                              R.getType() == ELF::R_AARCH64_JUMP26;
    const ELFObject::Symbol *Callee = Object.symbolOf(R);
    std::optional<uint32_t> Word = IsCall ? field<uint32_t>(R) : std::nullopt;
    if (!Callee || !Word)
      continue;
    uint64_t Site = Base + R.r_offset;
    uint64_t Target = IsX86 ? Site + 4 + SignExtend64<32>(*Word)
                            : Site + SignExtend64<26>(*Word) * 4;
    if (Object.address(*Callee) == Target)
      continue;
    bool IsStub = isStub(Target);
    if (IsStub && !Seen.insert(Target).second)
      continue;
    if (IsStub)
      addStub(Code, Object.name(*Callee), "@plt", Target, stubSize());
    // JITLink calls directly what is near enough.
    if (Lazy && (IsStub || Callee->st_shndx == ELF::SHN_UNDEF))
      Lazy->noteReference(Object.name(*Callee),
                          IsStub ? followStub(Target) : Target);
  }
}

/// The address that \p R has for its symbol, or 0. Code finds the GOT before it
/// uses offsets from there.
uint64_t StubFinder::followX86Reference(const ELFObject::Relocation &R) {
  uint64_t Site = Base + R.r_offset;
  uint64_t Long = field<uint64_t>(R).value_or(0) - R.r_addend;
  uint64_t Short = uint64_t(field<int32_t>(R).value_or(0)) - R.r_addend;
  switch (R.getType()) {
  case ELF::R_X86_64_64:
    return Long;
  case ELF::R_X86_64_PC32:
    return Site + Short;
  case ELF::R_X86_64_GOTPCREL:
  case ELF::R_X86_64_GOTPCRELX:
  case ELF::R_X86_64_REX_GOTPCRELX:
    return readSlot(Site + Short);
  case ELF::R_X86_64_GOTPC64:
    GOT = Site + Long;
    return 0;
  case ELF::R_X86_64_GOT64:
    return GOT ? readSlot(GOT + Long) : 0;
  case ELF::R_X86_64_GOTOFF64:
    return GOT ? GOT + Long : 0;
  default:
    return 0;
  }
}

void StubFinder::noteOtherReferences(LazyStubs &Lazy) {
  for (const ELFObject::Relocation &R : Relocations) {
    const ELFObject::Symbol *Symbol = Object.symbolOf(R);
    if (!Symbol || Symbol->st_shndx != ELF::SHN_UNDEF)
      continue;
    uint64_t Address = 0;
    if (IsX86)
      Address = followX86Reference(R);
    else if (R.getType() == ELF::R_AARCH64_ABS64)
      Address = field<uint64_t>(R).value_or(0) - R.r_addend;
    if (Address)
      Lazy.noteReference(Object.name(*Symbol), Address);
  }
}

} // namespace

void findStubs(const ELFObject &Object,
               function_ref<uint64_t(uint64_t)> WhereWritten,
               IsGraphStubFn IsGraphStub, CodeObject &Code, LazyStubs *Lazy) {
  for (const ELFObject::Section &S : Object.sections()) {
    std::optional<uint64_t> Base =
        ELFObject::isCode(S) ? Object.address(S) : std::nullopt;
    if (!Base || !S.sh_size)
      continue;
    StubFinder Finder(Object, S, *Base, WhereWritten(*Base), IsGraphStub);
    Finder.addStubs(Code, Lazy);
    if (Lazy)
      Finder.noteOtherReferences(*Lazy);
  }
}

} // namespace jitsight
