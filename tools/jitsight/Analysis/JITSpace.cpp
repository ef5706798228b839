//===- JITSpace.cpp - The JIT code that a process has at a time -----------===//

#include "Analysis/JITSpace.h"
#include "Support/Messages.h"

#include "Support/Text.h"

using namespace llvm;

namespace jitsight::tool {

const Site &JITFunction::siteAt(Draft &D, uint32_t Offset) {
  const Site *&Known = Sites[Offset];
  if (Known)
    return *Known;
  CodeIndex &Index = Source->Index;
  Site &S = D.addSite(InProfile, Offset);
  Known = &S;
  StringRef Bytes = Index.code(*Code);
  S.CodeUpTo = Bytes.take_front(uint64_t(Offset) + 1);
  S.IsStub = Code->IsStub;

  const std::optional<CodeIndex::Dumped> &InDump = Code->InDump;
  if (!Rules && InDump && InDump->Unwinding)
    Rules = std::make_unique<RuleTable>(*InDump->Unwinding, Code->Address,
                                        Code->Size, D.Arch->Machine);
  if (Rules)
    S.How = Rules->find(*D.Arch, Code->Address + Offset);
  else if (const LinkedELF *Image = InDump ? nullptr : Index.image(*Code))
    S.How = Source->ImageRules.try_emplace(Image, *Image)
                .first->second.find(*D.Arch, Code->Address + Offset);
  if (!S.How)
    D.deriveRule(S, Bytes, Offset);
  return S;
}

JITSpace JITSpace::forked() const {
  JITSpace Child(*D, HasClock);
  Child.Live = Live;
  return Child;
}

void JITSpace::update() {
  for (JITSource *Source : Sources) {
    if (Error E = Source->Index.update()) {
      std::string Text = toString(std::move(E));
      if (!std::exchange(Source->IsDamaged, true))
        warn(Text + ". The JIT code from there on has no names");
    }
    for (const CodeIndex::Function &F :
         drop_begin(Source->Index.functions(), Source->Functions.size())) {
      JITFunction &New = Source->Functions.emplace_back();
      New.Source = Source;
      New.Code = &F;
    }
  }
}

/// A host may write a dump or a map of its own, of the same code.
bool JITSpace::isKnownBetter(const JITSource &Source,
                             const CodeIndex::Function &F) const {
  return any_of(Sources, [&](const JITSource *Other) {
    return Other->Index.origin() > Source.Index.origin() &&
           Other->Index.hasFunctionAt(F.Address);
  });
}

/// A child that was forked before the recording has its parent's files mapped.
/// What the parent has done since says nothing of it.
bool JITSpace::isOutdated(const JITSource &Source) const {
  if (Source.IsInherited && Source.NextChange)
    return true;
  return Source.Index.origin() == CodeIndex::Manifest &&
         any_of(Sources, [&](const JITSource *Other) {
           return Other->Index.pid() != Source.Index.pid() &&
                  Other->Index.startTime() > Source.Index.startTime();
         });
}

/// A forked child lists again, under the same id, what it has inherited.
bool JITSpace::isLive(const CodeIndex::Function &F) const {
  const Placed *There = Live.find(F.Address);
  if (!There)
    return false;
  const CodeIndex::Function &Old = *There->Function->Code;
  return F.Owner->IsListed && Old.Owner->IsListed &&
         F.Owner->Id == Old.Owner->Id && F.Address == Old.Address &&
         F.Name == Old.Name;
}

static Profile::Function describe(const CodeIndex::Function &F,
                                  uint16_t Machine) {
  Profile::Function Result;
  Result.Name = printable(F.Name);
  Result.Tier = printable(F.Owner->Tier);
  Result.Label = printable(F.Owner->Label);
  Result.ObjectName = printable(F.Owner->Name);
  Result.Size = F.Size;
  Result.IsJIT = true;
  Result.IsStub = F.IsStub;
  Result.Address = F.Address;
  Result.Machine = Machine;
  return Result;
}

void JITSpace::apply(JITSource &Source, const CodeIndex::Change &C,
                     ThreadFinder FindThread) {
  bool IsTimed = HasClock && Source.Index.hasTimes();
  Profile::Index Object = Profile::None;
  for (size_t I = C.First; I < C.First + C.Count; ++I) {
    JITFunction &F = Source.Functions[I];
    const CodeIndex::Function &Code = *F.Code;
    if (C.Kind == CodeIndex::Change::Remove) {
      if (IsTimed && isLive(Code))
        Live.erase(Code.Address, Code.Size);
      continue;
    }
    if (C.Kind == CodeIndex::Change::Move) {
      if (F.InProfile != Profile::None)
        Live.assign(C.NewAddress, Code.Size,
                    {&F, C.NewAddress, IsTimed ? C.Time : 0});
      continue;
    }
    if (isLive(Code) || isKnownBetter(Source, Code))
      continue;

    if (const CodeIndex::Object *O = Code.Owner;
        O->IsListed && Object == Profile::None) {
      Object = D->P.Objects.size();
      D->P.Objects.push_back({printable(O->Name), printable(O->Tier),
                              printable(O->Label), O->Id,
                              FindThread(Source, O->Thread),
                              IsTimed ? static_cast<int64_t>(O->Time) : 0,
                              O->Times.Codegen, O->Times.Link});
    }
    F.InProfile = D->addFunction(describe(Code, Source.Index.machine()));
    D->P.Functions.back().Object = Object;
    IsAmbiguous |=
        !IsTimed && Source.MappedImages.empty() && Live.find(Code.Address);
    Live.assign(Code.Address, Code.Size,
                {&F, Code.Address, IsTimed ? C.Time : 0});
  }
}

void JITSpace::advanceTo(uint64_t Time, ThreadFinder FindThread) {
  for (JITSource *Source : Sources) {
    if (isOutdated(*Source))
      continue;
    const std::vector<CodeIndex::Change> &Changes = Source->Index.changes();
    bool IsTimed = HasClock && Source->Index.hasTimes();
    for (size_t &Next = Source->NextChange;
         Next < Changes.size() && (!IsTimed || Changes[Next].Time <= Time);
         ++Next)
      apply(*Source, Changes[Next], FindThread);
  }
}

void JITSpace::imageWasMapped(JITSource &Source, uint64_t Id) {
  const CodeIndex::Object *O = HasClock ? nullptr : Source.Index.findObject(Id);
  for (size_t I = 0; O && I < O->Count; ++I)
    if (JITFunction &F = Source.Functions[O->First + I];
        F.InProfile != Profile::None)
      Live.assign(F.Code->Address, F.Code->Size, {&F, F.Code->Address, 0});
}

} // namespace jitsight::tool
