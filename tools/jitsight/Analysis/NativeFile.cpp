//===- NativeFile.cpp - A mapped program or library -----------------------===//

#include "Analysis/NativeFile.h"
#include "Code/InputFile.h"

#include "Model/Names.h"

#include "llvm/ADT/StringExtras.h"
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
    : D(D), Session(Session), Path(M.Path), BuildId(M.BuildId), Inode(M.Inode),
      Pid(M.Pid), Start(M.Start), End(M.Start + M.Size) {}

static uint64_t dateOf(timespec T) {
  return T.tv_sec * uint64_t(1000000000) + T.tv_nsec;
}

StringRef NativeFile::wantedBuildId() const {
  auto Listed = Session.BuildIds.find(Path);
  return BuildId.empty() && Listed != Session.BuildIds.end() ? Listed->second
                                                             : BuildId;
}

/// Older perfs pad a short id with zeros.
static bool hasBuildId(const LinkedELF &File, StringRef Id) {
  return Id.rtrim('\0') == File.buildId().take_front(20).rtrim('\0');
}

bool NativeFile::isWhatWasSampled() const {
  if (!wantedBuildId().empty() && !File->buildId().empty())
    return hasBuildId(*File, wantedBuildId());
  if (Path == VDSO) {
    utsname Here = {};
    uname(&Here);
    return Session.KernelRelease.empty() ||
           Session.KernelRelease == Here.release;
  }
  struct stat Status = {};

  if (stat(Path.c_str(), &Status) != 0 || dateOf(Status.st_mtim) > D.EndDate)
    return false;
  // The number alone proves nothing, since an overlay has numbers of its own.
  return !Inode || Inode == Status.st_ino ||
         dateOf(Status.st_ctim) < D.StartDate;
}

/// For a file that was deleted or replaced. A process that still runs has it
/// open, and perf may have kept a copy.
std::unique_ptr<LinkedELF> NativeFile::findElsewhere() const {
  auto Hex = [](uint64_t N) { return utohexstr(N, /*LowerCase=*/true); };
  StringRef Id = wantedBuildId(), Name = Path;
  Name.consume_back(" (deleted)");
  std::string Process = "/proc/" + utostr(Pid);
  std::vector<std::string> Places = {
      Process + "/exe", Process + "/map_files/" + Hex(Start) + "-" + Hex(End),
      Process + "/root" + Name.str(), Name.str()};
  if (SmallString<128> Home; Id.size() > 1 && sys::path::home_directory(Home))
    Places.push_back((Home + "/.debug/.build-id/" +
                      toHex(Id, /*LowerCase=*/true).insert(2, "/") + "/elf")
                         .str());

  for (const std::string &Place : Places) {
    // The id may be another process's by now, and a new file may have the
    // number of a deleted one.
    struct stat Status = {};
    if (Id.empty() &&
        (Place == Name || stat(Place.c_str(), &Status) != 0 ||
         Status.st_ino != Inode || dateOf(Status.st_mtim) > D.StartDate))
      continue;
    std::unique_ptr<LinkedELF> Found = LinkedELF::open(Place);
    if (Found && (Id.empty() || hasBuildId(*Found, Id)))
      return Found;
  }
  return nullptr;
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
  if (!File && !IsData && Path != VDSO)
    File = findElsewhere();
  if (File)
    Rules.emplace(*File);
  HasLines = File && File->withDebugInfo();
}

static std::string nameOf(const LinkedELF::Symbol &Symbol) {
  return readableName(Symbol.Name) + (Symbol.IsPLT ? "@plt" : "");
}

Profile::Index NativeFile::functionFor(const LinkedELF::Symbol *Symbol) {
  auto [It, IsNew] = Functions.try_emplace(Symbol);
  if (!IsNew)
    return It->second;
  FunctionEntry F;
  StringRef Name = sys::path::filename(Path);
  Name.consume_back(" (deleted)");
  // These come here if the dump or the manifest beside them is gone.
  F.IsJIT = isInjectedName(Name) || isImageName(Name);
  std::string Readable = Symbol ? nameOf(*Symbol) : "";
  F.Name = Readable;
  if (!Symbol)
    F.Name = F.IsJIT ? "[unnamed JIT code]" : "[unknown]";
  if (!F.IsJIT)
    F.Object = Name;
  else if (Symbol)
    F.Size = Symbol->Size;
  return It->second = D.P.addFunction(F);
}

/// makecontext() has a fiber return to the very start of this code. glibc does
/// not export it, and on x86-64 its table does not say that it has no caller.
bool NativeFile::startsFiber(uint64_t Address) {
  // movq %rbx, %rsp; movq (%rsp), %rdi
  constexpr StringLiteral Switch = "\x48\x89\xdc\x48\x8b\x3c\x24";
  StringRef Code = File->code(Address, 16);
  Code.consume_front("\xf3\x0f\x1e\xfa"); // endbr64
  const LinkedELF::Symbol *Symbol = File->findSymbol(Address);
  return Code.starts_with(Switch) ||
         (Symbol && Symbol->Address == Address &&
          is_contained({"__start_context", "__startcontext"}, Symbol->Name));
}

Site &NativeFile::makeSite(uint64_t Offset) {
  std::optional<uint64_t> Address =
      File ? File->codeAddress(Offset) : std::nullopt;
  if (!Address) {
    Site &S = D.addSite(functionFor(nullptr));
    S.IsFileMissing = !File;
    return S;
  }
  std::optional<Rule> How = Rules->find(*D.Arch, *Address);
  bool IsFiber = startsFiber(*Address + 1);
  if (IsFiber)
    How.emplace().IsOutermost = true;
  // A signal handler, too, returns to the very start of its trampoline.
  const LinkedELF::Symbol *Symbol =
      File->findSymbol(*Address + (IsFiber || (How && How->IsSignalFrame)));
  Profile::Index Function = functionFor(Symbol);
  uint32_t InFunction = 0;
  if (HasLines && Symbol && !Symbol->IsPLT && *Address >= Symbol->Address) {
    InFunction = *Address - Symbol->Address;
    WithLines[Function].Symbol = Symbol;
    WithLines[Function].Offsets.push_back(InFunction);
  }
  Site &S = D.addSite(Function, InFunction);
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
  if (!Known) {
    Site &New = makeSite(Offset);
    New.IsVDSO = Path == VDSO;
    Known = &New;
  }
  return Known;
}

std::string NativeFile::nameAt(uint64_t Offset) {
  open();
  std::optional<uint64_t> Address =
      File ? File->codeAddress(Offset) : std::nullopt;
  return Address ? nameAtAddress(*Address) : "";
}

std::string NativeFile::nameAtAddress(uint64_t Address) {
  const LinkedELF::Symbol *Symbol = File->findSymbol(Address);
  return Symbol && Symbol->Address == Address ? nameOf(*Symbol) : "";
}

} // namespace jitsight::tool
