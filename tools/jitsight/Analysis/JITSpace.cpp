//===- JITSpace.cpp - The JIT code that a process has at a time -----------===//

#include "Analysis/JITSpace.h"

#include "Support/Text.h"

#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace jitsight::tool {

const Site &JITSource::siteAt(Draft &D, const CodeIndex::Function &F,
                              uint32_t Offset) {
  const Site *&Known = Sites[F.Number][Offset];
  if (Known)
    return *Known;
  Site &S = D.addSite(InProfile[F.Number], Offset);
  Known = &S;
  StringRef Bytes = Index.code(F);
  if (Bytes.empty() && D.Arch->Machine == ELF::EM_X86_64)
    Bytes = pythonTrampoline(F.Name, F.Size);
  S.CodeUpTo = Bytes.take_front(uint64_t(Offset) + 1);
  S.IsStub = F.IsStub;

  if (F.InDump && F.InDump->Unwinding)
    S.How = DumpRules
                .try_emplace(F.Number, *F.InDump->Unwinding, F.Address, F.Size,
                             D.Arch->Machine)
                .first->second.find(*D.Arch, F.Address + Offset);
  else if (const LinkedELF *Image = F.InDump ? nullptr : Index.image(F))
    S.How = ImageRules.try_emplace(Image, *Image)
                .first->second.find(*D.Arch, F.Address + Offset);
  if (!S.How)
    D.deriveRule(S, Bytes, Offset);
  // On AArch64, each has made a frame record by the last byte of its call.
  if (D.Arch->Machine == ELF::EM_AARCH64 && !S.How && Offset % 4 == 3 &&
      isPythonTrampoline(F.Name))
    S.How = Rule::withFramePointer(*D.Arch);
  return S;
}

JITSpace JITSpace::forked() const {
  JITSpace Child(*D, HasClock);
  Child.Live = Live;
  Child.Ancestors = Ancestors;
  for (const JITSource *Source : Sources)
    Child.Ancestors.emplace_back(Source, Now);
  return Child;
}

void JITSpace::follow(JITSource &Source) {
  Sources.push_back(&Source);
  uint64_t Size = 0;
  Error Damage = Source.Index.update();
  bool IsEmpty = Source.Index.origin() == CodeIndex::Dump &&
                 !sys::fs::file_size(Source.Path, Size) && !Size;
  Source.IsCutOff =
      IsEmpty || (!Damage && errorToBool(Source.Index.checkWhole()));
  if (std::string Text = toString(std::move(Damage)); !Text.empty() && !IsEmpty)
    D->P.addWarning(Text + ". The JIT code from there on has no names");
  for (const std::string &Gap : Source.Index.gaps())
    D->P.addWarning(Gap);
  Source.InProfile.resize(Source.Index.functions().size(), Profile::None);
}

/// For code that has replaced other code at a time that is not known.
static StringRef howToGetTimes(const CodeIndex &Index) {
  if (Index.origin() == CodeIndex::PerfMap)
    return "A perf map has no times, so have the host write a jitdump";
  if (!Index.hasTimes())
    return "Have the host stamp its jitdump with CLOCK_MONOTONIC, and not with "
           "the processor's counter";
  return "Record with 'perf record -k 1'";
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
  const CodeIndex::Function &Old = *There->Function;
  return F.Owner->IsListed && Old.Owner->IsListed &&
         F.Owner->Id == Old.Owner->Id && F.Address == Old.Address &&
         F.Name == Old.Name;
}

void JITSpace::apply(JITSource &Source, const CodeIndex::Change &C,
                     ThreadFinder FindThread) {
  bool IsTimed = HasClock && Source.Index.hasTimes();
  Profile::Index Object = Profile::None;
  for (size_t I = C.First; I < C.First + C.Count; ++I) {
    const CodeIndex::Function &Code = Source.Index.functions()[I];
    if (C.Kind == CodeIndex::Change::Remove) {
      if (IsTimed && isLive(Code))
        Live.erase(Code.Address, Code.Size);
      continue;
    }
    if (C.Kind == CodeIndex::Change::Move) {
      if (Source.InProfile[I] != Profile::None)
        Live.assign(C.NewAddress, Code.Size,
                    {&Source, &Code, C.NewAddress, IsTimed ? C.Time : 0});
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
    Source.InProfile[I] = D->P.addFunction(Code);
    D->P.Functions.back().Owner = Object;
    D->P.Functions.back().Machine = Source.Index.machine();
    if (!IsTimed && Source.MappedImages.empty() && Live.find(Code.Address) &&
        !std::exchange(Source.IsAmbiguous, true))
      D->P.addWarning("JIT code was replaced at times that are not known, so "
                      "some samples may have the name of later code. " +
                      howToGetTimes(Source.Index));
    Live.assign(Code.Address, Code.Size,
                {&Source, &Code, Code.Address, IsTimed ? C.Time : 0});
  }
}

const JITSpace::Placed *JITSpace::find(uint64_t Address) const {
  const Placed *Place = Live.find(Address);
  if (!Place)
    return nullptr;
  for (const JITSource *Source : Sources)
    if (Source->Index.mayBeStale(Address, Place->Time, Now))
      return nullptr;
  for (auto [Source, Forked] : Ancestors)
    if (Source->Index.mayBeStale(Address, Place->Time, Forked))
      return nullptr;
  return Place;
}

void JITSpace::advanceTo(uint64_t Time, ThreadFinder FindThread) {
  Now = HasClock ? std::max(Now, Time) : UINT64_MAX;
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
    if (const CodeIndex::Function &F = Source.Index.functions()[O->First + I];
        Source.InProfile[F.Number] != Profile::None)
      Live.assign(F.Address, F.Size, {&Source, &F, F.Address, 0});
}

} // namespace jitsight::tool
