//===- Pprof.cpp - A profile in pprof's format ----------------------------===//
//
// The messages and field numbers are those of pprof's profile.proto. Ids start
// at 1, and text is an index into one table of strings.
//
//===----------------------------------------------------------------------===//

#include "Export/Exporters.h"
#include "Export/Protobuf.h"
#include "Export/ThreadStacks.h"
#include "Profile/Phases.h"
#include "Profile/Warnings.h"
#include "Support/Gzip.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/Twine.h"

#include <map>

using namespace llvm;

namespace jitsight::tool {
namespace {
namespace proto {

enum class Root {
  SampleType = 1,
  Sample = 2,
  Mapping = 3,
  Location = 4,
  Function = 5,
  String = 6,
  Date = 9,
  Duration = 10,
  PeriodType = 11,
  Period = 12,
  Comment = 13,
};
enum class ValueType { Type = 1, Unit = 2 };
enum class Sample { LocationId = 1, Value = 2, Label = 3 };
enum class Label { Key = 1, Text = 2 };
enum class Mapping {
  Id = 1,
  Limit = 3,
  HasFunctions = 7,
  HasFiles = 8,
  HasLines = 9,
  HasInlineFrames = 10,
};
enum class Location {
  Id = 1,
  MappingId = 2,
  Address = 3,
  Line = 4,
};
enum class Line { FunctionId = 1, Number = 2 };
enum class Function { Id = 1, Name = 2, File = 4 };

} // namespace proto

/// Each part is written when it is first needed, which the format allows.
class PprofWriter {
public:
  explicit PprofWriter(const Profile &P) : P(P) {}

  StringRef write();

private:
  using Index = Profile::Index;

  uint64_t text(StringRef Text);
  uint64_t function(const Profile::Frame &F);
  uint64_t location(ArrayRef<Index> Chain);
  void addValueType(proto::Root Field, StringRef Type, StringRef Unit);
  void addMapping();
  void addSample(const ThreadStack &S, Phase Of);

  const Profile &P;
  ProtoMessage<proto::Root> Root;
  StringMap<uint64_t> Strings;
  DenseMap<std::pair<uint64_t, uint64_t>, uint64_t> Functions;
  std::map<SmallVector<Index, 2>, uint64_t> Locations;
};

constexpr uint64_t OnlyMapping = 1;

} // namespace

uint64_t PprofWriter::text(StringRef Text) {
  auto [It, IsNew] = Strings.try_emplace(Text, Strings.size());
  if (IsNew)
    Root.addBytes(proto::Root::String, Text);
  return It->second;
}

uint64_t PprofWriter::function(const Profile::Frame &F) {
  const Profile::Function &Owner = P.Functions[F.Owner];
  const SourcePlace &Where = P.Places[F.Where];
  std::string Shown =
      Where.Inlined.empty() ? Owner.sourceName().str() : Where.Inlined;
  // pprof tells functions apart by name alone, and each library has a nameless
  // rest.
  if (!Owner.IsJIT && Shown == "[unknown]" && !Owner.Object.empty())
    Shown += " (" + Owner.Object.str() + ")";
  uint64_t Name = text(Shown), File = text(Where.File);
  auto [It, IsNew] = Functions.try_emplace({Name, File}, Functions.size() + 1);
  if (IsNew) {
    ProtoMessage<proto::Function> Message;
    Message.addNumber(proto::Function::Id, It->second);
    Message.addNumber(proto::Function::Name, Name);
    Message.addNumber(proto::Function::File, File);
    Root.addBytes(proto::Root::Function, Message.bytes());
  }
  return It->second;
}

/// \p Chain is the frames of one instruction, innermost first.
uint64_t PprofWriter::location(ArrayRef<Index> Chain) {
  auto [It, IsNew] =
      Locations.try_emplace(SmallVector<Index, 2>(Chain), Locations.size() + 1);
  if (!IsNew)
    return It->second;
  SmallVector<uint64_t, 4> Ids;
  for (Index Frame : Chain)
    Ids.push_back(function(P.Frames[Frame]));

  const Profile::Frame &First = P.Frames[Chain.front()];
  ProtoMessage<proto::Location> Message;
  Message.addNumber(proto::Location::Id, It->second);
  Message.addNumber(proto::Location::MappingId, OnlyMapping);
  if (const Profile::Function &Owner = P.Functions[First.Owner]; Owner.IsJIT)
    Message.addNumber(proto::Location::Address, Owner.Address + First.Offset);
  for (auto [Frame, Id] : zip(Chain, Ids)) {
    ProtoMessage<proto::Line> Line;
    Line.addNumber(proto::Line::FunctionId, Id);
    Line.addNumber(proto::Line::Number, P.Places[P.Frames[Frame].Where].Line);
    Message.addBytes(proto::Location::Line, Line.bytes());
  }
  Root.addBytes(proto::Root::Location, Message.bytes());
  return It->second;
}

void PprofWriter::addValueType(proto::Root Field, StringRef Type,
                               StringRef Unit) {
  ProtoMessage<proto::ValueType> Message;
  Message.addNumber(proto::ValueType::Type, text(Type));
  Message.addNumber(proto::ValueType::Unit, text(Unit));
  Root.addBytes(Field, Message.bytes());
}

/// It holds every address, and says that all is named already, so that no
/// reader looks for binaries.
void PprofWriter::addMapping() {
  uint64_t Limit = 1;
  for (const Profile::Frame &F : P.Frames)
    Limit = std::max(Limit, P.Functions[F.Owner].Address + F.Offset + 1);
  ProtoMessage<proto::Mapping> Message;
  Message.addNumber(proto::Mapping::Id, OnlyMapping);
  Message.addNumber(proto::Mapping::Limit, Limit);
  for (proto::Mapping Flag :
       {proto::Mapping::HasFunctions, proto::Mapping::HasFiles,
        proto::Mapping::HasLines, proto::Mapping::HasInlineFrames})
    Message.addNumber(Flag, true);
  Root.addBytes(proto::Root::Mapping, Message.bytes());
}

void PprofWriter::addSample(const ThreadStack &S, Phase Of) {
  SmallVector<uint64_t, 64> Ids;
  SmallVector<Index, 4> Chain;
  const Profile::Function *InnermostJIT = nullptr;
  for (Index At = P.Stacks[S.Stack].Leaf; At != Profile::None;) {
    const Profile::Frame &F = P.Frames[P.Nodes[At].Frame];
    if (!InnermostJIT && P.Functions[F.Owner].IsJIT)
      InnermostJIT = &P.Functions[F.Owner];
    Chain.push_back(P.Nodes[At].Frame);
    At = P.Nodes[At].Caller;
    if (P.Places[F.Where].Inlined.empty() || At == Profile::None) {
      Ids.push_back(location(Chain));
      Chain.clear();
    }
  }

  SmallVector<std::pair<uint64_t, uint64_t>, 4> Tags;
  auto AddTag = [&](StringRef Key, const Twine &Value) {
    if (std::string Text = Value.str(); !Text.empty())
      Tags.push_back({text(Key), text(Text)});
  };
  AddTag("phase", nameOf(Of));
  // Compiling is not part of the running time of the code that set it off.
  if (InnermostJIT && isRunning(Of)) {
    AddTag("tier", InnermostJIT->group());
    AddTag("label", InnermostJIT->Label);
  }
  if (S.Thread != Profile::None) {
    const Profile::Thread &T = P.Threads[S.Thread];
    AddTag("thread", T.Name + " (" + Twine(T.Tid) + ")");
  }

  ProtoMessage<proto::Sample> Message;
  Message.addPacked(proto::Sample::LocationId, Ids);
  Message.addPacked(proto::Sample::Value, {S.Count, S.Weight});
  for (auto [Key, Value] : Tags) {
    ProtoMessage<proto::Label> Label;
    Label.addNumber(proto::Label::Key, Key);
    Label.addNumber(proto::Label::Text, Value);
    Message.addBytes(proto::Sample::Label, Label.bytes());
  }
  Root.addBytes(proto::Root::Sample, Message.bytes());
}

StringRef PprofWriter::write() {
  text("");
  addValueType(proto::Root::SampleType, "samples", "count");
  for (proto::Root Field : {proto::Root::SampleType, proto::Root::PeriodType})
    addValueType(Field, P.isTimed() ? StringRef("cpu") : P.Event,
                 P.isTimed() ? "nanoseconds" : "count");
  Root.addNumber(proto::Root::Comment, text(P.CommandLine));
  for (const std::string &Text : warningsOf(&P))
    Root.addNumber(proto::Root::Comment, text("warning: " + Text));
  if (P.Date)
    Root.addNumber(proto::Root::Date, P.Date);
  addMapping();

  std::vector<Phase> Phases = phasesOfStacks(P);
  uint64_t Whole = 0;
  for (const ThreadStack &S : sumByThread(P)) {
    addSample(S, Phases[S.Stack]);
    Whole += S.Weight;
  }
  if (P.SampleCount)
    Root.addNumber(proto::Root::Period, Whole / P.SampleCount);
  if (!P.Samples.empty())
    Root.addNumber(proto::Root::Duration,
                   P.Samples.back().Time - P.Samples.front().Time);
  return Root.bytes();
}

/// Prints a gzipped profile.proto, which pprof and many others read.
static void printPprof(ArrayRef<const Profile *> Runs, raw_ostream &OS) {
  OS << gzip(PprofWriter(*Runs.front()).write());
}

constexpr Exporter PprofExporter = {
    "pprof", "Write a profile for pprof; - is standard output", "profile.pb.gz",
    printPprof};

} // namespace jitsight::tool
