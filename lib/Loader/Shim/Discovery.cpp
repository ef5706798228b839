//===- Discovery.cpp - Finding an LLVM in a loaded file -------------------===//

#include "Loader/Shim/Shim.h"

#include <charconv>
#include <cstring>
#include <elf.h>

using namespace llvm;

namespace jitsight::shim {

static constexpr char RemedyForStripped[] =
    "use a build that is not stripped or that links libLLVM, or link "
    "JITSight's library into it";

/// Like LoadedFile::findExport(), where a '*' may stand for a thunk's offset.
static SymbolPlace findExportLike(const LoadedFile &File, const char *Pattern) {
  const char *Star = strchr(Pattern, '*');
  if (!Star)
    return File.findExport(Pattern);
  constexpr unsigned MaxOffset = 1024;
  constexpr size_t MaxDigits = 4;
  char Name[256];
  if (strlen(Pattern) + MaxDigits > sizeof(Name))
    return {};
  char *Digits = std::copy(Pattern, Star, Name);
  StringRef Tail = Star + 1;
  SymbolPlace Found;
  for (unsigned Offset = 8; Offset <= MaxOffset && !Found.Address;
       Offset += 8) {
    char *End = std::to_chars(Digits, Digits + MaxDigits, Offset).ptr;
    Found = File.findExport({Name, size_t(llvm::copy(Tail, End) - Name)});
  }
  return Found;
}

static bool usesLLVMElsewhere(const LoadedFile &File) {
  return File.importsAny(
      [](const char *Name) { return !strncmp(Name, "_ZN4llvm", 8); });
}

void forEachPart(const LoadedFile &File,
                 function_ref<void(const LoadedFile &)> Visit) {
  if (!StringRef(File.name()).starts_with("libLLVMRuntimeDyld."))
    return Visit(File);
  size_t FolderSize = File.name() - File.path();
  LoadedFile::forEach([&](const LoadedFile &Other) {
    if (!strncmp(Other.path(), File.path(), FolderSize + strlen("libLLVM")))
      Visit(Other);
  });
}

bool hostHasLibrary() {
  constexpr StringLiteral NoteOwner = "JITSight";
  bool Found = false;
  LoadedFile::forEach([&](const LoadedFile &File) {
    StringRef Name = File.name();
    if (Name.starts_with("jitsight-") && Name.ends_with(".so"))
      return;
    for (const FileSegment &Segment : File.segments())
      Found |= Segment.Type == PT_NOTE &&
               memmem(reinterpret_cast<void *>(File.base() + Segment.Address),
                      Segment.Size, NoteOwner.data(), NoteOwner.size());
  });
  return Found;
}

static bool hasText(const LoadedFile &File, StringRef Text) {
  return File.findConstant(Text, [](StringRef) { return true; });
}

/// A program that uses a library's variable may have it copied to itself.
static void followCopyOfDebuggerList(HostLLVM &LLVM) {
  LoadedFile::forEach([&](const LoadedFile &File) {
    if (!LLVM.DebuggerList || !File.isProgram() ||
        File.findExport("__jit_debug_register_code").Address)
      return;
    if (void *Copy = File.findExport("__jit_debug_descriptor").Address)
      LLVM.DebuggerList.Address = Copy;
  });
}

static void warnOfStrippedLLVM(const LoadedFile &File) {
  static bool HasWarned = false;
  if (HasWarned || hostHasLibrary())
    return;
  HasWarned = true;
  warn(Warning::Unreached,
       "%s has an LLVM JIT whose symbols are stripped, so its code is not "
       "recorded; %s",
       File.name(), RemedyForStripped);
}

void examine(const LoadedFile &File) {
  if (!File.importsAny([](const char *Name) {
        // Every library is examined, and few names get past two letters.
        return Name[0] == JITImport[0] && Name[1] == JITImport[1] &&
               Name == JITImport;
      }))
    return;

  HostLLVM LLVM;
  forEachPart(File, [&](const LoadedFile &Part) {
    LLVM.forEachSymbol([&](const char *Name, SymbolPlace &Place) {
      if (!Place.Address)
        Place = findExportLike(Part, Name);
    });
  });
  bool ExportsJITLink = LLVM.LayerVTable;
  if (!LLVM.LinkerVTable && !LLVM.contextVTable().Address &&
      usesLLVMElsewhere(File))
    return;
  bool ExportsDebuggerList = LLVM.DebuggerList;
  if (!LLVM.canRecordRuntimeDyld() || !LLVM.canAddIRLines() ||
      !LLVM.contextVTable().Address)
    searchSymbolTable(File, LLVM);
  // gdb ignores a local symbol, as those are that a library hides.
  if (!ExportsDebuggerList && !File.isProgram())
    LLVM.DebuggerList = {};
  followCopyOfDebuggerList(LLVM);

  bool HasJITLink = LLVM.LayerVTable || LLVM.contextVTable().Address ||
                    (!LLVM.LinkerVTable && hasText(File, JITLinkMessage));
  if (HasJITLink && !LLVM.contextVTable().Address)
    static_cast<SymbolPlace &>(LLVM.ContextVTable) = findContextByType(File);
  bool SeesJITLink = LLVM.LayerVTable || LLVM.contextVTable().Address;
  if (LLVM.canRecordRuntimeDyld() || SeesJITLink)
    hookLLVM(File, LLVM, ExportsJITLink);

  if (LLVM.canRecordRuntimeDyld())
    return;
  if (!SeesJITLink) {
    if (HasJITLink || hasText(File, RuntimeDyldMessage))
      warnOfStrippedLLVM(File);
  } else if (hasKnownContext(LLVM) && hasText(File, RuntimeDyldMessage)) {
    // ORC has both linkers, whichever the host uses.
    warn(Warning::IfNoJIT,
         "JITLink linked nothing in %s. If it used RuntimeDyld, whose symbols "
         "are stripped, that code is not recorded; %s",
         File.name(), RemedyForStripped);
  }
}

} // namespace jitsight::shim
