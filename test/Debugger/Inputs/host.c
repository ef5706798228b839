// host [orc=FILE | mcjit=FILE | free | backtrace | trap]...
// Runs the main() of each file of IR, in a JIT with LLVM's defaults. `free`
// destroys the last LLJIT, and `backtrace` sets a handler that prints one.

#include <execinfo.h>
#include <llvm-c/Core.h>
#include <llvm-c/ExecutionEngine.h>
#include <llvm-c/IRReader.h>
#include <llvm-c/LLJIT.h>
#include <llvm-c/Target.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static LLVMOrcLLJITRef JIT;

static LLVMModuleRef parse(LLVMContextRef Context, const char *Path) {
  LLVMMemoryBufferRef Text;
  LLVMModuleRef Module;
  char *Problem;
  if (LLVMCreateMemoryBufferWithContentsOfFile(Path, &Text, &Problem) ||
      LLVMParseIRInContext(Context, Text, &Module, &Problem))
    exit(2);
  return Module;
}

static uint64_t compileWithORC(const char *Path) {
  LLVMOrcExecutorAddress Main;
  LLVMOrcThreadSafeModuleRef Module = LLVMOrcCreateNewThreadSafeModule(
      parse(LLVMContextCreate(), Path), LLVMOrcCreateNewThreadSafeContext());
  if (LLVMOrcCreateLLJIT(&JIT, NULL) ||
      LLVMOrcLLJITAddLLVMIRModule(JIT, LLVMOrcLLJITGetMainJITDylib(JIT), Module) ||
      LLVMOrcLLJITLookup(JIT, &Main, "main"))
    exit(2);
  return Main;
}

static uint64_t compileWithMCJIT(const char *Path) {
  LLVMExecutionEngineRef Engine;
  char *Problem;
  LLVMLinkInMCJIT();
  if (LLVMCreateMCJITCompilerForModule(&Engine, parse(LLVMContextCreate(), Path),
                                       NULL, 0, &Problem))
    exit(2);
  return LLVMGetFunctionAddress(Engine, "main");
}

static void printBacktrace(int Signal) {
  void *Frames[16];
  backtrace_symbols_fd(Frames, backtrace(Frames, 16), 2);
  _exit(4);
}

int main(int Count, char **Steps) {
  LLVMInitializeNativeTarget();
  LLVMInitializeNativeAsmPrinter();
  for (char **Step = Steps + 1; *Step; ++Step)
    if (!strcmp(*Step, "free"))
      LLVMOrcDisposeLLJIT(JIT);
    else if (!strcmp(*Step, "backtrace"))
      signal(SIGSEGV, printBacktrace);
    else if (!strcmp(*Step, "trap"))
      raise(SIGUSR1);
    else if (!strncmp(*Step, "orc=", 4))
      ((int (*)(void))compileWithORC(*Step + 4))();
    else
      ((int (*)(void))compileWithMCJIT(*Step + 6))();
  return 0;
}
