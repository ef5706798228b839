//===- CodeDetails.cpp - What annotating JIT code needs -------------------===//

#include "Analysis/CodeDetails.h"
#include "Code/SourceLines.h"
#include "Code/SourceText.h"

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
  explicit Finisher(Draft &D) : D(D) {
    Frames.swap(D.P.Frames);
    Nodes.swap(D.P.Nodes);
  }

  void describe(JITSource &Source) {
    SourceLines Lines(Source.Index);
    SourceFiles Files(Source.Index, Lines.checksums());
    for (size_t Number : make_first_range(Source.Sites)) {
      const CodeIndex::Function &F = Source.Index.functions()[Number];
      Profile::Function &Out = D.P.Functions[Source.InProfile[Number]];
      Out.Code = Source.Index.code(F).str();
      std::vector<SourceSpan> Spans = Lines.spansOf(F);
      Files.add(Spans);
      for (const SourceSpan &Span : Spans) {
        Out.Spans.push_back({Span.Offset, {}});
        for (const SourcePlace &Step : Span.Chain)
          Out.Spans.back().Chain.push_back(Parts.place(Step));
      }
    }
    for (const std::string &Path : Files.paths())
      keepSource(Path, Files);
  }

  void expandStacks() {
    std::vector<Profile::Index> NewNode;
    NewNode.reserve(Nodes.size());
    for (const Profile::Node &N : Nodes) {
      const Profile::Frame &F = Frames[N.Frame];
      Profile::Index Last =
          N.Caller == Profile::None ? N.Caller : NewNode[N.Caller];
      for (Profile::Index Where : chainOf(F))
        Last = Parts.node(Parts.frame(F.Owner, F.Offset, Where), Last);
      NewNode.push_back(Last);
    }
    for (Profile::Stack &S : D.P.Stacks)
      S.Leaf = NewNode[S.Leaf];
  }

private:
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
  std::vector<Profile::Frame> Frames; ///< Those of the draft.
  std::vector<Profile::Node> Nodes;
  StringSet<> Seen; ///< The paths of sources.
  uint64_t SourceBudget = 256 << 20;
};

} // namespace

Profile addCodeDetails(Draft &D, std::deque<JITSource> &Sources) {
  Finisher Work(D);
  for (JITSource &Source : Sources)
    Work.describe(Source);
  Work.expandStacks();
  return std::move(D.P);
}

} // namespace jitsight::tool
