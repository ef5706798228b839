//===- GraphHost.cpp - A host with JITLink, and no JITSight ---------------===//
//
//     graph-host [-start=graph] [-copies=100] object.o main other...
//
// Links each copy into a JITDylib of its own, and prints the address of each
// symbol. The first symbol of the first copy is called.
//
//===----------------------------------------------------------------------===//

#include "llvm/ExecutionEngine/Orc/LLJIT.h"
#include "llvm/ExecutionEngine/Orc/MapperJITLinkMemoryManager.h"
#include "llvm/ExecutionEngine/Orc/ObjectFileInterface.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/TargetSelect.h"

#include <cstdarg>
#include <linux/filter.h>
#include <linux/futex.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <thread>

using namespace llvm;
using namespace llvm::jitlink;
using namespace llvm::orc;

namespace {

enum Start { Object, Graph, BareGraph, Moved };
cl::opt<Start> How(
    "start", cl::init(Object),
    cl::values(clEnumValN(Object, "object", "Add the object"),
               clEnumValN(Graph, "graph", "Emit its graph and its buffer"),
               clEnumValN(BareGraph, "bare", "Emit its graph alone"),
               clEnumValN(Moved, "moved", "Emit a graph with its own bytes")));
cl::opt<unsigned> Copies("copies", cl::init(1)), Threads("jobs", cl::init(1));
cl::opt<bool> UsesSlab("slab"), Removes("remove"), Patches("patch");
cl::opt<bool> RefusesProbes("no-probes"), RefusesFiles("no-files");
cl::opt<std::string> Path(cl::Positional, cl::Required);
cl::list<std::string> Symbols(cl::Positional, cl::OneOrMore);

const ExitOnError Check("error: ");

struct OpenLayer : ObjectLinkingLayer {
  static void emitGraph(ObjectLinkingLayer &Layer,
                        std::unique_ptr<MaterializationResponsibility> R,
                        std::unique_ptr<LinkGraph> G,
                        std::unique_ptr<MemoryBuffer> Bytes) {
#if LLVM_VERSION_MAJOR >= 20
    if (How == Graph)
      return static_cast<OpenLayer &>(Layer).LinkGraphLinkingLayer::emit(
          std::move(R), std::move(G), std::move(Bytes));
#endif
    Layer.emit(std::move(R), std::move(G));
    std::ignore = Bytes.release();
  }
};

class GraphUnit final : public MaterializationUnit {
public:
  GraphUnit(ObjectLinkingLayer &Layer, std::unique_ptr<MemoryBuffer> Bytes)
      : MaterializationUnit(
            Check(getObjectFileInterface(Layer.getExecutionSession(), *Bytes))),
        Layer(Layer), Bytes(std::move(Bytes)) {}

  StringRef getName() const override { return "graph"; }

  void materialize(std::unique_ptr<MaterializationResponsibility> R) override {
#if LLVM_VERSION_MAJOR >= 20
    auto G = Check(createLinkGraphFromObject(
        *Bytes, Layer.getExecutionSession().getSymbolStringPool()));
#else
    auto G = Check(createLinkGraphFromObject(*Bytes));
#endif
    for (Block *B : G->blocks())
      if (How == Moved && !B->isZeroFill())
        std::ignore = B->getMutableContent(*G);
    OpenLayer::emitGraph(Layer, std::move(R), std::move(G), std::move(Bytes));
  }

private:
  void discard(const JITDylib &, const SymbolStringPtr &) override {}

  ObjectLinkingLayer &Layer;
  std::unique_ptr<MemoryBuffer> Bytes;
};

/// Changes the first byte of the function "spare".
class Patcher final : public ObjectLinkingLayer::Plugin {
  void modifyPassConfig(MaterializationResponsibility &, LinkGraph &,
                        PassConfiguration &Config) override {
    Config.PostFixupPasses.push_back([](LinkGraph &G) {
      for (Block *B : G.findSectionByName(".text.spare")->blocks())
        B->getAlreadyMutableContent()[0] ^= 1;
      return Error::success();
    });
  }
  Error notifyFailed(MaterializationResponsibility &) override {
    return Error::success();
  }
  Error notifyRemovingResources(JITDylib &, ResourceKey) override {
    return Error::success();
  }
  void notifyTransferringResources(JITDylib &, ResourceKey,
                                   ResourceKey) override {}
};

/// Refuses every call that can tell whether memory is there.
void enterSandbox() {
  constexpr uint32_t Refuse = SECCOMP_RET_ERRNO | EPERM;
  sock_filter Program[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_process_vm_readv, 5, 0),
      BPF_JUMP(BPF_JMP | BPF_JEQ, RefusesFiles ? SYS_openat : ~0U, 4, 0),
      BPF_JUMP(BPF_JMP | BPF_JEQ, SYS_futex, 0, 4),
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, args[1])),
      BPF_JUMP(BPF_JMP | BPF_JEQ, FUTEX_CMP_REQUEUE_PRIVATE, 1, 0),
      BPF_JUMP(BPF_JMP | BPF_JEQ, FUTEX_WAKE_OP_PRIVATE, 0, 1),
      BPF_STMT(BPF_RET, Refuse),
      BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW)};
  sock_fprog Filter = {std::size(Program), Program};
  if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
      prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &Filter))
    Check(errorCodeToError(errnoAsErrorCode()));
}

std::unique_ptr<ObjectLayer> makeLayer(ExecutionSession &ES) {
  std::unique_ptr<JITLinkMemoryManager> Memory;
  if (UsesSlab)
    Memory = Check(
        MapperJITLinkMemoryManager::CreateWithMapper<InProcessMemoryMapper>(
            1 << 24));
  else
    Memory = Check(InProcessMemoryManager::Create());
  auto Layer = std::make_unique<ObjectLinkingLayer>(ES, std::move(Memory));
  if (Patches)
    Layer->addPlugin(std::make_shared<Patcher>());
  return Layer;
}

/// Stands for printf(). It is too far from the code to be called without a
/// stub.
int printFromProgram(const char *Format, ...) {
  va_list Arguments;
  va_start(Arguments, Format);
  int Size = vprintf(Format, Arguments);
  va_end(Arguments);
  return Size;
}

void link(LLJIT &J, StringRef Contents, unsigned Copy) {
  JITDylib &JD = Check(J.createJITDylib("copy" + std::to_string(Copy)));
  JD.addToLinkOrder(*J.getProcessSymbolsJITDylib());
  Check(JD.define(absoluteSymbols({{J.mangleAndIntern("printf"),
                                    {ExecutorAddr::fromPtr(&printFromProgram),
                                     JITSymbolFlags::Exported}}})));
  auto &Layer = static_cast<ObjectLinkingLayer &>(J.getObjLinkingLayer());
  auto Bytes = MemoryBuffer::getMemBufferCopy(Contents, Path);
  Check(How == Object
            ? Layer.add(JD, std::move(Bytes))
            : JD.define(std::make_unique<GraphUnit>(Layer, std::move(Bytes))));

  for (const std::string &Name : Symbols) {
    Expected<ExecutorAddr> Address = J.lookup(JD, Name);
    if (!Address) {
      consumeError(Address.takeError());
      printf("no %s\n", Name.c_str());
      continue;
    }
    printf("%p %s\n", Address->toPtr<void *>(), Name.c_str());
    if (!Copy && Name == Symbols.front())
      Address->toPtr<int()>()();
  }
  if (Removes)
    Check(JD.clear());
}

} // namespace

int main(int Count, char **Arguments) {
  InitializeNativeTarget();
  InitializeNativeTargetAsmPrinter();
  cl::ParseCommandLineOptions(Count, Arguments);
  auto File = Check(errorOrToExpected(MemoryBuffer::getFile(Path)));
  auto J = Check(
      LLJITBuilder()
          .setPlatformSetUp(setUpInactivePlatform)
          .setObjectLinkingLayerCreator(
              [](ExecutionSession &ES,
                 const auto &...) -> Expected<std::unique_ptr<ObjectLayer>> {
                return makeLayer(ES);
              })
          .create());
  if (RefusesProbes)
    enterSandbox();

  std::vector<std::thread> Workers;
  Workers.reserve(Threads);
  for (unsigned First = 0; First < Threads; ++First)
    Workers.emplace_back([&, First] {
      for (unsigned Copy = First; Copy < Copies; Copy += Threads)
        link(*J, File->getBuffer(), Copy);
    });
  for (std::thread &Worker : Workers)
    Worker.join();
  return 3;
}
