//===- HostLLVM.h - An LLVM that we know by its symbols ---------*- C++ -*-===//
//
// It may be of another version than our headers, so none of its classes is used
// here: only functions, with opaque pointers.
//
//===----------------------------------------------------------------------===//

#ifndef JITSIGHT_LIB_CAPTURE_HOSTLLVM_H
#define JITSIGHT_LIB_CAPTURE_HOSTLLVM_H

#include "Support/LoadedFile.h"

#include "llvm-c/Core.h"
#include "llvm-c/DebugInfo.h"
#include "llvm/Config/llvm-config.h"

namespace jitsight {

/// Stands for a std::unique_ptr that a function returns. Having a destructor,
/// it too is returned through a hidden pointer.
struct UniquePointer {
  void *Pointer;
  ~UniquePointer() {}
};

/// Can be tested and called like a pointer to \p T.
template <typename T> struct HostSymbol : SymbolPlace {
  operator T *() const { return reinterpret_cast<T *>(Address); }
};

/// The symbol of a vtable starts with an offset and the class's type_info.
constexpr size_t VTableHeaderWords = 2;
/// The virtual methods of a JITLinkContext, from LLVM 14 to 23.
constexpr size_t ContextSlots = 10;

/// Each function is LLVM's own, also where a vtable now has a hook for it.
struct HostLLVM {
#define PLUGIN_SYMBOL(Member, Symbol, Type) HostSymbol<Type> Member;
#define CODEGEN_SYMBOL PLUGIN_SYMBOL
#define C_FUNCTION(Member) HostSymbol<decltype(LLVM##Member)> Member;
#include "Capture/HostLLVM.def"

  /// Whether the hooks of Codegen/Hooks.h are in place.
  bool SeesCodegen = false;
  /// Whether the module that the hooks call is built for this very LLVM.
  bool IsBoundToModule = false;

  void
  forEachSymbol(llvm::function_ref<void(const char *, SymbolPlace &)> Visit) {
#define PLUGIN_SYMBOL(Member, Symbol, Type) Visit(Symbol, Member);
#define CODEGEN_SYMBOL PLUGIN_SYMBOL
#define C_FUNCTION(Member) Visit("LLVM" #Member, Member);
#include "Capture/HostLLVM.def"
  }

  bool canRecordRuntimeDyld() const {
    return LinkerVTable && LoadObject && RegisterEHFrames && DeleteLinker &&
           GetSectionLoadAddress && GetObjectData;
  }

  SymbolPlace contextVTable() const {
    return ContextVTable ? ContextVTable : OldContextVTable;
  }

  bool hasContextOfKnownSize() const {
    return contextVTable().Size ==
           (VTableHeaderWords + ContextSlots) * sizeof(void *);
  }

  bool canVisitFunctions() const {
    return GetName && (canListFunctions() || (EarlyPassVTable && RunEarlyPass));
  }

  bool canListFunctions() const {
    return GetFirstFunction && GetNextFunction && GetFirstBasicBlock;
  }

  bool canAddUnwind() const {
    return canVisitFunctions() && (GetModuleContext || GetFunctionContext) &&
           FindFunction && FindAttributeKind && GetAttribute && HasAttribute &&
           AddAttribute && RemoveAttribute;
  }

  bool canAddIRLines() const {
    return canListFunctions() && GetName && GetModuleContext &&
           StripDebugInfo && EraseNamedMetadata && GetNextBasicBlock &&
           GetFirstInstruction && GetNextInstruction && GetModuleIdentifier &&
           PrintModuleToString && DisposeMessage && GetNamedMetadata &&
           GetNamedMetadataNumOperands && GetNamedMetadataOperands &&
           AddNamedMetadataOperand && GetSubprogram && SetSubprogram &&
           InstructionGetDebugLoc && InstructionSetDebugLoc &&
           CreateDIBuilder && DisposeDIBuilder && DIBuilderFinalize &&
           DIBuilderCreateFile && DIBuilderCreateCompileUnit &&
           DIBuilderCreateSubroutineType && DIBuilderCreateFunction &&
           DIBuilderCreateDebugLocation;
  }
};

/// The first LLVM that JITSight can be built with.
constexpr unsigned OldestWithModule = 19;

/// A file is searched for an LLVM only if it imports this, as both linkers do.
constexpr llvm::StringLiteral JITImport = "__register_frame";

/// Messages of the two linkers, which a stripped file still holds.
constexpr llvm::StringLiteral RuntimeDyldMessage =
    "Incompatible object format!";
constexpr llvm::StringLiteral JITLinkMessage =
    "Unsupported target machine architecture in ELF object";

/// What RTTI calls a layer's JITLinkContext, up to LLVM 19 and from then on.
constexpr llvm::StringLiteral ContextTypeNames[] = {
    "N4llvm3orc32ObjectLinkingLayerJITLinkContextE",
    "N4llvm3orc21LinkGraphLinkingLayer10JITLinkCtxE"};

/// The major version in "LLVM<major>.<minor>.<patch>", with which the bitcode
/// writer signs, if \p Text starts with that. Otherwise 0.
inline unsigned versionInSignature(llvm::StringRef Text) {
  constexpr llvm::StringLiteral Form = "LLVM00.0.0";
  if (Text.size() < Form.size())
    return 0;
  for (size_t I = 0; I < Form.size(); ++I)
    if (Form[I] == '0' ? Text[I] < '0' || Text[I] > '9' : Text[I] != Form[I])
      return 0;
  return (Text[4] - '0') * 10 + (Text[5] - '0');
}

} // namespace jitsight

#endif // JITSIGHT_LIB_CAPTURE_HOSTLLVM_H
