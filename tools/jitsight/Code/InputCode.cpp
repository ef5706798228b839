//===- InputCode.cpp - The code in what a user names ----------------------===//

#include "Code/InputCode.h"
#include "Code/InputFile.h"
#include "Support/Files.h"
#include "Support/Messages.h"

#include "Model/Namer.h"
#include "Object/Functions.h"
#include "Support/Errors.h"

#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace jitsight::tool {

/// One that has been renamed is known by its manifest.
static bool isProcessFolder(StringRef Path) {
  return hasManifest(Path) ||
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

static bool isELF(const MemoryBuffer &Buffer) {
  return Buffer.getBuffer().starts_with(ELF::ElfMagic);
}

InputCode::InputCode(std::unique_ptr<MemoryBuffer> Buffer)
    : Path(Buffer->getBufferIdentifier()),
      Index(Path, isELF(*Buffer) ? nullptr : std::exchange(Buffer, nullptr)) {
  if (!Buffer) {
    keepDamage(readIndex());
    for (const Function &F : Index.functions())
      if (F.InDump)
        Functions.push_back(&F);
  } else if (identify_magic(Buffer->getBuffer()) ==
             file_magic::elf_relocatable) {
    addObject(std::move(Buffer));
  } else {
    // The image of code that could not be mapped has no bytes of its own.
    if (StringRef(Path).ends_with(".so") &&
        hasManifest(sys::path::has_parent_path(Path)
                        ? sys::path::parent_path(Path)
                        : "."))
      consumeError(readIndex());
    keepDamage(
        Index.addImage(std::move(Buffer), /*IsKept=*/true).moveInto(Functions));
  }
}

InputCode::InputCode(StringRef Folder) : Path(Folder), Index(Folder) {
  keepDamage(readIndex());
  if (none_of(Index.functions(), [](auto &F) { return F.Owner->IsListed; }))
    for (StringRef File : listFolder(Folder)) {
      if (!sys::path::filename(File).starts_with("image-"))
        continue;
      auto Image = openInput(File, "an image");
      keepDamage(
          Image
              ? Index.addImage(std::move(*Image), /*IsKept=*/false).takeError()
              : Image.takeError());
    }
  listAllFunctions();
}

Error InputCode::readIndex() {
  Error Brief = Index.update();
  for (const std::string &Gap : Index.gaps())
    warn(Gap);
  Error Explained = Index.checkWhole();
  keepFirstError(Explained, std::move(Brief));
  return Explained;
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
