//===- Draft.cpp - A profile while its samples are read -------------------===//

#include "Analysis/Draft.h"

#include "llvm/BinaryFormat/ELF.h"

using namespace llvm;

namespace jitsight::tool {

Site &Draft::addSite(Profile::Index Function, uint32_t Offset) {
  Site &S = Sites.emplace_back();
  S.Function = Function;
  S.Frame = Parts.frame(Function, Offset, 0);
  return S;
}

const Site &Draft::placeholder(StringRef Name, bool IsJIT) {
  const Site *&Known = Placeholders[Name];
  if (!Known) {
    FunctionEntry F;
    F.Name = Name;
    F.IsJIT = IsJIT;
    Known = &addSite(P.addFunction(F));
  }
  return *Known;
}

void Draft::deriveRule(Site &S, StringRef Code, uint64_t Offset) {
  if (Arch->Machine != ELF::EM_X86_64 || Code.empty())
    return;
  if (!Decoder)
    Decoder.emplace(expectedToOptional(
        Disassembler::create(Triple("x86_64-unknown-linux"))));
  if (!*Decoder)
    return;
  S.How = Derived.try_emplace(S.Function, **Decoder, Code)
              .first->second.find(Offset);
  S.IsDerived = true;
}

} // namespace jitsight::tool
