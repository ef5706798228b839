//===- Profile.h - Sampled stacks with names, tiers and sizes ---*- C++ -*-===//
//
// All that a view needs, and nothing that points to another file.
//
//===----------------------------------------------------------------------===//

#ifndef JITSIGHT_TOOLS_JITSIGHT_PROFILE_PROFILE_H
#define JITSIGHT_TOOLS_JITSIGHT_PROFILE_PROFILE_H

#include "Code/Function.h"
#include "Code/SourcePlace.h"
#include "Languages/Languages.h"
#include "Unwind/Cut.h"

#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringSet.h"

#include <map>
#include <memory>
#include <string>
#include <vector>

namespace jitsight::tool {

/// Names are printable(). Times are nanoseconds from the first sample.
struct Profile {
  using Index = uint32_t;
  static constexpr Index None = UINT32_MAX;
  /// A native function is hot if it has more than one such part of the samples.
  static constexpr uint64_t HotNativeFraction = 1000;

  struct Thread {
    uint32_t Pid = 0, Tid = 0;
    std::string Name, ProcessName; ///< The last that they had.
  };

  /// What one link produced. A forked child shares those of its parent.
  struct Object {
    std::string Name, Tier, Label;
    uint64_t Id = 0;     ///< Unique in its process.
    Index Linker = None; ///< The thread that linked it.
    int64_t Time = 0;    ///< When its link ended.
    /// As in CompileTimes.
    uint64_t CodegenTime = 0, LinkTime = 0;
    bool HadCodegenTime = false; ///< A filter has taken it away.
  };

  /// The places of the code from Offset up to the next span, outermost first.
  struct Span {
    uint32_t Offset = 0;
    llvm::SmallVector<Index, 2> Chain;
  };

  /// Code that was linked twice is two functions: see firstAlike().
  struct Function : FunctionEntry {
    Index Owner = None;   ///< Into Objects. None unless the process listed it.
    uint16_t Machine = 0; ///< ELF's number.
    Author By = Author::Host; ///< See nameFunctions().
    /// Of its arguments, in brackets, if only its debug info has them.
    std::string Types;

    /// Where it is known, a JIT function that is on a stack has its machine
    /// code, its spans by offset, and the functions that it refers to. So has a
    /// native one with debug info, if it is hot or the user's.
    std::string Code;
    std::vector<Span> Spans;
    std::map<uint64_t, std::string> NameAt;
  };

  /// An instruction in inlined code is one frame for each step of its chain.
  struct Frame {
    Index Owner = 0; ///< The function whose machine code this is.
    /// Where the code is kept, of the sampled instruction or a call's last
    /// byte.
    uint32_t Offset = 0;
    Index Where = 0; ///< Into Places.
  };

  /// Stacks share their callers. A node comes after its caller.
  struct Node {
    Index Frame = 0, Caller = None;
  };

  /// The outermost frame of a cut stack is a native function called cutName(),
  /// so that every view shows it.
  using Cut = StackCut;
  static llvm::StringRef cutName(Cut Cause);

  struct Stack {
    Index Leaf = 0; ///< Into Nodes.
    Cut Cause = Cut::No;
    /// Of its samples. Version 1 kept no count, so there it is an estimate.
    uint64_t Weight = 0, Count = 0;

    // These are for chargeToMyCode() to set, and are not stored.
    Index Sampled = None; ///< The leaf that it had before.
    /// The function, not the user's, that its time went to, if any.
    Index Callee = None;
    Service CalleeDoes = Service::None;

    Index sampledLeaf() const { return Sampled == None ? Leaf : Sampled; }
  };

  struct Sample {
    int64_t Time = 0;
    uint64_t Weight = 0;
    Index Thread = 0, Stack = 0;
  };

  std::string CommandLine, Event;
  uint64_t SampleCount = 0;
  uint32_t StackBytes = 0; ///< How much of the stack each sample copied.
  uint64_t Date = 0;       ///< Of its start, in nanoseconds since 1970, or 0.
  bool AskedForIR = false, AskedForLines = false;
  bool IsFromTimer = false; ///< Unlike perf, that counts time in the kernel.
  bool IsMyCode = false;    ///< chargeToMyCode() has made it.
  /// What the recording lacks. Views show them through warningsOf().
  std::vector<std::string> Warnings;
  /// The flags of the filter that left these samples, if any. It is not stored.
  std::string Selection;
  std::vector<Thread> Threads;
  std::vector<Object> Objects;
  /// Includes the JIT functions that no sample hit.
  std::vector<Function> Functions;
  /// The first says nothing.
  std::vector<SourcePlace> Places = {SourcePlace()};
  /// After a filter, some frames and nodes may be in no stack.
  std::vector<Frame> Frames;
  std::vector<Node> Nodes;
  /// Each has samples.
  std::vector<Stack> Stacks;
  /// By time. Version 1 kept none, nor threads, objects, offsets or code.
  std::vector<Sample> Samples;
  /// The text of the files that places name, in UTF-8, where it was at hand.
  std::map<std::string, std::string> Sources;

  /// Takes a sentence with the cause and the remedy, and keeps it once.
  void addWarning(const llvm::Twine &Text);
  /// Keeps what views show of \p Info, with strings of the profile's own.
  Index addFunction(const FunctionEntry &Info);
  /// Returns \p Text, printable, for as long as any copy of the profile lives.
  llvm::StringRef save(const llvm::Twine &Text) const;

  /// Whether weights are nanoseconds. If not, they are counts of Event.
  bool isTimed() const { return Event == "cpu-clock" || Event == "task-clock"; }

  /// Whether JITSight saw LLVM generate \p F, and so could add to its module.
  bool wasGeneratedInSight(const Function &F) const {
    return F.Owner != None &&
           (Objects[F.Owner].CodegenTime || Objects[F.Owner].HadCodegenTime);
  }

  /// The frames of \p S, outermost first. There is at least one.
  llvm::SmallVector<Index, 64> framesOf(const Stack &S) const;
  const Frame &leafOf(const Stack &S) const {
    return Frames[Nodes[S.Leaf].Frame];
  }
  /// Whether the samples of \p S were taken in JIT code.
  bool endsInJIT(const Stack &S) const {
    return Functions[Frames[Nodes[S.sampledLeaf()].Frame].Owner].IsJIT;
  }

  /// For each function, the first that has its name, tier, label, object name
  /// and size. Views show these as one, as when each process compiled a copy.
  std::vector<Index> firstAlike() const;

  /// Sets SampleCount, and the weights and counts of Stacks, from Samples.
  void sumSamples();

private:
  std::shared_ptr<llvm::StringSet<>> Strings =
      std::make_shared<llvm::StringSet<>>();
};

} // namespace jitsight::tool

#endif // JITSIGHT_TOOLS_JITSIGHT_PROFILE_PROFILE_H
