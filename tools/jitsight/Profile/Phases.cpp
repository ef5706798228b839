//===- Phases.cpp - What the time went into -------------------------------===//
//
// The innermost frame that belongs to a phase decides. Only the entry points of
// passes and linkers count, since each phase borrows the others' utilities, and
// since a stripped libLLVM has names for little else.
//
//===----------------------------------------------------------------------===//

#include "Profile/Phases.h"

#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace jitsight::tool {
namespace {

struct Marker {
  enum Force : uint8_t {
    Always,
    /// The legacy pass manager generates code, but until LLVM 16 also
    /// optimised.
    UnlessOptimising,
    /// ORC's bookkeeping is part of any phase, but is not running JIT code.
    IfRunning,
    /// The plugin stands in for methods of LLVM, and passes the calls on.
    UntilLLVM,
  };

  StringLiteral Prefix;
  Phase Starts;
  Force When = Always;
};

/// The first that matches counts. Each lacks a leading "llvm::".
constexpr Marker Markers[] = {
    {"PassManager<", Phase::Optimising},
    {"PassBuilder::", Phase::Optimising},
    {"PassManagerBuilder::", Phase::Optimising},
    {"detail::PassModel<", Phase::Optimising},
    {"ModuleToFunctionPassAdaptor::run", Phase::Optimising},
    {"ModuleToPostOrderCGSCCPassAdaptor::run", Phase::Optimising},
    {"legacy::FunctionPassManager", Phase::Optimising},
    {"LLVMRunPass", Phase::Optimising},
    {"LLVMRunFunctionPassManager", Phase::Optimising},

    {"SelectionDAGISel", Phase::Selection},
    {"FastISel::select", Phase::Selection},
    {"IRTranslator::", Phase::Selection},
    {"Legalizer::", Phase::Selection},
    {"RegBankSelect::", Phase::Selection},
    {"InstructionSelect::", Phase::Selection},

    {"RAGreedy", Phase::RegisterAllocation},
    {"RABasic", Phase::RegisterAllocation},
    {"RegAlloc", Phase::RegisterAllocation},
    {"RegisterCoalescer", Phase::RegisterAllocation},
    {"VirtRegRewriter", Phase::RegisterAllocation},
    {"LiveIntervalsWrapperPass::", Phase::RegisterAllocation},
    {"LiveIntervals::analyze", Phase::RegisterAllocation},
    {"LiveIntervals::runOnMachineFunction", Phase::RegisterAllocation},
    {"LiveVariables::analyze", Phase::RegisterAllocation},
    {"LiveVariables::runOnMachineFunction", Phase::RegisterAllocation},

    {"AsmPrinter::", Phase::Emission},
    {"X86AsmPrinter::", Phase::Emission},
    {"AArch64AsmPrinter::", Phase::Emission},
    {"MCAssembler::", Phase::Emission},

    {"MachineFunctionPass::runOnFunction", Phase::Codegen},
    {"legacy::PassManager::run", Phase::Codegen, Marker::UnlessOptimising},
    {"legacy::PassManagerImpl::run", Phase::Codegen, Marker::UnlessOptimising},
    {"FPPassManager::run", Phase::Codegen, Marker::UnlessOptimising},

    {"orc::SimpleCompiler::", Phase::Setup},
    {"orc::ConcurrentIRCompiler::", Phase::Setup},
    {"orc::IRCompileLayer::emit", Phase::Setup},
    {"MCJIT::emitObject", Phase::Setup},
    {"CodeGenTargetMachineImpl::addPassesToEmit", Phase::Setup},
    {"LLVMTargetMachine::addPassesToEmit", Phase::Setup},
    {"LLVMTargetMachineEmit", Phase::Setup},

    {"jitlink::", Phase::Linking},
    {"RuntimeDyld", Phase::Linking},
    {"jitLinkForORC", Phase::Linking},
    {"orc::ObjectLinkingLayer::emit", Phase::Linking},
    {"orc::LinkGraphLinkingLayer::", Phase::Linking},
    {"orc::RTDyldObjectLinkingLayer::", Phase::Linking},
    {"MCJIT::finalizeLoadedModules", Phase::Linking},

    {"jitsight::", Phase::JITSight},

    // A link that needs another module's symbol starts on that module.
    {"orc::MaterializationTask::run", Phase::Host},
    {"orc::IRTransformLayer::emit", Phase::Host},
    {"orc::", Phase::Host, Marker::IfRunning},
    {"MCJIT::", Phase::Host, Marker::IfRunning},
};

const Marker *findMarker(const Profile::Function &F) {
  static constexpr Marker JIT{"", Phase::JITCode}, Own{"", Phase::JITSight},
      Hook{"", Phase::JITSight, Marker::UntilLLVM};
  if (F.IsJIT)
    return &JIT;
  StringRef File = F.Object, Name = F.Name;
  if (File.starts_with("jitsight-plugin."))
    return &Hook;
  if ((File.starts_with("jitsight-") || File.starts_with("libjitsight")) &&
      File.contains(".so"))
    return &Own;
  // PostgreSQL inlines its operators before it calls any pass.
  static constexpr Marker Inliner{"", Phase::Optimising};
  if (File == "llvmjit.so" && Name == "llvm_inline")
    return &Inliner;
  if (!Name.consume_front("llvm::") && !Name.starts_with("LLVM") &&
      !Name.starts_with("jitsight::") &&
      !(File.contains("LLVM") && Name.consume_front("(anonymous namespace)::")))
    return nullptr;
  const Marker *Found = find_if(
      Markers, [&](const Marker &M) { return Name.starts_with(M.Prefix); });
  return Found == std::end(Markers) ? nullptr : Found;
}

bool isLLVM(const Profile::Function &F) {
  return F.Name.starts_with("llvm::") || F.Object.starts_with("libLLVM");
}

Phase phaseBelow(Phase Caller, const Marker *Callee) {
  if (Caller == Phase::JITCode)
    Caller = Phase::Callees;
  if (!Callee ||
      (Callee->When == Marker::UnlessOptimising &&
       Caller == Phase::Optimising) ||
      (Callee->When == Marker::IfRunning && !isRunning(Caller)))
    return Caller;
  return Callee->Starts;
}

/// The objects that each thread and each process made, by time.
class Timeline {
public:
  /// Takes an object's time from \p TimeOf.
  Timeline(const Profile &P,
           function_ref<int64_t(const Profile::Object &)> TimeOf)
      : P(P) {
    BitVector HasCode(P.Objects.size());
    for (const Profile::Function &F : P.Functions)
      if (F.Owner != Profile::None && !F.IsStub)
        HasCode.set(F.Owner);
    for (unsigned I : HasCode.set_bits()) {
      const Profile::Object &O = P.Objects[I];
      if (O.Linker == Profile::None)
        continue;
      ByThread[O.Linker].emplace(TimeOf(O), I);
      ByProcess[P.Threads[O.Linker].Pid].emplace(TimeOf(O), I);
    }
  }

  /// A thread that links nothing more must have handed its work to another.
  Profile::Index nextObject(const Profile::Sample &S) {
    for (const Objects *Made :
         {&ByThread[S.Thread], &ByProcess[P.Threads[S.Thread].Pid]})
      if (auto Next = Made->lower_bound(S.Time); Next != Made->end())
        return Next->second;
    return Profile::None;
  }

private:
  using Objects = std::multimap<int64_t, Profile::Index>;
  const Profile &P;
  std::map<uint32_t, Objects> ByThread, ByProcess;
};

/// A link's time is elapsed time, so on a busy machine most of it can be
/// waiting. The samples say how long its thread can have run.
class ThreadClocks {
public:
  explicit ThreadClocks(const Profile &P) : ByThread(P.Threads.size()) {
    for (const Profile::Sample &S : P.Samples) {
      ByThread[S.Thread].push_back(S.Time);
      Period = std::max(Period, S.Weight);
    }
  }

  /// A thread can run for this long without a sample.
  uint64_t period() const { return Period; }

  uint64_t ranInLink(const Profile::Object &O) const {
    if (O.Linker == Profile::None)
      return O.LinkTime;
    ArrayRef<int64_t> Times = ByThread[O.Linker];
    auto Start = static_cast<int64_t>(O.Time - O.LinkTime);
    return (upper_bound(Times, O.Time) - lower_bound(Times, Start)) * Period;
  }

private:
  std::vector<std::vector<int64_t>> ByThread;
  uint64_t Period = 0;
};

} // namespace

StringRef nameOf(Phase Of) {
  static constexpr StringLiteral Names[NumPhases] = {
      "JIT code",
      "called by JIT code",
      "optimising",
      "code generation",
      "setting up passes",
      "instruction selection",
      "register allocation",
      "emission",
      "linking",
      "JITSight",
      "rest of the host",
      "unknown: the stack was cut"};
  return Names[static_cast<unsigned>(Of)];
}

std::vector<Phase> phasesOfStacks(const Profile &P) {
  std::vector<const Marker *> OfFunction;
  OfFunction.reserve(P.Functions.size());
  for (const Profile::Function &F : P.Functions)
    OfFunction.push_back(findMarker(F));

  struct State {
    Phase Own = Phase::Unknown;
    Phase ForLLVM = Phase::Unknown; ///< Differs only in a hook.
  };
  std::vector<State> OfNode;
  OfNode.reserve(P.Nodes.size());
  for (const Profile::Node &N : P.Nodes) {
    State Caller = N.Caller == Profile::None ? State() : OfNode[N.Caller];
    Profile::Index Owner = P.Frames[N.Frame].Owner;
    const Marker *M = OfFunction[Owner];
    Phase Own =
        phaseBelow(isLLVM(P.Functions[Owner]) ? Caller.ForLLVM : Caller.Own, M);
    bool IsHook = M && M->When == Marker::UntilLLVM;
    OfNode.push_back({Own, IsHook ? Caller.ForLLVM : Own});
  }

  std::vector<Phase> OfStack;
  OfStack.reserve(P.Stacks.size());
  for (const Profile::Stack &S : P.Stacks) {
    Phase Found = OfNode[S.sampledLeaf()].Own;
    bool IsWhole = S.Cause == Profile::Cut::No;
    OfStack.push_back(Found == Phase::Unknown && IsWhole ? Phase::Host : Found);
  }
  return OfStack;
}

std::vector<Profile::Index> objectsOfSamples(const Profile &P,
                                             ArrayRef<Phase> OfStacks) {
  // Links nest, so the next object to be generated is not the next to be done.
  Timeline Begun(P, [](const Profile::Object &O) {
    return static_cast<int64_t>(O.Time - O.LinkTime - O.CodegenTime);
  });
  Timeline Done(P, [](const Profile::Object &O) { return O.Time; });
  std::vector<Profile::Index> Objects;
  for (const Profile::Sample &S : P.Samples) {
    Phase Of = OfStacks[S.Stack];
    Objects.push_back(
        Of < Phase::Optimising || Of > Phase::Linking
            ? Profile::None
            : (Of == Phase::Optimising ? Begun : Done).nextObject(S));
  }
  return Objects;
}

std::vector<CompileCost> compileCosts(const Profile &P) {
  std::vector<Phase> Phases = phasesOfStacks(P);
  std::vector<CompileCost> Costs(P.Objects.size());
  for (auto [S, Next] : zip(P.Samples, objectsOfSamples(P, Phases))) {
    Phase Of = Phases[S.Stack];
    if (Next == Profile::None)
      continue;
    if (Of == Phase::Optimising)
      Costs[Next].Optimising += S.Weight;
    else if (Of == Phase::Linking)
      Costs[Next].Linking += S.Weight;
    else if (Of == Phase::Setup || !P.isTimed() || !P.Objects[Next].CodegenTime)
      Costs[Next].Codegen += S.Weight;
  }
  if (!P.isTimed())
    return Costs;

  ThreadClocks Clocks(P);
  for (auto [O, Cost] : zip(P.Objects, Costs)) {
    Cost.Codegen += O.CodegenTime;
    if (O.LinkTime)
      Cost.Linking =
          std::min(O.LinkTime, std::max(Cost.Linking, Clocks.ranInLink(O)) +
                                   Clocks.period());
  }
  return Costs;
}

} // namespace jitsight::tool
