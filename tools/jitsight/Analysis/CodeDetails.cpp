//===- CodeDetails.cpp - The lines and code of functions ------------------===//

#include "Analysis/CodeDetails.h"
#include "Code/SourceLines.h"
#include "Code/SourceText.h"
#include "Profile/MyCode.h"
#include "Profile/SourceNames.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace jitsight::tool {

void forEachPossibleTarget(uint16_t Machine, StringRef Code, uint64_t Address,
                           function_ref<void(uint64_t)> Visit) {
  using namespace support::endian;
  const uint8_t *Bytes = Code.bytes_begin();
  if (Machine == ELF::EM_AARCH64) {
    for (size_t At = 0; At + 4 <= Code.size(); At += 4)
      if (uint32_t Word = read32le(Bytes + At); (Word >> 26 & 0x1f) == 5)
        Visit(Address + At + SignExtend64<28>(Word << 2));
    return;
  }
  for (size_t At = 1; At + 4 <= Code.size(); ++At) {
    uint8_t Last = Bytes[At - 1], Earlier = At > 1 ? Bytes[At - 2] : 0;
    bool IsBranch =
        Last == 0xe8 || Last == 0xe9 || (Earlier == 0x0f && Last >> 4 == 8);
    bool IsLEA = Earlier == 0x8d && (Last & 0xc7) == 5;
    if (IsBranch || IsLEA)
      Visit(Address + At + 4 + static_cast<int32_t>(read32le(Bytes + At)));
    if (Last >> 3 == 0xb8 >> 3)
      Visit(Earlier >> 1 == 0x48 >> 1 && At + 8 <= Code.size()
                ? read64le(Bytes + At)
                : read32le(Bytes + At));
  }
}

namespace {

class Finisher {
public:
  explicit Finisher(Draft &D) : D(D), Self(D.P.Functions.size()) {
    for (const Profile::Stack &S : D.P.Stacks) {
      Self[D.P.leafOf(S).Owner] += S.Weight;
      Whole += S.Weight;
    }
    Frames.swap(D.P.Frames);
    Nodes.swap(D.P.Nodes);
  }

  void describe(JITSource &Source) {
    SourceLines Lines(Source.Index);
    SourceFiles Files(Source.Index, Lines.checksums());
    for (size_t Number : make_first_range(Source.Sites)) {
      const CodeIndex::Function &F = Source.Index.functions()[Number];
      Profile::Function &Out = D.P.Functions[Source.InProfile[Number]];
      if (!Out.IsJIT)
        continue;
      Out.Code = Source.Index.code(F).str();
      std::vector<SourceSpan> Spans = Lines.spansOf(F);
      Files.add(Spans);
      fillInNearestLines(Spans);
      setSpans(Out, Spans);
      if (DebugInfo *Info = Lines.debugInfoOf(F))
        addTypes(Out, *Info, F.Address);
    }
    for (const std::string &Path : Files.paths())
      keepSource(Path, Files);
  }

  void describe(NativeFile &Native) {
    if (Native.visited().empty())
      return;
    LinkedELF &ELF = *Native.file();
    ArrayRef<char> Bytes = ELF.withDebugInfo()->bytes();
    Checksums Sums;
    SourceFiles Files(Sums);
    std::unique_ptr<DebugInfo> Info = DebugInfo::create(
        MemoryBuffer::getMemBuffer({Bytes.data(), Bytes.size()}, "",
                                   /*RequiresNullTerminator=*/false),
        Sums);
    if (!Info)
      return;
    for (auto &[Function, Sites] : Native.visited()) {
      Profile::Function &Out = D.P.Functions[Function];
      uint64_t Address = Sites.Symbol->Address, Size = Sites.Symbol->Size;
      // The first line tells whose it is, even if no site has one.
      Sites.Offsets.push_back(0);
      llvm::sort(Sites.Offsets);
      std::vector<SourceSpan> Spans = Info->spansAt(Address, Sites.Offsets);
      if (!Spans.empty() && isWorthKeeping(Function, Spans)) {
        Out.Address = Address;
        Out.Machine = ELF.machine();
        Out.Code = ELF.code(Address, Size).str();
        forEachPossibleTarget(Out.Machine, Out.Code, Address, [&](uint64_t To) {
          if (std::string Name = Native.nameAtAddress(To); !Name.empty())
            Out.NameAt[To] = std::move(Name);
        });
        Spans = Info->spans(Address, Size);
        Files.add(Spans);
        fillInNearestLines(Spans);
      }
      setSpans(Out, Spans);
      addTypes(Out, *Info, Address);
    }
    for (const std::string &Path : Files.paths())
      if (sys::path::is_absolute(Path) && !isLibraryFile(Path))
        keepSource(Path, Files);
  }

  void expandStacks() {
    std::vector<Profile::Index> NewNode;
    NewNode.reserve(Nodes.size());
    for (const Profile::Node &N : Nodes) {
      const Profile::Frame &F = Frames[N.Frame];
      Profile::Index Last =
          N.Caller == Profile::None ? N.Caller : NewNode[N.Caller];
      uint32_t Offset = keepsOffsets(D.P.Functions[F.Owner]) ? F.Offset : 0;
      for (Profile::Index Where : chainOf(F))
        Last = Parts.node(Parts.frame(F.Owner, Offset, Where), Last);
      NewNode.push_back(Last);
    }

    // Without their offsets, some have become one.
    std::vector<Profile::Index> NewStack;
    for (const Profile::Stack &S : std::exchange(D.P.Stacks, {}))
      NewStack.push_back(Parts.stack(NewNode[S.Leaf], S.Cause));
    for (Profile::Sample &S : D.P.Samples)
      S.Stack = NewStack[S.Stack];
    D.P.sumSamples();
    for (Profile::Function &F : D.P.Functions)
      if (!keepsOffsets(F))
        F.Spans.clear();
  }

private:
  static bool keepsOffsets(const Profile::Function &F) {
    return F.IsJIT || !F.Code.empty();
  }

  bool isWorthKeeping(Profile::Index Native, ArrayRef<SourceSpan> Spans) const {
    return Self[Native] > Whole / Profile::HotNativeFraction ||
           any_of(Spans, [&](const SourceSpan &Span) {
             return any_of(Span.Chain, [&](const SourcePlace &Step) {
               return isMyCode(D.P.Functions[Native], Step);
             });
           });
  }

  void setSpans(Profile::Function &F, ArrayRef<SourceSpan> Spans) {
    for (const SourceSpan &Span : Spans) {
      F.Spans.push_back({Span.Offset, {}});
      for (const SourcePlace &Step : Span.Chain)
        F.Spans.back().Chain.push_back(Parts.place(Step));
    }
  }

  /// Only a source name can be that of several specialisations.
  static void addTypes(Profile::Function &F, DebugInfo &Info,
                       uint64_t Address) {
    if (!F.SourceName.empty())
      F.Types = Info.argumentTypes(Address);
  }

  ArrayRef<Profile::Index> chainOf(const Profile::Frame &F) const {
    const std::vector<Profile::Span> &Spans = D.P.Functions[F.Owner].Spans;
    auto After = partition_point(
        Spans, [&](const Profile::Span &S) { return S.Offset <= F.Offset; });
    if (After == Spans.begin())
      return F.Where;
    return After[-1].Chain;
  }

  void keepSource(const std::string &Path, const SourceFiles &Files) {
    bool IsNew = Seen.insert(Path).second;
    if (!IsNew && (!D.P.Sources.count(Path) || sys::path::is_absolute(Path)))
      return;
    std::unique_ptr<MemoryBuffer> File = Files.read(Path);
    // The lines of a file that was edited since would be wrong.
    sys::fs::file_status Status;
    if (File && !sys::fs::status(File->getBufferIdentifier(), Status) &&
        uint64_t(Status.getLastModificationTime().time_since_epoch().count()) >
            D.EndDate)
      File.reset();
    StringRef Bytes = File ? File->getBuffer() : "";
    std::string Text = json::isUTF8(Bytes) ? Bytes.str() : json::fixUTF8(Bytes);
    // A relative path may mean another file in each process.
    if (!IsNew && D.P.Sources[Path] != Text)
      D.P.Sources.erase(Path);
    if (!IsNew || !File || Text.size() > SourceBudget)
      return;
    SourceBudget -= Text.size();
    D.P.Sources[Path] = std::move(Text);
  }

  Draft &D;
  ProfileBuilder Parts{D.P};
  std::vector<uint64_t> Self; ///< By function.
  uint64_t Whole = 0;
  std::vector<Profile::Frame> Frames; ///< Those of the draft.
  std::vector<Profile::Node> Nodes;
  StringSet<> Seen; ///< The paths of sources.
  uint64_t SourceBudget = 256 << 20;
};

} // namespace

Profile addCodeDetails(Draft &D, std::deque<JITSource> &Sources,
                       ArrayRef<NativeFile *> Files) {
  nameFunctions(&D.P);
  Finisher Work(D);
  for (JITSource &Source : Sources)
    Work.describe(Source);
  for (NativeFile *File : Files)
    Work.describe(*File);
  Work.expandStacks();
  // Now the types of arguments are known.
  nameFunctions(&D.P);
  return std::move(D.P);
}

} // namespace jitsight::tool
