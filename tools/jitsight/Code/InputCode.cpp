//===- InputCode.cpp - The code in what a user names ----------------------===//

#include "Code/InputCode.h"
#include "Code/InputFile.h"
#include "Support/Files.h"
#include "Support/Messages.h"

#include "Model/Namer.h"
#include "Object/Functions.h"

#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace jitsight::tool {

/// Those of JITSight 0.1 have no manifest.
static bool isProcessFolder(StringRef Path) {
  return sys::fs::is_regular_file(Path + "/" + manifest::FileName) ||
         (sys::path::filename(Path).starts_with("jitted-") &&
          sys::fs::is_directory(Path) && !sys::fs::is_symlink_file(Path));
}

std::vector<std::string> findProcessFolders(StringRef Path) {
  if (!sys::fs::is_directory(Path))
    return {};
  Path = Path.rtrim('/');
  if (isProcessFolder(Path))
    return {Path.str()};
  std::vector<std::string> Found =
      listFolder(Path + (sys::fs::is_directory(Path + "/jit") ? "/jit" : ""));
  llvm::erase_if(Found, [](StringRef In) { return !isProcessFolder(In); });
  return Found;
}

InputCode::InputCode(std::unique_ptr<MemoryBuffer> Buffer)
    : Path(Buffer->getBufferIdentifier()), Index(Path) {
  if (identify_magic(Buffer->getBuffer()) == file_magic::elf_relocatable) {
    addObject(std::move(Buffer));
    return;
  }

  addManifest();
  if (!Buffer->getBuffer().starts_with(ELF::ElfMagic)) {
    keepDamage(Index.addDump(std::move(Buffer)));
    for (const Function &F : Index.functions())
      if (F.InDump)
        Functions.push_back(&F);
    return;
  }

  // The image of code that could not be mapped has no bytes of its own.
  if (!Index.functions().empty()) {
    addDumpsInFolder();
    Damage.clear();
  }
  keepDamage(
      Index.addImage(std::move(Buffer), /*IsKept=*/true).moveInto(Functions));
}

InputCode::InputCode(StringRef Folder) : Path(Folder), Index(Folder) {
  addManifest();
  if (Index.functions().empty())
    for (StringRef File : listFolder(Folder)) {
      if (!sys::path::filename(File).starts_with("image-"))
        continue;
      auto Image = openInput(File, "an image");
      keepDamage(
          Image
              ? Index.addImage(std::move(*Image), /*IsKept=*/false).takeError()
              : Image.takeError());
    }
  addDumpsInFolder();
  listAllFunctions();
}

void InputCode::addManifest() {
  if (Error E = Index.addManifest())
    warn(toString(std::move(E)) + ". Tiers are guessed from the names");
}

void InputCode::addDumpsInFolder() {
  for (StringRef File : listFolder(Index.folder())) {
    if (!File.ends_with(".dump"))
      continue;
    auto Dump = openInput(File, WantedDump);
    keepDamage(Dump ? Index.addDump(std::move(*Dump)) : Dump.takeError());
  }
}

/// Whether every section lies inside the file, or takes no room in it.
static bool isWhole(const ELFObject &Object) {
  return all_of(Object.sections(), [&](const ELFObject::Section &S) {
    return S.sh_type == ELF::SHT_NULL || S.sh_type == ELF::SHT_NOBITS ||
           Object.contents(S).size() == S.sh_size;
  });
}

void InputCode::addObject(std::unique_ptr<MemoryBuffer> Buffer) {
  std::optional<ELFObject> Object = ELFObject::create(Buffer->getBuffer());
  if (!Object || !isWhole(*Object))
    return keepDamage(fail(Path, "this ELF file is cut off, or is not for "
                                 "x86-64 or AArch64. Name what 'clang -c' or "
                                 "'llc -filetype=obj' writes"));

  // Nothing is linked, so a function's address is its offset in the file.
  for (const ELFObject::Section &S : Object->sections())
    if ((S.sh_flags & ELF::SHF_ALLOC) &&
        !(ELFObject::isCode(S) && S.sh_type == ELF::SHT_NOBITS))
      Object->setAddress(S, S.sh_offset);
  CodeObject Code;
  Code.Machine = Object->machine();
  readFunctions(*Object, Code);
  readDataSizes(*Object, Code.Sizes);
  Namer().name(Code, /*Demangle=*/true);
  Unlinked = &Index.addUnlinked(Code, std::move(Buffer));
  Relocatable = std::move(Object);
  listAllFunctions();
}

void InputCode::listAllFunctions() {
  for (const CodeIndex::Function &F : Index.functions())
    Functions.push_back(&F);
}

void InputCode::keepDamage(Error E) {
  std::string Text = toString(std::move(E));
  if (Damage.empty())
    Damage = std::move(Text);
}

Error InputCode::takeDamage() {
  return Damage.empty() ? Error::success() : fail(std::exchange(Damage, {}));
}

StringRef InputCode::bytesOf(const Function &F) {
  Index.closeImagesBut(F);
  return Index.code(F);
}

/// The symbols that the code of \p Object refers to, by offset in the file.
static std::map<uint64_t, StringRef> readRelocations(const ELFObject &Object) {
  std::map<uint64_t, StringRef> Names;
  for (const ELFObject::Section &S : Object.sections()) {
    if (!ELFObject::isCode(S))
      continue;
    for (const ELFObject::Relocation &R : Object.relocations(S)) {
      const ELFObject::Symbol *To = Object.symbolOf(R);
      if (!To || !R.getSymbol())
        continue;
      const ELFObject::Section *Home =
          To->getType() == ELF::STT_SECTION ? Object.sectionOf(*To) : nullptr;
      Names[S.sh_offset + R.r_offset] =
          Home ? Object.name(*Home) : Object.name(*To);
    }
  }
  return Names;
}

std::optional<StringRef> InputCode::relocationIn(uint64_t Address,
                                                 uint64_t Size) {
  if (!Relocatable)
    return std::nullopt;
  if (!Relocations)
    Relocations = readRelocations(*Relocatable);
  auto First = Relocations->lower_bound(Address);
  if (First == Relocations->end() || First->first - Address >= Size)
    return std::nullopt;
  return First->second;
}

} // namespace jitsight::tool
