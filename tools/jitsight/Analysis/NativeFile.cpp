//===- NativeFile.cpp - A mapped program or library -----------------------===//

#include "Analysis/NativeFile.h"
#include "Code/InputFile.h"

#include "Model/Names.h"

#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <sys/stat.h>
#include <sys/utsname.h>

using namespace llvm;

namespace jitsight::tool {

static constexpr StringLiteral VDSO = "[vdso]";

bool isInjectedName(StringRef Name) {
  return Name.consume_front("jitted-") && Name.consume_back(".so") &&
         Name.find_first_not_of("0123456789-") == StringRef::npos;
}

bool isImageName(StringRef Name) {
  return Name.consume_front("image-") && Name.consume_back(".so") &&
         Name.find_first_not_of("0123456789") == StringRef::npos;
}

bool NativeFile::isFileName(StringRef Path) {
  for (StringRef Memory :
       {"//", "/memfd:", "/dev/zero", "/anon_hugepage", "/SYSV"})
    if (Path.starts_with(Memory))
      return false;
  if (Path.starts_with("/dev/shm/") && Path.ends_with(" (deleted)"))
    return false;
  return Path.starts_with("/") || Path == VDSO;
}

NativeFile::NativeFile(Draft &D, const perf::Session &Session,
                       const perf::Mapping &M)
    : D(D), Session(Session), Path(M.Path), BuildId(M.BuildId), Inode(M.Inode) {
}

bool NativeFile::isWhatWasSampled() const {
  std::string Wanted =
      BuildId.empty() ? Session.BuildIds.lookup(Path) : BuildId;
  // Older perfs pad a short id with zeros.
  if (!Wanted.empty() && !File->buildId().empty())
    return StringRef(Wanted).rtrim('\0') ==
           File->buildId().take_front(20).rtrim('\0');
  if (Path == VDSO) {
    utsname Here = {};
    uname(&Here);
    return Session.KernelRelease.empty() ||
           Session.KernelRelease == Here.release;
  }
  struct stat Status = {};
  auto Date = [](timespec T) {
    return T.tv_sec * uint64_t(1000000000) + T.tv_nsec;
  };
  if (stat(Path.c_str(), &Status) != 0 || Date(Status.st_mtim) > D.EndDate)
    return false;
  // The number alone proves nothing, since an overlay has numbers of its own.
  return !Inode || Inode == Status.st_ino || Date(Status.st_ctim) < D.StartDate;
}

void NativeFile::open() {
  if (std::exchange(IsOpened, true))
    return;
  File = Path == VDSO ? LinkedELF::ownVDSO() : LinkedELF::open(Path);
  IsData = !File && !sys::fs::access(Path, sys::fs::AccessMode::Exist) &&
           !sys::fs::is_regular_file(Path);
  if (file_magic Magic; !File && !IsData && !identify_magic(Path, Magic))
    IsData = Magic == file_magic::unknown;
  if (File && !isWhatWasSampled())
    File.reset();
  if (File)
    Rules.emplace(*File);
}

static std::string nameOf(const LinkedELF::Symbol &Symbol) {
  return readableName(Symbol.Name) + (Symbol.IsPLT ? "@plt" : "");
}

Profile::Index NativeFile::functionFor(const LinkedELF::Symbol *Symbol) {
  auto [It, IsNew] = Functions.try_emplace(Symbol);
  if (!IsNew)
    return It->second;
  Profile::Function F;
  StringRef Name = sys::path::filename(Path);
  Name.consume_back(" (deleted)");
  // These come here if the dump or the manifest beside them is gone.
  F.IsJIT = isInjectedName(Name) || isImageName(Name);
  F.Name = Symbol    ? nameOf(*Symbol)
           : F.IsJIT ? "[unnamed JIT code]"
                     : "[unknown]";
  if (!F.IsJIT)
    F.ObjectName = printable(Name);
  else if (Symbol)
    F.Size = Symbol->Size;
  return It->second = D.addFunction(std::move(F));
}

const Site &NativeFile::makeSite(uint64_t Offset) {
  std::optional<uint64_t> Address =
      File ? File->codeAddress(Offset) : std::nullopt;
  if (!Address) {
    Site &S = D.addSite(functionFor(nullptr));
    S.IsFileMissing = !File;
    return S;
  }
  std::optional<Rule> How = Rules->find(*D.Arch, *Address);
  // A signal handler returns to the very start of its trampoline.
  const LinkedELF::Symbol *Symbol =
      File->findSymbol(*Address + (How && How->IsSignalFrame));
  Site &S = D.addSite(functionFor(Symbol));
  S.How = std::move(How);
  S.CodeUpTo = File->code(*Address - 7, 8);
  S.IsStub = File->isInPLT(*Address);
  S.IsRoot =
      Symbol && is_contained({"main", "start_thread", "__libc_start_call_main"},
                             Symbol->Name);
  if (S.How)
    return S;

  // The dynamic loader's entry has no rule, and seldom a size.
  constexpr uint64_t EntrySize = 64;
  if (*Address - File->entry() < EntrySize &&
      (!Symbol || Symbol->Address == File->entry())) {
    S.How.emplace().IsOutermost = true;
  } else if (S.IsStub) {
    S.How = Rule::atEntry(*D.Arch);
    S.IsDerived = true;
  } else if (Symbol) {
    D.deriveRule(S, File->code(Symbol->Address, Symbol->Size),
                 *Address - Symbol->Address);
  }
  return S;
}

const Site *NativeFile::siteAt(uint64_t Offset) {
  open();
  // No file is that long, and the map keeps the highest keys for itself.
  if (IsData || Offset > INT64_MAX)
    return nullptr;
  const Site *&Known = Sites[Offset];
  if (!Known)
    Known = &makeSite(Offset);
  return Known;
}

std::string NativeFile::nameAt(uint64_t Offset) {
  open();
  std::optional<uint64_t> Address =
      File ? File->codeAddress(Offset) : std::nullopt;
  const LinkedELF::Symbol *Symbol =
      Address ? File->findSymbol(*Address) : nullptr;
  return Symbol && Symbol->Address == *Address ? nameOf(*Symbol) : "";
}

} // namespace jitsight::tool
