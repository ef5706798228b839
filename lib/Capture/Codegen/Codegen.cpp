//===- Codegen.cpp - One run of the code generator ------------------------===//

#include "Capture/Codegen/Codegen.h"
#include "Capture/Codegen/IRLines.h"
#include "Runtime/Runtime.h"
#include "Support/System.h"

using namespace llvm;

namespace jitsight {
namespace {

/// Gives unwind tables to the functions that would have none.
class UnwindTables {
public:
  explicit UnwindTables(const HostLLVM &LLVM)
      : LLVM(LLVM), NoUnwind(LLVM.FindAttributeKind("nounwind")),
        UWTable(LLVM.FindAttributeKind("uwtable")),
        // It has had a value since LLVM 15, which also brought `allockind`.
        Value(LLVM.FindAttributeKind("allockind") ? Asynchronous : 0) {}

  void addTo(LLVMModuleRef Module, LLVMValueRef Function) {
    if (!LLVM.HasAttribute(Function, NoUnwind) ||
        LLVM.HasAttribute(Function, UWTable))
      return;
    LLVMContextRef Context = LLVM.GetModuleContext
                                 ? LLVM.GetModuleContext(Module)
                                 : LLVM.GetFunctionContext(Function);
    LLVM.AddAttribute(Function, LLVM.GetAttribute(Context, UWTable, Value));
    if (LLVM.canListFunctions())
      Changed.insert(Function);
    else
      ChangedNames.push_back(LLVM.GetName(Function).str());
  }

  void removeFrom(LLVMModuleRef Module) {
    if (!Changed.empty())
      for (LLVMValueRef F = LLVM.GetFirstFunction(Module); F;
           F = LLVM.GetNextFunction(F))
        if (Changed.contains(F))
          LLVM.RemoveAttribute(F, UWTable);
    for (const std::string &Name : ChangedNames)
      if (LLVMValueRef Function = LLVM.FindFunction(Module, Name))
        LLVM.RemoveAttribute(Function, UWTable);
  }

private:
  static constexpr uint64_t Asynchronous = 2;

  const HostLLVM &LLVM;
  unsigned NoUnwind, UWTable;
  uint64_t Value;
  /// These are looked up at the end, since a pass may delete a function.
  DenseSet<void *> Changed;
  std::vector<std::string> ChangedNames;
};

struct CodegenRun {
  CodegenRun(const HostLLVM &LLVM, LLVMModuleRef Module)
      : LLVM(LLVM), Module(Module) {}

  void visit(LLVMValueRef Function);

  const HostLLVM &LLVM;
  LLVMModuleRef Module;
  std::optional<UnwindTables> Unwind;
  std::optional<IRLines> Lines;
  /// A function by which the object will be known when it is linked.
  std::string Symbol;
  bool IsSymbolExternal = false;
  uint64_t StartTime = 0;
};

void CodegenRun::visit(LLVMValueRef Function) {
  if (Unwind)
    Unwind->addTo(Module, Function);
  if (IsSymbolExternal)
    return;
  // A linker may drop any other function, and some never get a symbol.
  LLVMLinkage Linkage =
      LLVM.GetLinkage ? LLVM.GetLinkage(Function) : LLVMWeakAnyLinkage;
  StringRef Name = LLVM.GetName(Function);
  Name.consume_front("\1");
  if (Name.empty() || Linkage == LLVMPrivateLinkage ||
      Linkage == LLVMAvailableExternallyLinkage)
    return;
  IsSymbolExternal = Linkage == LLVMExternalLinkage;
  if (IsSymbolExternal || Symbol.empty())
    Symbol = Name;
}

/// Not a smart pointer, whose destructor would be run at a thread's exit.
thread_local CodegenRun *CurrentRun;

} // namespace

AdditionSet possibleAdditions(const HostLLVM &LLVM) {
  AdditionSet Wanted = runtime::additions();
  auto Check = [&](bool &IsWanted, bool IsPossible, StringRef Name,
                   StringRef Loss) {
    if (!IsWanted || (IsPossible && LLVM.SeesCodegen))
      return;
    IsWanted = false;
    runtime::warnOnce(Name, "cannot add " + Name +
                                ": the host's LLVM lacks functions that this "
                                "takes, so code has " +
                                Loss + " only if the host asks for them");
  };
  Check(Wanted.Unwind, LLVM.canAddUnwind(), "unwind", "unwind tables");
  Check(Wanted.IRLines, LLVM.canAddIRLines(), "ir-lines", "lines");
  return Wanted;
}

void beginCodegen(const HostLLVM &LLVM, LLVMModuleRef Module, bool IsForJIT) {
  ErrnoKeeper Errno;
  delete std::exchange(CurrentRun, nullptr);
  AdditionSet Additions = IsForJIT ? possibleAdditions(LLVM) : AdditionSet();
  if (!LLVM.canVisitFunctions())
    return;
  CodegenRun &Run = *(CurrentRun = new CodegenRun(LLVM, Module));
  // First, so that the text is the host's.
  if (Additions.IRLines)
    if (Error E = Run.Lines.emplace(LLVM, Module).add())
      runtime::warnOnce("ir-lines",
                        "cannot add ir-lines: " + toString(std::move(E)));
  if (Additions.Unwind)
    Run.Unwind.emplace(LLVM);
  if (LLVM.canListFunctions())
    for (LLVMValueRef F = LLVM.GetFirstFunction(Module);
         F && (Run.Unwind || !Run.IsSymbolExternal);
         F = LLVM.GetNextFunction(F))
      if (LLVM.GetFirstBasicBlock(F))
        Run.visit(F);
  Run.StartTime = threadTime();
}

void visitInCodegen(LLVMValueRef Function) {
  if (CurrentRun)
    CurrentRun->visit(Function);
}

void endCodegen(LLVMModuleRef Module) {
  ErrnoKeeper Errno;
  std::unique_ptr<CodegenRun> Run(std::exchange(CurrentRun, nullptr));
  if (!Run || Run->Module != Module)
    return;
  if (!Run->Symbol.empty())
    runtime::noteCodegen(Run->Symbol, threadTime() - Run->StartTime);
  if (Run->Unwind)
    Run->Unwind->removeFrom(Module);
  if (Run->Lines)
    Run->Lines->remove();
}

} // namespace jitsight
