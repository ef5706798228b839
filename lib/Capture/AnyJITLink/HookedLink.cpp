//===- HookedLink.cpp - The plugin's way into any JITLink -----------------===//

#include "Capture/AnyJITLink/HookedLink.h"
#include "Capture/AnyJITLink/OpaqueLink.h"
#include "Capture/Debugger.h"
#include "Capture/KeptObject.h"
#include "Capture/RuntimeDyld/LoadedObject.h"
#include "Object/Functions.h"
#include "Object/Relocated.h"
#include "Runtime/Runtime.h"
#include "Support/MemoryProbe.h"
#include "Support/ProcFS.h"

#include <sys/mman.h>

using namespace llvm;

namespace jitsight {
namespace {

class GraphLink {
public:
  explicit GraphLink(const OpaqueLink &Link) : Link(Link) {}

  /// Before any pass has run.
  LinkFault begin(const OpaqueLink::Slabs &Slabs);
  bool hasObject() const { return Loaded.has_value(); }
  bool isDebugged() const { return Loaded->needs().Debugger; }
  LinkFault publish(HookedJITLink &JITLink);

private:
  /// A section of code, and what seems to be its block.
  struct Match {
    const ELFObject::Section *Section;
    OpaqueBlock Block;
  };

  uint64_t originOf(const ELFObject::Section &S) const {
    return Origin + S.sh_offset;
  }
  bool matchBlocks(const OpaqueLink::Slabs &Slabs);
  bool isRunning(const Match &M) const;
  bool hasStub(uint64_t Address, uint64_t Size);

  OpaqueLink Link;
  /// Where the blocks have the object, and a copy unless the link keeps it.
  uint64_t Origin = 0;
  std::string Copy;
  std::optional<LoadedObject> Loaded;
  SmallVector<Match, 2> Matches;
  /// By address, with where the linker wrote each.
  std::optional<SmallDenseMap<uint64_t, uint64_t, 8>> Stubs;
};

LinkFault GraphLink::begin(const OpaqueLink::Slabs &Slabs) {
  StringRef Bytes = Link.input();
  Origin = reinterpret_cast<uintptr_t>(Bytes.data());
  if (!Bytes.starts_with(ELF::ElfMagic)) {
    bool HasCode = false;
    SmallVector<StringRef, 0> Blocks;
    // The sections' blocks are made first.
    Link.forEachPlace(ArrayRef(Slabs).take_front(2), [&](OpaqueBlock Block) {
      unsigned Protection = Block.protection();
      HasCode |= Protection & OpaqueBlock::Executable;
      if (Protection)
        Blocks.emplace_back(reinterpret_cast<const char *>(Block.data()),
                            Block.size());
    });
    Bytes = findKeptObject(Blocks);
    if (Bytes.empty())
      return HasCode ? LinkFault::NoObject : LinkFault::None;
    Origin = reinterpret_cast<uintptr_t>(Bytes.data());
    Bytes = Copy = Bytes;
  }

  StringRef Name = Link.name();
  Loaded.emplace(Bytes, Name);
  Loaded->Code.WhyNoImage = "there is no module for the host's LLVM";
  if (Name.contains(".submodule"))
    Loaded->Lazy = std::make_unique<LazyStubs>();
  if (!Loaded->object()) {
    Loaded.reset();
    return LinkFault::NoObject;
  }
  return matchBlocks(Slabs) ? LinkFault::None : LinkFault::UnknownLayout;
}

/// Until it is allocated, a block's content is its section in the object.
/// Returns false if there is code, and no block for any of it.
bool GraphLink::matchBlocks(const OpaqueLink::Slabs &Slabs) {
  SmallDenseMap<uint64_t, const ELFObject::Section *, 4> ByContent;
  uint64_t First = UINT64_MAX, Last = 0;
  for (const ELFObject::Section &S : Loaded->object()->sections())
    if (ELFObject::isCode(S) && !Loaded->object()->contents(S).empty()) {
      ByContent[originOf(S)] = &S;
      First = std::min(First, originOf(S));
      Last = std::max(Last, originOf(S));
    }
  if (ByContent.empty())
    return true;
  Link.forEachPlace(Slabs, [&](OpaqueBlock Block) {
    if (Block.data() - First > Last - First)
      return;
    const ELFObject::Section *S = ByContent.lookup(Block.data());
    if (S && S->sh_size == Block.size())
      Matches.push_back({S, Block});
  });
  return !Matches.empty();
}

/// Memory that is still being linked into is writable, and cannot run.
bool isFinal(uint64_t Address) {
  if (!isWritable(Address))
    return true;
  std::optional<Mapping> M = findMappingInText(Address);
  return M && (M->Protection & PROT_EXEC);
}

bool GraphLink::isRunning(const Match &M) const {
  uint64_t Address = M.Block.address(), Size = M.Section->sh_size;
  bool WasWrittenThere = Link.isProven() && Address == M.Block.data();
  return (WasWrittenThere || isRangeReadable(Address, Size)) &&
         isRelocatedCopy(*Loaded->object(), *M.Section,
                         {reinterpret_cast<const uint8_t *>(Address), Size}) &&
         (Link.isProven() || isFinal(Address));
}

bool GraphLink::hasStub(uint64_t Address, uint64_t Size) {
  if (!Stubs) {
    Stubs.emplace();
    // Stubs are laid out behind the code.
    uint64_t From = Loaded->Code.end();
    if (std::optional<OpaqueLink::Slabs> Slabs = Link.slabs())
      Link.forEachPlace(*Slabs, [&](OpaqueBlock Block) {
        if (Block.size() == Size && Block.address() - From <= INT32_MAX)
          Stubs->try_emplace(Block.address(), Block.data());
      });
  }
  auto Found = Stubs->find(Address);
  return Found != Stubs->end() &&
         (Found->second == Address || isRangeReadable(Address, Size));
}

LinkFault GraphLink::publish(HookedJITLink &JITLink) {
  if (!Link.isProven() && !Link.slabs())
    return LinkFault::UnknownLayout;
  const ELFObject &Object = *Loaded->object();
  ArrayRef<ELFObject::Section> Sections = Object.sections();
  auto IndexOf = [&](const Match &M) { return M.Section - Sections.data(); };

  SmallVector<uint64_t, 32> Addresses(Sections.size());
  // A block that was pruned has no address, and mostly its first content.
  llvm::erase_if(Matches, [&](const Match &M) {
    return M.Block.data() == originOf(*M.Section) ||
           (Link.isProven() && !M.Block.address());
  });
  for (const Match &M : Matches)
    if (isRunning(M))
      Addresses[IndexOf(M)] = M.Block.address();
  size_t Lost = llvm::count_if(
      Matches, [&](const Match &M) { return !Addresses[IndexOf(M)]; });
  LinkFault Fault = Lost ? LinkFault::CodeDiffers : LinkFault::None;
  if (Lost && Lost == Matches.size())
    return Fault;
  if (!Matches.empty() && !(JITLink.IsProven && JITLink.IsBufferProven)) {
    JITLink.IsProven = true;
    if (Copy.empty())
      JITLink.IsBufferProven = true;
  }

  Loaded->place([&](size_t Index) { return Addresses[Index]; });
  Loaded->read([](uint64_t) { return true; });
  CodeObject &Code = Loaded->Code;
  for (const ELFObject::Section &S : Sections)
    if ((S.sh_flags & ELF::SHF_ALLOC) && !ELFObject::isCode(S))
      addDataSize(Object.name(S), S.sh_flags & ELF::SHF_WRITE, S.sh_size,
                  Code.Sizes);
  uint64_t Start = Code.Functions.empty() ? 0 : Code.start();
  Loaded->publish(ownerOfHookedCode(Start), /*IsRelocated=*/true,
                  [&](uint64_t Address, uint64_t Size) {
                    return Start && hasStub(Address, Size);
                  });
  return Fault;
}

std::unique_ptr<GraphLink> takeGraphLink(HookedJITLink &JITLink,
                                         const void *Context) {
  return std::unique_ptr<GraphLink>(
      static_cast<GraphLink *>(runtime::stopObserving(Context, &JITLink)));
}

} // namespace

LinkFault beforeHookedLink(HookedJITLink &JITLink, const uint64_t *Arguments,
                           AdoptFunction *Adopt) {
  std::optional<OpaqueLink> Link = OpaqueLink::create(JITLink, Arguments);
  if (!Link)
    return isReadable(reinterpret_cast<uintptr_t>(Arguments))
               ? LinkFault::UnknownLayout
               : LinkFault::CannotProbe;
  // By a module, or by the library in the host. Both know more.
  if (runtime::isObserved(Link->responsibility()))
    return LinkFault::None;
  std::optional<OpaqueLink::Slabs> Slabs = Link->slabs();
  if (!Slabs)
    return LinkFault::UnknownLayout;
  if (Adopt && Adopt(Link->context(), Link->graph(), Link->responsibility()))
    return LinkFault::None;

  auto State = std::make_unique<GraphLink>(*Link);
  LinkFault Fault = State->begin(*Slabs);
  if (Fault != LinkFault::None || !State->hasObject())
    return Fault;
  if (!JITLink.HasLinks)
    JITLink.HasLinks = true;
  if (State->isDebugged()) {
    JITLink.IsDebugged = true;
    runtime::syncDebugger(debuggerOf(*JITLink.LLVM));
  }
  if (!runtime::observe(Link->context(), &JITLink, State.get())) {
    // The end of an earlier link was missed, and its graph is gone.
    forgetHookedLink(JITLink, Link->context());
    return LinkFault::UnknownLayout;
  }
  std::ignore = State.release();
  return LinkFault::None;
}

LinkFault afterHookedLink(HookedJITLink &JITLink, const void *Context) {
  std::unique_ptr<GraphLink> State = takeGraphLink(JITLink, Context);
  return State ? State->publish(JITLink) : LinkFault::None;
}

void forgetHookedLink(HookedJITLink &JITLink, const void *Context) {
  takeGraphLink(JITLink, Context);
  if (JITLink.IsDebugged)
    runtime::syncDebugger(debuggerOf(*JITLink.LLVM));
}

} // namespace jitsight
