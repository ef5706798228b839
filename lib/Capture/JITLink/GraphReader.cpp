//===- GraphReader.cpp - From a LinkGraph to a CodeObject -----------------===//

#include "Capture/JITLink/GraphReader.h"
#include "Capture/Details.h"
#include "Capture/JITLink/ImageSpace.h"
#include "Capture/KeptObject.h"
#include "Capture/LLVMVersions.h"
#include "Object/Functions.h"

#include "llvm/ADT/SmallPtrSet.h"

using namespace llvm;
using namespace llvm::jitlink;

namespace jitsight {

static bool has(const Section &S, orc::MemProt Protection) {
  return (S.getMemProt() & Protection) == Protection;
}

static bool isAllocated(const Section &S) {
  return S.getMemLifetime() == orc::MemLifetime::Standard;
}

/// For AArch64, JITLink makes the GOT executable.
static bool holdsCode(const Section &S) {
  return has(S, orc::MemProt::Exec) && S.getName() != "$__GOT";
}

static bool holdsStubs(const Section &S) {
  return S.getName().starts_with("$__") || S.getName() == "__orc_stubs";
}

static bool isFunction(const Symbol &S) {
  return S.hasName() && S.isCallable() && S.getSize() &&
         S.getSize() <= MaxFunctionSize;
}

/// A stub leads to its target directly, or through a pointer.
static StringRef targetOfStub(const Block &Stub) {
  const Block *Current = &Stub;
  for (int Hop = 0; Hop < 2 && !Current->edges_empty(); ++Hop) {
    const Symbol &Target = Current->edges().begin()->getTarget();
    if (Target.hasName() || !Target.isDefined())
      return nameOf(Target);
    Current = &Target.getBlock();
  }
  return {};
}

static void readStubs(const Section &S, CodeObject &Code) {
  // The named ones come first, so that they win over their block's entry.
  for (const Symbol *Stub : S.symbols())
    if (Stub->hasName() && !Stub->getOffset() && Stub->getBlock().getSize())
      addStub(Code, nameOf(*Stub), "@stub", Stub->getAddress().getValue(),
              Stub->getBlock().getSize());
  for (const Block *Stub : S.blocks())
    if (Stub->getSize())
      addStub(Code, targetOfStub(*Stub), "@plt", Stub->getAddress().getValue(),
              Stub->getSize());
}

static StringRef findObjectOf(const LinkGraph &G) {
  SmallVector<StringRef, 8> Blocks;
  for (const Section &S : G.sections())
    if (S.getName().starts_with("."))
      for (const Block *B : S.blocks())
        if (!B->isZeroFill() && !B->isContentMutable() && B->getSize())
          Blocks.emplace_back(B->getContent().data(), B->getSize());
  return findKeptObject(Blocks);
}

GraphReader::GraphReader(LinkGraph &G, StringRef Input, bool WithData,
                         CodeObject &Code)
    : Code(Code), Object(ELFObject::create(Input)) {
  if (Input.empty()) {
    Input = findObjectOf(G);
    Object = ELFObject::create(Code.save(Input.str()));
  }
  if (Object) {
    matchBlocksToSections(G, Input, WithData);
    return;
  }
  for (const Symbol *S : G.defined_symbols())
    if (isFunction(*S))
      Noted.push_back({&S->getBlock(), S->getOffset(), S->getSize(),
                       Code.save(nameOf(*S).str())});
}

/// Until it is allocated, a block's content is its section in the input.
void GraphReader::matchBlocksToSections(LinkGraph &G, StringRef Input,
                                        bool WithData) {
  // The graph joins the sections of one name, as COMDAT groups have them.
  SmallDenseMap<const char *, const ELFObject::Section *> ByContent;
  SmallPtrSet<const Section *, 4> Joined;
  for (const ELFObject::Section &S : Object->sections()) {
    if (!S.sh_size ||
        !(WithData ? S.sh_flags & ELF::SHF_ALLOC : ELFObject::isCode(S)))
      continue;
    const Section *Home = G.findSectionByName(Object->name(S));
    if (Home && Home->blocks_size() == 1) {
      Sections[*Home->blocks().begin()] = &S;
    } else if (Home && S.sh_type != ELF::SHT_NOBITS &&
               S.sh_offset < Input.size()) {
      ByContent[Input.data() + S.sh_offset] = &S;
      Joined.insert(Home);
    }
  }
  for (const Section *S : Joined)
    for (const Block *B : S->blocks())
      if (!B->isZeroFill() && B->getSize())
        if (const auto *Match = ByContent.lookup(B->getContent().data()))
          Sections[B] = Match;
}

void GraphReader::read(LinkGraph &G) {
  Code.Name = objectName(G.getName(), object());
  Code.Machine = G.getTargetTriple().isAArch64() ? ELF::EM_AARCH64
                 : G.getTargetTriple().getArch() == Triple::x86_64
                     ? ELF::EM_X86_64
                     : ELF::EM_NONE;

  DenseSet<const Block *> GraphOnly;
  uint64_t GraphOnlyBytes = 0;
  for (const Section &S : G.sections()) {
    if (S.empty() || !isAllocated(S) || ImageSpace::owns(S))
      continue;
    bool IsCode = holdsCode(S), IsStubs = IsCode && holdsStubs(S);
    size_t Known = GraphOnly.size();
    uint64_t Size = 0;
    // Counted, since finding the end of a nearly empty hash table is slow.
    auto Next = S.blocks().begin();
    for (size_t Left = S.blocks_size(); Left; --Left ? ++Next : Next) {
      const Block *B = *Next;
      Size += B->getSize();
      uint64_t Address = B->getAddress().getValue();
      if (IsCode && !B->isZeroFill() &&
          Address != reinterpret_cast<uintptr_t>(B->getContent().data()))
        IsLinkedInPlace = false;
      const ELFObject::Section *Match = Sections.lookup(B);
      if (Match && Match->sh_size == B->getSize()) {
        Object->setAddress(*Match, Address);
      } else if (IsCode && !IsStubs) {
        GraphOnly.insert(B);
        GraphOnlyBytes += B->getSize();
      }
    }

    if (IsStubs)
      readStubs(S, Code);
    else if (!IsCode)
      addDataSize(S.getName(), has(S, orc::MemProt::Write), Size, Code.Sizes);
    if (GraphOnly.size() > Known)
      for (const Symbol *F : S.symbols())
        if (isFunction(*F) && GraphOnly.contains(&F->getBlock()))
          Noted.push_back(
              {&F->getBlock(), F->getOffset(), F->getSize(), nameOf(*F)});
  }

  for (const NotedSymbol &S : Noted)
    if (GraphOnly.contains(S.Home) && S.Offset + S.Size <= S.Home->getSize())
      Code.Functions.push_back({S.Name,
                                {},
                                S.Home->getAddress().getValue() + S.Offset,
                                static_cast<uint32_t>(S.Size),
                                false});
  sortFunctions(Code);
  Code.Sizes.Padding = GraphOnlyBytes - Code.totals().CodeBytes;
  if (Object)
    readFunctions(*Object, Code);
}

} // namespace jitsight
