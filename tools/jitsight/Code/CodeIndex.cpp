//===- CodeIndex.cpp - The JIT code of one process ------------------------===//

#include "Code/CodeIndex.h"
#include "Code/InputFile.h"
#include "Verify/Loads.h"

#include "Model/Names.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace jitsight::tool {

Error CodeIndex::update() {
  size_t Known = Changes.size();
  // An object and its removal need not be in the same file.
  std::vector<manifest::Removal> Removals;
  auto AddEntry = [&](manifest::Entry &&Entry) {
    if (const auto *A = std::get_if<manifest::Addition>(&Entry))
      addListed(*A);
    else if (const auto *R = std::get_if<manifest::Removal>(&Entry))
      Removals.push_back(*R);
  };
  auto AddRecord = [&](const jitdump::Record &R) { addRecord(R); };
  auto AddLine = [&](StringRef Name, uint64_t Address, uint64_t Size) {
    addGuessed(Name, Address, Size, 0);
  };
  Error Result = Files.update({AddEntry, AddRecord, AddLine});

  if (const jitdump::Reader *Dump = Files.dump())
    Machine = std::min<uint32_t>(Dump->header().Machine, UINT16_MAX);
  Stops.clear();
  for (const manifest::Process *P : Files.processes())
    if (P->Stopped.Time)
      Stops.push_back(P->Stopped);
  for (const manifest::Removal &R : Removals)
    if (const Object *O = findObject(R.Id))
      Changes.push_back({Change::Remove, R.Time, O->First, O->Count});
  // At one time, what was linked earlier changes first.
  if (origin() == Manifest)
    std::stable_sort(Changes.begin() + Known, Changes.end(),
                     [](const Change &A, const Change &B) {
                       return std::tie(A.Time, A.First) <
                              std::tie(B.Time, B.First);
                     });
  return Result;
}

CodeIndex::Origin CodeIndex::origin() const {
  return Files.isPerfMap()           ? PerfMap
         : Files.processes().empty() ? Dump
                                     : Manifest;
}

uint32_t CodeIndex::pid() const {
  if (Files.dump())
    return Files.dump()->header().Pid;
  return origin() == Manifest ? Files.processes().front()->Pid : 0;
}

uint64_t CodeIndex::startTime() const {
  uint64_t Time = origin() == Manifest ? UINT64_MAX : 0;
  for (const manifest::Process *P : Files.processes())
    Time = std::min(Time, P->Time);
  return Time;
}

StringRef CodeIndex::workingFolder() const {
  return origin() == Manifest ? StringRef(Files.processes()[0]->WorkingFolder)
                              : StringRef();
}

bool CodeIndex::hasTimes() const {
  return !Files.isPerfMap() && !(Files.dump() && (Files.dump()->header().Flags &
                                                  jitdump::FlagArchTimestamp));
}

CodeIndex::Function &CodeIndex::addFunction(const Object &Owner,
                                            uint64_t Address, uint32_t Size) {
  Function &F = Functions.emplace_back();
  F.Number = Functions.size() - 1;
  F.Owner = &Owner;
  F.Tier = Owner.Tier;
  F.Label = Owner.Label;
  F.Object = Owner.Name;
  F.JITDylib = Owner.JITDylib;
  F.Address = Address;
  F.Size = Size;
  if (Size)
    Starts.emplace(Address, F.Number);
  return F;
}

void CodeIndex::addObject(Object &O, const CodeObject &Code,
                          StringRef ImagePath) {
  O.Name = Strings.save(Code.Name);
  O.Tier = Strings.save(Code.Tier);
  O.Label = Strings.save(Code.Label);
  O.JITDylib = Strings.save(Code.JITDylib);
  O.Id = Code.Id;
  O.Times = Code.Times;
  O.Sizes = Code.Sizes;
  O.First = Functions.size();
  O.Count = Code.Functions.size();
  Machine = Code.Machine;
  ImagePath = Strings.save(ImagePath);
  for (const jitsight::Function &Read : Code.Functions) {
    Function &F = addFunction(O, Read.Address, Read.Size);
    F.Name = Strings.save(Read.Name);
    F.Symbol = Read.Symbol == Read.Name ? F.Name : Strings.save(Read.Symbol);
    F.IsStub = Read.IsStub;
    F.ImagePath = ImagePath;
  }
}

void CodeIndex::addListed(const manifest::Addition &A) {
  auto [It, IsNew] = Objects.try_emplace(A.Code.Id);
  if (!IsNew)
    return;
  Object &O = It->second;
  addObject(O, A.Code,
            (Files.folder() + "/" + manifest::imageName(A.Code.Id)).str());
  O.IsListed = true;
  O.Time = A.Time;
  O.Thread = A.Thread;
  for (auto [F, Index] : zip(drop_begin(Functions, O.First), A.DumpIndices)) {
    Listed[Index] = &F;
    // The manifest of release 0.2 may have been behind its dump.
    if (auto Early = Unlisted.find(Index);
        Early != Unlisted.end() && Early->second->Address == F.Address &&
        Early->second->Size == F.Size)
      F.InDump = Early->second->InDump;
  }
  Changes.push_back({Change::Add, A.Time, O.First, O.Count});
}

/// Takes apart "<tier>: <name> [<label>]", as far as that is safe.
CodeIndex::Function &CodeIndex::addGuessed(StringRef Shown, uint64_t Address,
                                           uint64_t Size, uint64_t Time) {
  Shown = Strings.save(Shown);
  auto [Tier, Symbol] = Shown.split(": ");
  if (Tier.empty() || Symbol.empty() ||
      Tier.find_first_of(" (<[") != StringRef::npos) {
    Tier = "";
    Symbol = Shown;
  }
  Object &Owner = GuessedTiers[Tier];
  Owner.Tier = Tier;
  Function &F =
      addFunction(Owner, Address, std::min<uint64_t>(Size, UINT32_MAX));
  std::string Name = readableName(Symbol);
  F.Name = Name == Symbol ? Symbol : Strings.save(Name);
  F.Symbol = Symbol;
  // A label, which may hold anything, starts at the first bracket.
  StringRef Bare = Symbol.ends_with("]") ? Symbol.split(" [").first : Symbol;
  F.IsStub = Bare.ends_with("@plt") || Bare.ends_with("@stub");
  Changes.push_back({Change::Add, Time, F.Number, 1});
  return F;
}

/// The name that \p F was guessed from.
static std::string shownAs(const CodeIndex::Function &F) {
  StringRef Tier = F.Owner->Tier;
  return (Tier + (Tier.empty() ? "" : ": ") + F.Symbol).str();
}

void CodeIndex::addLoad(const jitdump::Load &L, uint64_t Time,
                        const Dumped &D) {
  if (auto It = Listed.find(L.CodeIndex); It != Listed.end()) {
    Function &F = *It->second;
    if (isLoadOf(L, F.Owner->Tier, F.Name, F.Owner->Label, F.Address, F.Size)) {
      F.InDump = F.InDump.value_or(D);
      return;
    }
  }

  // There is no manifest, or it is cut off, or it is another dump's.
  Function *&F = Unlisted[L.CodeIndex];
  bool IsReplayed = F && F->Address == L.CodeAddress && shownAs(*F) == L.Name &&
                    F->InDump->Code == L.Code;
  if (IsReplayed)
    return;
  F = &addGuessed(L.Name, L.CodeAddress, L.CodeSize, Time);
  F->InDump = D;
}

void CodeIndex::addRecord(const jitdump::Record &R) {
  if (const auto *Table = std::get_if<jitdump::LineTable>(&R.Body)) {
    Pending.Lines = *Table;
  } else if (const auto *Tables = std::get_if<jitdump::Unwinding>(&R.Body)) {
    Pending.Unwinding = *Tables;
  } else if (const auto *M = std::get_if<jitdump::MoveRecord>(&R.Body)) {
    if (auto It = Unlisted.find(M->CodeIndex); It != Unlisted.end())
      Changes.push_back({Change::Move, R.Header.Timestamp, It->second->Number,
                         1, M->NewCodeAddress});
  } else if (const auto *L = std::get_if<jitdump::Load>(&R.Body)) {
    Dumped D = std::exchange(Pending, {});
    D.Code = L->Code;
    if (!D.Unwinding || !isSlot(*L, *D.Unwinding))
      addLoad(*L, R.Header.Timestamp, D);
  }
}

Expected<std::vector<const CodeIndex::Function *>>
CodeIndex::addImage(std::unique_ptr<MemoryBuffer> Buffer, bool IsKept) {
  Expected<std::unique_ptr<LinkedELF>> Image = LinkedELF::copy(*Buffer);
  if (!Image)
    return Image.takeError();
  Machine = (*Image)->machine();
  StringRef Path = Strings.save(Buffer->getBufferIdentifier());

  std::map<std::pair<uint64_t, uint64_t>, Function *> Described;
  for (auto [Index, F] : Listed)
    if (sys::path::filename(F->ImagePath) == sys::path::filename(Path))
      Described[{F->Address, F->Size}] = F;
  if (ByPlace.empty())
    for (auto [Index, F] : Unlisted)
      ByPlace[{F->Address, F->Size, shownAs(*F)}] = F;
  std::set<size_t> Numbers;
  (*Image)->forEachFunction([&](const LinkedELF::Symbol &S) {
    auto It = Described.find({S.Address, S.Size});
    Function *&F = It != Described.end()
                       ? It->second
                       : ByPlace[{S.Address, S.Size, S.Name.str()}];
    if (!F)
      F = &addGuessed(S.Name, S.Address, S.Size, 0);
    F->ImagePath = Path;
    Numbers.insert(F->Number);
  });

  if (IsKept) {
    Images[Path] = std::move(*Image);
    KeptELF = std::move(Buffer);
  }
  std::vector<const Function *> Found;
  Found.reserve(Numbers.size());
  for (size_t Number : Numbers)
    Found.push_back(&Functions[Number]);
  return Found;
}

const CodeIndex::Object &
CodeIndex::addUnlinked(const CodeObject &Code,
                       std::unique_ptr<MemoryBuffer> Buffer) {
  Object &O = Objects[Code.Id];
  addObject(O, Code, Buffer->getBufferIdentifier());
  KeptELF = std::move(Buffer);
  IsUnlinked = true;
  return O;
}

const CodeIndex::Object *CodeIndex::findObject(uint64_t Id) const {
  auto It = Objects.find(Id);
  return It == Objects.end() ? nullptr : &It->second;
}

bool CodeIndex::hasFunctionAt(uint64_t Address) const {
  auto It = Starts.lower_bound({Address, 0});
  return It != Starts.end() && It->first == Address;
}

const CodeIndex::Function *CodeIndex::functionAt(uint64_t Address,
                                                 const Function &Near) const {
  if (Address - Near.Address < Near.Size)
    return &Near;
  auto End = Starts.upper_bound({Address, SIZE_MAX});
  if (End == Starts.begin())
    return nullptr;
  uint64_t Start = std::prev(End)->first;
  auto Best = Starts.lower_bound({Start, Near.Number});
  if (Best != Starts.begin())
    if (auto Before = std::prev(Best);
        Best == End ||
        (Before->first == Start &&
         Near.Number - Before->second <= Best->second - Near.Number))
      Best = Before;
  const Function &F = Functions[Best->second];
  return Address - Start < F.Size ? &F : nullptr;
}

StringRef CodeIndex::code(const Function &F) {
  if (F.InDump)
    return F.InDump->Code;
  if (IsUnlinked)
    return KeptELF->getBuffer().substr(F.Address, F.Size);
  const LinkedELF *Image = image(F);
  return Image ? Image->code(F.Address, F.Size) : "";
}

LinkedELF *CodeIndex::image(const Function &F) {
  if (F.ImagePath.empty())
    return nullptr;
  auto [It, IsNew] = Images.try_emplace(F.ImagePath);
  if (IsNew)
    It->second = LinkedELF::open(F.ImagePath);
  return It->second.get();
}

void CodeIndex::closeImagesBut(const Function &F) {
  auto Kept = Images.extract(F.ImagePath);
  Images.clear();
  Images.insert(std::move(Kept));
}

std::unique_ptr<MemoryBuffer> CodeIndex::readImage(const Function &F) const {
  if (KeptELF && KeptELF->getBufferIdentifier() == F.ImagePath)
    return MemoryBuffer::getMemBuffer(*KeptELF,
                                      /*RequiresNullTerminator=*/false);
  if (!sys::fs::is_regular_file(F.ImagePath))
    return nullptr;
  return expectedToOptional(openInput(F.ImagePath, "an image"))
      .value_or(nullptr);
}

} // namespace jitsight::tool
