//===- CodeIndex.cpp - The JIT code of one process ------------------------===//

#include "Code/CodeIndex.h"
#include "Code/InputFile.h"
#include "Support/Files.h"
#include "Support/Messages.h"
#include "Verify/Loads.h"

#include "Model/Names.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace jitsight::tool {

CodeIndex::CodeIndex(StringRef Path) {
  if (sys::fs::is_directory(Path)) {
    Folder = Path.str();
  } else if (sys::fs::is_regular_file(Path)) {
    Folder = sys::path::has_parent_path(Path)
                 ? sys::path::parent_path(Path).str()
                 : ".";
    File = Path.str();
  } else {
    return;
  }
  if (StringRef(File).ends_with(".map")) {
    From = PerfMap;
    HasTimes = false;
  } else if (sys::fs::is_regular_file(Folder + "/" + manifest::FileName)) {
    From = Manifest;
  } else if (File.empty()) {
    for (const std::string &Each : listFolder(Folder))
      if (StringRef(Each).ends_with(".dump"))
        File = Each;
  }
}

Error CodeIndex::update() {
  MayGrow = true;
  if (From == PerfMap)
    return updateMap();
  Error Result = addManifest();
  if (File.empty() && Pid)
    File = Folder + "/jit-" + utostr(Pid) + ".dump";
  return joinErrors(std::move(Result), updateDump());
}

/// Returns \p Path from \p Offset on, or null if it has not outgrown \p Size.
static Expected<std::unique_ptr<MemoryBuffer>>
readIfGrown(const std::string &Path, uint64_t Offset, uint64_t &Size) {
  sys::fs::file_status Status;
  if (sys::fs::status(Path, Status) || !is_regular_file(Status) ||
      Status.getSize() <= Size)
    return nullptr;
  Size = Status.getSize();
  auto Piece = MemoryBuffer::getFileSlice(Path, Size - Offset, Offset);
  if (!Piece)
    return fail(Path, Piece.getError().message());
  return std::move(*Piece);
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

/// Returns whether \p D, which was loaded at \p Address, is the record of \p F.
static bool attachRecord(CodeIndex::Function &F, uint64_t Address,
                         const CodeIndex::Dumped &D) {
  if (F.Address != Address || F.Size != D.Code.size())
    return false;
  if (!F.InDump)
    F.InDump = D;
  return true;
}

void CodeIndex::addListed(const manifest::Addition &A) {
  auto [It, IsNew] = Objects.try_emplace(A.Code.Id);
  if (!IsNew)
    return;
  Object &O = It->second;
  addObject(O, A.Code, Folder + "/" + manifest::imageName(A.Code.Id));
  O.IsListed = true;
  O.Time = A.Time;
  O.Thread = A.Thread;
  for (auto [F, Index] : zip(drop_begin(Functions, O.First), A.DumpIndices)) {
    Listed[Index] = &F;
    if (auto Record = Early.extract(Index))
      attachRecord(F, Record.mapped().first, Record.mapped().second);
  }
  Changes.push_back({Change::Add, A.Time, O.First, O.Count});
}

Error CodeIndex::addManifest() {
  if (From != Manifest)
    return Error::success();
  std::string Path = Folder + "/" + manifest::FileName.str();
  Expected<std::unique_ptr<MemoryBuffer>> Bytes =
      readIfGrown(Path, 0, ManifestSize);
  if (!Bytes || !*Bytes)
    return Bytes.takeError();
  auto Visit = [&](manifest::Entry &&Entry) {
    if (const auto *P = std::get_if<manifest::Process>(&Entry))
      std::tie(Pid, StartTime) = std::pair(P->Pid, P->Time);
    else if (const auto *A = std::get_if<manifest::Addition>(&Entry))
      addListed(*A);
    else if (const auto *R = std::get_if<manifest::Removal>(&Entry))
      if (const Object *O = findObject(R->Id))
        Changes.push_back({Change::Remove, R->Time, O->First, O->Count});
  };
  Error E = manifest::read((*Bytes)->getBuffer(), Visit, &ManifestRead);
  return E ? fail(Path, toString(std::move(E))) : Error::success();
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

/// Whether \p F was guessed from the name \p Shown.
static bool wasShownAs(const CodeIndex::Function &F, StringRef Shown) {
  StringRef Tier = F.Owner->Tier;
  return Shown.consume_front(Tier) &&
         (Tier.empty() || Shown.consume_front(": ")) && Shown == F.Symbol;
}

void CodeIndex::addLoad(const jitdump::Load &L, uint64_t Time,
                        const Dumped &D) {
  if (auto It = Listed.find(L.CodeIndex);
      It != Listed.end() && attachRecord(*It->second, L.CodeAddress, D))
    return;
  if (From == Manifest && MayGrow) {
    Early.try_emplace(L.CodeIndex, L.CodeAddress, D);
    return;
  }

  // There is no manifest, or it is cut off, or it is another dump's.
  Function *&F = Unlisted[L.CodeIndex];
  bool IsReplayed = F && F->Address == L.CodeAddress &&
                    wasShownAs(*F, L.Name) && F->InDump->Code == L.Code;
  if (IsReplayed)
    return;
  auto It = InImages.find({L.CodeAddress, L.CodeSize, L.Name});
  F = It != InImages.end()
          ? It->second
          : &addGuessed(L.Name, L.CodeAddress, L.CodeSize, Time);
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

Error CodeIndex::readDump(std::unique_ptr<MemoryBuffer> Buffer) {
  Expected<jitdump::Reader> Reader =
      jitdump::Reader::create(Buffer->getBuffer());
  if (!Reader)
    return Reader.takeError();
  const jitdump::FileHeader &Header = Reader->header();
  if (DumpPieces.empty())
    FileRead = DumpHeaderSize = Header.Size;
  Machine = std::min<uint32_t>(Header.Machine, UINT16_MAX);
  IsLittleEndian = Reader->isLittleEndian();
  if (From == Dump) {
    Pid = Header.Pid;
    HasTimes = !(Header.Flags & jitdump::FlagArchTimestamp);
  }
  return forEachRecordIn(*DumpPieces.emplace_back(std::move(Buffer)), *Reader,
                         [&](const jitdump::Record &R) {
                           addRecord(R);
                           FileRead += R.Header.Size;
                         });
}

Error CodeIndex::addDump(std::unique_ptr<MemoryBuffer> Buffer) {
  std::string Path = Buffer->getBufferIdentifier().str();
  Pending = {};
  return explainDumpError(Path, readDump(std::move(Buffer)));
}

Error CodeIndex::updateDump() {
  Expected<std::unique_ptr<MemoryBuffer>> Piece =
      readIfGrown(File, FileRead, FileSize);
  if (!Piece || !*Piece)
    return Piece.takeError();
  // The reader starts at a header, so each later piece gets a copy of it.
  if (!DumpPieces.empty())
    *Piece = MemoryBuffer::getMemBufferCopy(
        (DumpPieces.front()->getBuffer().take_front(DumpHeaderSize) +
         (*Piece)->getBuffer())
            .str());
  return handleErrors(readDump(std::move(*Piece)),
                      [&](const jitdump::ReadError &Read) -> Error {
                        if (Read.cause() == jitdump::ReadError::Incomplete)
                          return Error::success();
                        return fail(File, Read.message());
                      });
}

Error CodeIndex::updateMap() {
  Expected<std::unique_ptr<MemoryBuffer>> Piece =
      readIfGrown(File, FileRead, FileSize);
  if (!Piece || !*Piece)
    return Piece.takeError();
  StringRef Text = (*Piece)->getBuffer();
  Text = Text.take_front(Text.rfind('\n') + 1);
  FileRead += Text.size();
  for (StringRef Line : split(Text, '\n')) {
    auto TakeNumber = [&](uint64_t &Number) {
      Line = Line.ltrim();
      Line.consume_front_insensitive("0x");
      return !Line.consumeInteger(16, Number);
    };
    uint64_t Address = 0, Size = 0;
    if (TakeNumber(Address) && TakeNumber(Size) && !Line.trim().empty())
      addGuessed(Line.trim(), Address, Size, 0);
  }
  return Error::success();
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
  std::set<size_t> Numbers;
  (*Image)->forEachFunction([&](const LinkedELF::Symbol &S) {
    auto It = Described.find({S.Address, S.Size});
    Function *&F = It != Described.end()
                       ? It->second
                       : InImages[{S.Address, S.Size, Strings.save(S.Name)}];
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
