//===- Pprof.cpp - A profile in pprof's format ----------------------------===//
//
// The messages and field numbers are those of pprof's profile.proto. Ids start
// at 1, and text is an index into one table of strings.
//
//===----------------------------------------------------------------------===//

#include "Export/Exporters.h"
#include "Export/ThreadStacks.h"
#include "Profile/Phases.h"
#include "Profile/Warnings.h"
#include "Support/Gzip.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/Twine.h"

#include <protozero/pbf_builder.hpp>

using namespace llvm;
using protozero::pbf_builder;
using protozero::pbf_tag_type;

namespace jitsight::tool {
namespace {
namespace proto {

enum class Root : pbf_tag_type {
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
enum class ValueType : pbf_tag_type { Type = 1, Unit = 2 };
enum class Sample : pbf_tag_type { LocationId = 1, Value = 2, Label = 3 };
enum class Label : pbf_tag_type { Key = 1, Text = 2 };
enum class Mapping : pbf_tag_type {
  Id = 1,
  Limit = 3,
  HasFunctions = 7,
  HasFiles = 8,
  HasLines = 9,
  HasInlineFrames = 10,
};
enum class Location : pbf_tag_type {
  Id = 1,
  MappingId = 2,
  Address = 3,
  Line = 4,
};
enum class Line : pbf_tag_type { FunctionId = 1, Number = 2 };
enum class Function : pbf_tag_type { Id = 1, Name = 2, File = 4 };

} // namespace proto

/// Each part is written when it is first needed, which the format allows. A
/// message must therefore have the ids of its parts before it is opened.
class PprofWriter {
public:
  PprofWriter(const Profile &P, std::string &Out) : P(P), Root(Out) {}

  void write();

private:
  using Index = Profile::Index;

  uint64_t text(StringRef Text);
  uint64_t function(const Profile::Frame &F);
  uint64_t location(ArrayRef<Index> Chain);
  void addValueType(proto::Root Field, StringRef Type, StringRef Unit);
  void addMapping();
  void addSample(const ThreadStack &S, Phase Of);

  const Profile &P;
  pbf_builder<proto::Root> Root;
  StringMap<uint64_t> Strings;
  DenseMap<std::pair<uint64_t, uint64_t>, uint64_t> Functions;
  std::map<SmallVector<Index, 2>, uint64_t> Locations;
};

constexpr uint64_t OnlyMapping = 1;

} // namespace

uint64_t PprofWriter::text(StringRef Text) {
  auto [It, IsNew] = Strings.try_emplace(Text, Strings.size());
  if (IsNew)
    Root.add_string(proto::Root::String, Text.data(), Text.size());
  return It->second;
}

uint64_t PprofWriter::function(const Profile::Frame &F) {
  const Profile::Function &Owner = P.Functions[F.Owner];
  const SourcePlace &Where = P.Places[F.Where];
  std::string Shown = Where.Inlined.empty() ? Owner.Name.str() : Where.Inlined;
  // pprof tells functions apart by name alone, and each library has a nameless
  // rest.
  if (!Owner.IsJIT && Shown == "[unknown]" && !Owner.Object.empty())
    Shown += " (" + Owner.Object.str() + ")";
  uint64_t Name = text(Shown), File = text(Where.File);
  auto [It, IsNew] = Functions.try_emplace({Name, File}, Functions.size() + 1);
  if (IsNew) {
    pbf_builder<proto::Function> Message(Root, proto::Root::Function);
    Message.add_uint64(proto::Function::Id, It->second);
    Message.add_uint64(proto::Function::Name, Name);
    Message.add_uint64(proto::Function::File, File);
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
  pbf_builder<proto::Location> Message(Root, proto::Root::Location);
  Message.add_uint64(proto::Location::Id, It->second);
  Message.add_uint64(proto::Location::MappingId, OnlyMapping);
  if (const Profile::Function &Owner = P.Functions[First.Owner]; Owner.IsJIT)
    Message.add_uint64(proto::Location::Address, Owner.Address + First.Offset);
  for (auto [Frame, Id] : zip(Chain, Ids)) {
    pbf_builder<proto::Line> Line(Message, proto::Location::Line);
    Line.add_uint64(proto::Line::FunctionId, Id);
    Line.add_uint64(proto::Line::Number, P.Places[P.Frames[Frame].Where].Line);
  }
  return It->second;
}

void PprofWriter::addValueType(proto::Root Field, StringRef Type,
                               StringRef Unit) {
  uint64_t TypeText = text(Type), UnitText = text(Unit);
  pbf_builder<proto::ValueType> Message(Root, Field);
  Message.add_uint64(proto::ValueType::Type, TypeText);
  Message.add_uint64(proto::ValueType::Unit, UnitText);
}

/// It holds every address, and says that all is named already, so that no
/// reader looks for binaries.
void PprofWriter::addMapping() {
  uint64_t Limit = 1;
  for (const Profile::Frame &F : P.Frames)
    Limit = std::max(Limit, P.Functions[F.Owner].Address + F.Offset + 1);
  pbf_builder<proto::Mapping> Message(Root, proto::Root::Mapping);
  Message.add_uint64(proto::Mapping::Id, OnlyMapping);
  Message.add_uint64(proto::Mapping::Limit, Limit);
  for (proto::Mapping Flag :
       {proto::Mapping::HasFunctions, proto::Mapping::HasFiles,
        proto::Mapping::HasLines, proto::Mapping::HasInlineFrames})
    Message.add_bool(Flag, true);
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

  pbf_builder<proto::Sample> Message(Root, proto::Root::Sample);
  Message.add_packed_uint64(proto::Sample::LocationId, Ids.begin(), Ids.end());
  std::array Values = {S.Count, S.Weight};
  Message.add_packed_uint64(proto::Sample::Value, Values.begin(), Values.end());
  for (auto [Key, Value] : Tags) {
    pbf_builder<proto::Label> Label(Message, proto::Sample::Label);
    Label.add_uint64(proto::Label::Key, Key);
    Label.add_uint64(proto::Label::Text, Value);
  }
}

void PprofWriter::write() {
  text("");
  addValueType(proto::Root::SampleType, "samples", "count");
  for (proto::Root Field : {proto::Root::SampleType, proto::Root::PeriodType})
    addValueType(Field, P.isTimed() ? StringRef("cpu") : P.Event,
                 P.isTimed() ? "nanoseconds" : "count");
  Root.add_uint64(proto::Root::Comment, text(P.CommandLine));
  for (const std::string &Text : warningsOf(&P))
    Root.add_uint64(proto::Root::Comment, text("warning: " + Text));
  if (P.Date)
    Root.add_uint64(proto::Root::Date, P.Date);
  addMapping();

  std::vector<Phase> Phases = phasesOfStacks(P);
  uint64_t Whole = 0;
  for (const ThreadStack &S : sumByThread(P)) {
    addSample(S, Phases[S.Stack]);
    Whole += S.Weight;
  }
  if (P.SampleCount)
    Root.add_uint64(proto::Root::Period, Whole / P.SampleCount);
  if (!P.Samples.empty())
    Root.add_int64(proto::Root::Duration,
                   P.Samples.back().Time - P.Samples.front().Time);
}

/// Prints a gzipped profile.proto, which pprof and many others read.
static void printPprof(ArrayRef<const Profile *> Runs, raw_ostream &OS) {
  std::string Bytes;
  PprofWriter(*Runs.front(), Bytes).write();
  OS << gzip(Bytes);
}

constexpr Exporter PprofExporter = {
    "pprof", "Write a profile for pprof; - is standard output", "profile.pb.gz",
    printPprof};

} // namespace jitsight::tool
