//===- GDBList.cpp - The list of GDB's JIT interface ----------------------===//

#include "Output/GDBList.h"
#include "Support/MemoryProbe.h"

using namespace llvm;
using namespace llvm::ELF;

namespace jitsight {

GDBDescriptor *GDBList::descriptor() const {
  auto *D = static_cast<GDBDescriptor *>(Interface.Descriptor);
  return isReadable(reinterpret_cast<uintptr_t>(D)) && D->Version == 1
             ? D
             : nullptr;
}

void GDBList::offer(DebuggerInterface Candidate) {
  GDBDescriptor *D = descriptor();
  if (!D) {
    Interface = Candidate;
    Anchor.Previous = nullptr;
    IsAnchored = false;
    D = descriptor();
    for (GDBEntry *Entry = Anchor.Next; Entry; Entry = Entry->Next)
      notify(*Entry, GDBDescriptor::Register);
  }
  // If the host adds its first entry just now, ours is lost until its list is
  // empty again.
  GDBEntry *Empty = nullptr;
  IsAnchored |= D && __atomic_compare_exchange_n(
                         &D->First, &Empty, &Anchor, /*weak=*/false,
                         __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE);
}

void GDBList::notify(GDBEntry &Entry, GDBDescriptor::Action Action) {
  GDBDescriptor *D = descriptor();
  if (!D)
    return;
  __atomic_store_n(&D->Relevant, &Entry, __ATOMIC_RELAXED);
  __atomic_store_n(&D->LastAction, Action, __ATOMIC_RELEASE);
  Interface.Notify();
}

void GDBList::insert(GDBEntry &Entry) {
  Entry.Previous = &Anchor;
  Entry.Next = Anchor.Next;
  if (Entry.Next)
    Entry.Next->Previous = &Entry;
  __atomic_store_n(&Anchor.Next, &Entry, __ATOMIC_RELEASE);
  notify(Entry, GDBDescriptor::Register);
}

void GDBList::erase(GDBEntry &Entry) {
  Entry.Previous->Next = Entry.Next;
  if (Entry.Next)
    Entry.Next->Previous = Entry.Previous;
  notify(Entry, GDBDescriptor::Unregister);
}

static std::vector<Elf64_Shdr> readSections(const GDBEntry &Entry) {
  Elf64_Ehdr Header;
  if (!readSafely(Entry.File, &Header) || !Header.checkMagic())
    return {};
  std::vector<Elf64_Shdr> Sections(Header.e_shnum);
  if (!readSafely(Entry.File + Header.e_shoff, Sections.data(), Header.e_shnum))
    return {};
  return Sections;
}

void HostAnnouncements::update(const GDBDescriptor *Descriptor,
                               const GDBEntry *Ours,
                               function_ref<void(uint64_t, uint64_t)> OnNew) {
  // An entry that has been freed may lead anywhere, also in a circle.
  constexpr unsigned MaxStrangers = 64;
  if (!isReadable(reinterpret_cast<uintptr_t>(Descriptor)))
    return;
  unsigned Strangers = 0;
  GDBEntry Entry;
  for (const GDBEntry *At =
           __atomic_load_n(&Descriptor->First, __ATOMIC_ACQUIRE);
       At && At != Ours && Strangers < MaxStrangers && readSafely(At, &Entry);
       At = Entry.Next) {
    bool HasCode = false;
    for (const Elf64_Shdr &S : readSections(Entry)) {
      if (!(S.sh_flags & SHF_EXECINSTR) || !S.sh_addr || !S.sh_size)
        continue;
      Section &Known = ByEnd[S.sh_addr + S.sh_size];
      if (Known.Entry == At && Known.Start == S.sh_addr)
        return;
      Strangers += Known.Entry != nullptr;
      Known = {S.sh_addr, At};
      HasCode = true;
      OnNew(S.sh_addr, S.sh_addr + S.sh_size);
    }
    Strangers += !HasCode;
  }
}

bool HostAnnouncements::covers(uint64_t Address) const {
  auto It = ByEnd.upper_bound(Address);
  return It != ByEnd.end() && It->second.Start <= Address;
}

void HostAnnouncements::forget(uint64_t Start, uint64_t End) {
  auto It = ByEnd.upper_bound(Start);
  while (It != ByEnd.end() && It->second.Start < End)
    It = ByEnd.erase(It);
}

} // namespace jitsight
