//===- MyCode.cpp - The user's code that caused the time ------------------===//

#include "Profile/MyCode.h"
#include "Profile/Phases.h"

#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace jitsight::tool {

bool isMyCode(const Profile::Function &F, const SourcePlace &Where) {
  if (F.By == Author::Host)
    return false;
  if (!Where.Line)
    return F.By == Author::User && Where.Inlined.empty();
  // Only a JIT compiles what has no file, such as a notebook's cell.
  return !isLibraryFile(Where.File) &&
         (F.IsJIT || sys::path::is_absolute(Where.File));
}

namespace {

class MyCodeWalk {
public:
  using Index = Profile::Index;

  explicit MyCodeWalk(Profile &P) : P(P) {
    for (const Profile::Function &F : P.Functions)
      Services.push_back(serviceOf(F.Name));
    for (const Profile::Frame &F : P.Frames)
      IsMine.push_back(isMyCode(P.Functions[F.Owner], P.Places[F.Where]));
    States.reserve(P.Nodes.size());
    for (size_t I = 0, Count = P.Nodes.size(); I < Count; ++I)
      States.push_back(visit(P.Nodes[I]));
  }

  /// \p Of is its phase.
  void charge(Profile::Stack &S, Phase Of) {
    const State &At = States[S.Leaf];
    Index Sampled = P.leafOf(S).Owner;
    S.Sampled = S.Leaf;
    S.Callee = At.Callee;
    S.CalleeDoes = At.Does;
    if (Of >= Phase::Optimising && Of <= Phase::Linking &&
        At.Does != Service::Compiling) {
      S.Callee = Sampled;
      S.CalleeDoes = Service::Compiling;
    }
    if (At.Mine != Profile::None) {
      S.Leaf = At.Mine;
      return;
    }
    // The first callee of all would be the program's entry.
    if (S.CalleeDoes == Service::None)
      S.Callee = Sampled;
    S.Leaf = node(otherFrame(), At.Mark);
  }

private:
  /// What is known after the frames from the root down to one node.
  struct State {
    Index Mine = Profile::None; ///< The new node of the user's last frame.
    Index Mark = Profile::None; ///< The new node that says it was cut.
    /// The frame that the present instruction's chain starts with, unless that
    /// has a new node.
    Index Holder = Profile::None;
    Index Callee = Profile::None;
    Service Does = Service::None;
  };

  Index node(Index Frame, Index Caller) {
    auto [It, IsNew] = NewNodes.try_emplace({Frame, Caller}, P.Nodes.size());
    if (IsNew)
      P.Nodes.push_back({Frame, Caller});
    return It->second;
  }

  Index otherFrame() {
    if (Other == Profile::None) {
      FunctionEntry F;
      F.Name = NotMyCode;
      F.IsJIT = false;
      Other = P.Frames.size();
      P.Frames.push_back({P.addFunction(F)});
    }
    return Other;
  }

  State visit(Profile::Node N) {
    State S = N.Caller == Profile::None ? State() : States[N.Caller];
    const Profile::Frame &Frame = P.Frames[N.Frame];
    const Profile::Function &F = P.Functions[Frame.Owner];
    bool IsInlined = !P.Places[Frame.Where].Inlined.empty();
    if (N.Caller == Profile::None && F.Name.starts_with("[cut: ")) {
      S.Mark = node(N.Frame, Profile::None);
    } else if (IsMine[N.Frame]) {
      Index Caller = S.Mine == Profile::None ? S.Mark : S.Mine;
      if (IsInlined && S.Holder != Profile::None)
        Caller = node(S.Holder, Caller);
      S = {node(N.Frame, Caller), S.Mark};
    } else if (!IsInlined) {
      S.Holder = N.Frame;
      enter(S, Frame.Owner);
    }
    return S;
  }

  /// The time goes to the function that the user called, unless one below it
  /// does a service.
  void enter(State &S, Index Function) const {
    Service Does = Services[Function];
    if (S.Does >= Service::Collection ||
        (Does != Service::None && Does == S.Does))
      return;
    bool IsDispatched =
        S.Does == Service::Dispatch && P.Functions[Function].By != Author::Host;
    if (Does != Service::None || IsDispatched || S.Callee == Profile::None) {
      S.Callee = Function;
      S.Does = Does;
    }
  }

  Profile &P;
  std::vector<Service> Services;
  BitVector IsMine;
  std::vector<State> States;
  DenseMap<std::pair<Index, Index>, Index> NewNodes;
  Index Other = Profile::None;
};

} // namespace

Profile chargeToMyCode(Profile P) {
  if (std::exchange(P.IsMyCode, true))
    return P;
  std::vector<Phase> Phases = phasesOfStacks(P);
  MyCodeWalk Walk(P);
  for (auto [S, Of] : zip(P.Stacks, Phases))
    Walk.charge(S, Of);
  return P;
}

} // namespace jitsight::tool
