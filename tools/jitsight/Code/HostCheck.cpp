//===- HostCheck.cpp - Whether the plugin can get into a host -------------===//

#include "Code/HostCheck.h"
#include "Support/Messages.h"
#include "Support/Process.h"

#include "Capture/HostLLVM.h"
#include "Support/Text.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Object/ELFObjectFile.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Program.h"

#include <unistd.h>

using namespace llvm;

namespace jitsight::tool {
namespace {

using HostELF = object::ELF64LEObjectFile;

bool hasSegment(const HostELF &File, uint32_t Type) {
  auto Segments = expectedToOptional(File.getELFFile().program_headers());
  return Segments && llvm::any_of(*Segments, [&](const auto &Segment) {
           return Segment.p_type == Type;
         });
}

using SymbolSizes = StringMap<uint64_t>;

template <typename Range> SymbolSizes namesOf(Range Symbols, bool AreDefined) {
  SymbolSizes Names;
  for (object::ELFSymbolRef Symbol : Symbols) {
    std::optional<uint32_t> Flags = expectedToOptional(Symbol.getFlags());
    if (Flags && AreDefined == !(*Flags & object::SymbolRef::SF_Undefined))
      Names[expectedToOptional(Symbol.getName()).value_or("")] =
          Symbol.getSize();
  }
  return Names;
}

/// Good for asking what is there, and not for calling it.
void markDefined(const SymbolSizes &Names, HostLLVM &LLVM) {
  LLVM.forEachSymbol([&](StringRef Name, SymbolPlace &Place) {
    if (auto Found = Names.find(Name); Found != Names.end())
      Place = {&LLVM, Found->second};
  });
}

/// What a file has of LLVM.
struct LLVMInFile {
  HostLLVM Symbols;
  unsigned Major = 0;
  bool ExportsJITLink = false, HasRuntimeDyld = false, HasJITLink = false;
  /// Whether RTTI leads to what the symbols do not.
  bool NamesContext = false;

  bool seesEveryLink() const {
    return Symbols.hasContextOfKnownSize() || NamesContext;
  }
};

unsigned findSignedVersion(StringRef Bytes) {
  for (size_t At = 0; (At = Bytes.find("LLVM", At)) != StringRef::npos; ++At)
    if (unsigned Major = versionInSignature(Bytes.drop_front(At)))
      return Major;
  return 0;
}

/// All the libraries that are loaded with \p Path, by the loader's own rules.
std::vector<std::string> listNeededLibraries(const std::string &Path) {
  std::optional<Channel> Printed = expectedToOptional(Channel::create());
  if (!Printed)
    return {};
  std::optional<Process> Lister =
      expectedToOptional(Process::hold({"ldd", Path}, [&] {
        dup2(Printed->Theirs.get(), STDOUT_FILENO);
        dup2(Printed->Theirs.get(), STDERR_FILENO);
      }));
  Printed->Theirs.close();
  if (!Lister || Lister->release())
    return {};
  std::string Text;
  for (std::string Piece; !(Piece = Printed->receive()).empty();)
    Text += Piece;
  std::vector<std::string> Libraries;
  for (StringRef Line : split(Text, '\n'))
    if (StringRef Found = Line.split(" => ").second; Found.contains(" (0x"))
      Libraries.push_back(Found.rsplit(" (0x").first.str());
  return Libraries;
}

class HostChecker {
public:
  explicit HostChecker(ArrayRef<std::string> Modules) : Modules(Modules) {}

  /// \p When says how the host comes to have the file.
  void checkWithLibraries(const std::string &Path, StringRef When);
  void checkOwnLibraries(StringRef Program);

  std::vector<HostFinding> Findings;
  bool HasFoundLLVM = false;

private:
  /// Returns whether the file uses an LLVM that is in another.
  bool check(StringRef Path, StringRef When);
  void describeLinkers(const LLVMInFile &Found);
  void describeAdditions(const LLVMInFile &Found);
  void add(decltype(HostFinding::Verdict) Verdict, StringRef Topic,
           const Twine &Text) {
    Findings.push_back({Verdict, Topic.str(), Text.str()});
  }

  ArrayRef<std::string> Modules;
  StringSet<> Seen;
};

void HostChecker::describeLinkers(const LLVMInFile &Found) {
  const HostLLVM &LLVM = Found.Symbols;
  bool HasModule = Found.ExportsJITLink && Found.Major >= OldestWithModule &&
                   is_contained(Modules, utostr(Found.Major));
  // A file cannot tell which of its linkers the host uses.
  auto Loss = LLVM.canRecordRuntimeDyld() || HasModule || Found.seesEveryLink()
                  ? HostFinding::Note
                  : HostFinding::Problem;
  if (LLVM.canRecordRuntimeDyld())
    add(HostFinding::Ok, "linker", "RuntimeDyld and MCJIT are recorded");
  else if (Found.HasRuntimeDyld)
    add(Loss, "linker",
        "RuntimeDyld, if the host uses it, is not recorded: its symbols are "
        "stripped. Use a build that is not, or link JITSight's library");

  if (Found.seesEveryLink())
    add(HostFinding::Ok, "linker",
        HasModule ? "JITLink is recorded"
                  : "JITLink is recorded, with no module and so no images");
  else if (HasModule)
    add(HostFinding::Note, "linker",
        "JITLink is recorded from a layer's first object on. Graphs that come "
        "before that are not");
  else if (Found.HasJITLink)
    add(Loss, "linker",
        Twine("JITLink, if the host uses it, is not recorded: ") +
            (LLVM.contextVTable().Address
                 ? "it is laid out in a way that JITSight does not know"
                 : "neither a symbol nor RTTI leads to it") +
            ". Build JITSight with that LLVM, or link JITSight's library");
}

void HostChecker::describeAdditions(const LLVMInFile &Found) {
  const HostLLVM &LLVM = Found.Symbols;
  bool SeesJIT =
      LLVM.BeginModule && (LLVM.AddJITPasses || LLVM.OldAddJITPasses);
  if (SeesJIT && LLVM.canAddUnwind() && LLVM.canAddIRLines())
    add(HostFinding::Ok, "additions", "unwind and ir-lines can be added");
  else
    add(HostFinding::Note, "additions",
        SeesJIT && LLVM.canAddUnwind()
            ? "unwind can be added; this LLVM lacks what ir-lines takes"
            : "this LLVM lacks what unwind and ir-lines take");
}

bool HostChecker::check(StringRef Path, StringRef When) {
  SmallString<256> Real;
  if (sys::fs::real_path(Path, Real) || !sys::fs::is_regular_file(Real) ||
      !Seen.insert(Real).second)
    return false;
  auto Binary = expectedToOptional(object::ObjectFile::createObjectFile(Real));
  const auto *File = Binary ? dyn_cast<HostELF>(Binary->getBinary()) : nullptr;
  if (!File)
    return false;

  SymbolSizes Imports = namesOf(File->getDynamicSymbolIterators(), false);
  bool UsesAnother = llvm::any_of(Imports.keys(), [](StringRef Name) {
    return Name.starts_with("_ZN4llvm") || Name.starts_with("LLVM");
  });
  bool IsNoticed = Imports.contains(JITImport);
  // To search the bytes of every library that a host might open is too slow.
  if (!IsNoticed && !When.empty())
    return UsesAnother;
  LLVMInFile Found;
  HostLLVM &LLVM = Found.Symbols;
  markDefined(namesOf(File->getDynamicSymbolIterators(), true), LLVM);
  Found.ExportsJITLink = LLVM.LayerVTable;
  auto HasSymbols = [&] {
    return LLVM.LinkerVTable || LLVM.LayerVTable ||
           LLVM.contextVTable().Address;
  };
  bool IsExported = HasSymbols();
  if (!IsExported && UsesAnother)
    return true;
  markDefined(namesOf(File->symbols(), true), LLVM);
  StringRef Bytes = File->getData();
  Found.HasRuntimeDyld = Bytes.contains(RuntimeDyldMessage);
  Found.HasJITLink = LLVM.LayerVTable || LLVM.contextVTable().Address ||
                     (!LLVM.LinkerVTable && Bytes.contains(JITLinkMessage));
  if (!Found.HasRuntimeDyld && !Found.HasJITLink)
    return UsesAnother;
  Found.NamesContext = Found.HasJITLink && !LLVM.contextVTable().Address &&
                       llvm::any_of(ContextTypeNames, [&](StringRef Name) {
                         return Bytes.contains(Name);
                       });

  HasFoundLLVM = true;
  unsigned Major = Found.Major = findSignedVersion(Bytes);
  std::string Summary =
      (Major ? "LLVM " + utostr(Major) : std::string("an LLVM")) + " in " +
      printable(Real) + When.str();
  if (!IsNoticed)
    add(HostFinding::Problem, "host",
        Summary + ", which the plugin does not notice, since libgcc is linked "
                  "statically. Link JITSight's library into the host");
  else if (!HasSymbols() && !Found.NamesContext)
    add(HostFinding::Problem, "host",
        Summary + ", with its symbols stripped. Use a build that is not "
                  "stripped or that links libLLVM, or link JITSight's library "
                  "into the host");
  else {
    add(HostFinding::Ok, "host",
        Summary + (IsExported     ? ""
                   : HasSymbols() ? ", hidden"
                                  : ", stripped"));
    describeLinkers(Found);
    describeAdditions(Found);
  }
  return false;
}

void HostChecker::checkWithLibraries(const std::string &Path, StringRef When) {
  check(Path, When);
  for (const std::string &Library : listNeededLibraries(Path))
    check(Library, When);
}

/// A program with a prefix of its own keeps there what it opens later.
void HostChecker::checkOwnLibraries(StringRef Program) {
  constexpr unsigned MaxEntries = 200000;
  constexpr StringLiteral When = ", which the host may open later";
  StringRef Folder = sys::path::parent_path(Program);
  StringRef Prefix = sys::path::parent_path(Folder);
  if (sys::path::filename(Folder) != "bin" ||
      is_contained({"/", "/usr", "/usr/local"}, Prefix))
    return;
  std::vector<std::string> Libraries;
  std::error_code Failure;
  unsigned Count = 0;
  for (sys::fs::recursive_directory_iterator
           It(Prefix + "/lib", Failure, /*follow_symlinks=*/false),
       End;
       It != End && ++Count < MaxEntries; It.increment(Failure))
    if (sys::path::filename(It->path()).contains(".so"))
      Libraries.push_back(It->path());
  llvm::sort(Libraries);
  for (const std::string &Library : Libraries)
    if (check(Library, When))
      checkWithLibraries(Library, When);
}

} // namespace

Expected<std::vector<HostFinding>> checkHost(StringRef Name,
                                             ArrayRef<std::string> Modules) {
  std::string Given = Name.str();
  if (!Name.empty() && !sys::fs::is_regular_file(Name))
    if (ErrorOr<std::string> InPath = sys::findProgramByName(Name))
      Given = *InPath;
  SmallString<256> Path;
  if (sys::fs::real_path(Given, Path) || !sys::fs::is_regular_file(Path))
    return fail(Name, "there is no such program or library");
  auto Bytes = MemoryBuffer::getFile(Path, /*IsText=*/false,
                                     /*RequiresNullTerminator=*/false);
  if (!Bytes)
    return fail(Name, Bytes.getError().message());
  if ((*Bytes)->getBuffer().starts_with("#!"))
    return fail(Name, "this is a script. Name the program that it runs, or "
                      "the library that has the JIT");
  auto Binary =
      expectedToOptional(object::ObjectFile::createObjectFile(**Bytes));
  const auto *File = Binary ? dyn_cast<HostELF>(Binary->get()) : nullptr;
  if (!File || !hasSegment(*File, ELF::PT_LOAD))
    return fail(Name, "this is no 64-bit ELF program or shared library");

  auto OnlyProblem = [&](StringRef Cause) {
    return std::vector<HostFinding>{
        {HostFinding::Problem, "host",
         printable(Path) + " " + Cause.str() +
             ", so LD_PRELOAD does not reach it. Link JITSight's library "
             "into it"}};
  };
  if (namesOf(File->getDynamicSymbolIterators(), true).empty() &&
      !hasSegment(*File, ELF::PT_INTERP))
    return OnlyProblem("is linked statically");
  if (ErrorOr<sys::fs::perms> Mode = sys::fs::getPermissions(Path);
      Mode && (*Mode & (sys::fs::set_uid_on_exe | sys::fs::set_gid_on_exe)))
    return OnlyProblem("is set-user-ID or set-group-ID");

  HostChecker Checker(Modules);
  Checker.checkWithLibraries(Path.str().str(), "");
  if (!Checker.HasFoundLLVM)
    Checker.checkOwnLibraries(Path);
  if (!Checker.HasFoundLLVM)
    Checker.Findings.push_back(
        {HostFinding::Note, "host",
         "no LLVM JIT is in " + printable(Path) +
             " or the libraries that it needs. If it opens one later, name "
             "that library"});
  return std::move(Checker.Findings);
}

} // namespace jitsight::tool
