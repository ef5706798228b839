//===- Decoder.cpp - The layouts inside a perf.data -----------------------===//

#include "Perf/Decoder.h"
#include "Perf/Fields.h"
#include "Perf/Format.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/bit.h"

#include <ctime>
#include <linux/perf_event.h>
#include <set>

using namespace llvm;

namespace jitsight::tool {

namespace perf {

// Too recent for some systems' headers.
constexpr uint64_t FormatLost = 1 << 4, BranchCounters = 1 << 19;
constexpr uint64_t DeferredContext = -640;
constexpr uint32_t DeferredChainRecord = 22;

/// Whether \p Term says how to sample, and not what.
static bool isSamplingTerm(StringRef Term) {
  return is_contained({"", "period", "freq", "time", "call-graph", "stack-size",
                       "max-stack", "nr", "inherit", "no-inherit", "overwrite",
                       "no-overwrite", "percore", "branch_type", "name"},
                      Term.split('=').first);
}

std::string plainEventName(StringRef Name) {
  // It is "unit/event,terms/", where a unit has any name, or "event/terms/".
  auto [Unit, Rest] = Name.split('/');
  SmallVector<StringRef> Terms;
  Rest.split('/').first.split(Terms, ',');
  erase_if(Terms, isSamplingTerm);
  std::string Plain = Terms.empty() ? Unit.str() : join(Terms, ",");
  // A tracepoint's name has a colon too.
  auto [Proper, Modifiers] = StringRef(Plain).rsplit(':');
  if (Modifiers.find_first_not_of("ukhpPGHSDIWebRX") == StringRef::npos)
    Plain.resize(Proper.size());
  return Plain == "cpu-cycles" ? "cycles" : Plain;
}

/// For a file that ends before the names.
static std::string nameFromNumbers(uint32_t Type, uint64_t Config) {
  if (Type == PERF_TYPE_SOFTWARE && Config == PERF_COUNT_SW_CPU_CLOCK)
    return "cpu-clock";
  if (Type == PERF_TYPE_SOFTWARE && Config == PERF_COUNT_SW_TASK_CLOCK)
    return "task-clock";
  if (Type == PERF_TYPE_SOFTWARE && Config == PERF_COUNT_SW_DUMMY)
    return "dummy";
  // The upper half says which kind of core counts it.
  if (Type == PERF_TYPE_HARDWARE)
    Config &= UINT32_MAX;
  if (Type == PERF_TYPE_HARDWARE && Config == PERF_COUNT_HW_CPU_CYCLES)
    return "cycles";
  return "event " + utostr(Type) + "/0x" + utohexstr(Config);
}

static perf_event_attr readAttributes(StringRef Bytes) {
  perf_event_attr A = {};
  llvm::copy(Bytes.take_front(sizeof(A)), reinterpret_cast<char *>(&A));
  return A;
}

/// The kind of core is in the type, or in the upper half of the config.
void Decoder::findRepeats() {
  std::set<std::tuple<StringRef, uint32_t, uint64_t>> Counted;
  for (Event &E : Known.Events) {
    perf_event_attr A = readAttributes(E.Attributes);
    E.IsRepeat =
        !A.exclude_user && !Counted.insert({E.Name, A.type, A.config}).second;
  }
}

void Decoder::addEvent(StringRef Attributes, Words Ids) {
  perf_event_attr A = readAttributes(Attributes);
  Event &E = Known.Events.emplace_back();
  E.Name = nameFromNumbers(A.type, A.config);
  E.Attributes = Attributes.take_front(sizeof(A)).str();
  E.SampleType = A.sample_type;
  E.ReadFormat = A.read_format;
  E.BranchType = A.branch_sample_type;
  E.Period = A.freq ? 1 : A.sample_period;
  E.RegisterMask = A.sample_regs_user;
  E.StackBytes =
      A.sample_type & PERF_SAMPLE_STACK_USER ? A.sample_stack_user : 0;
  E.UnwoundBytes = A.config2 >> 32 == UnwoundMark ? A.config2 & UINT32_MAX : 0;
  E.MaxFrames = A.sample_max_stack ? A.sample_max_stack : PERF_MAX_STACK_DEPTH;
  E.HasIdEverywhere = A.sample_id_all;
  E.IsMonotonic = A.use_clockid && A.clockid == CLOCK_MONOTONIC;
  for (uint64_t Id : Ids)
    EventOfId[Id] = &E;
}

void Decoder::addBuildId(StringRef Bytes) {
  constexpr uint16_t HasSize = 1 << 15;
  constexpr size_t MaxSize = 20;
  Fields F(Bytes);
  F.u32();
  uint16_t Flags = F.u16();
  F.bytes(2 + 4); // The size, and a pid.
  StringRef Id = F.bytes(24), Path = F.lastString();
  if (F.isGood())
    Known.BuildIds[Path] =
        Id.take_front(Flags & HasSize ? uint8_t(Id[MaxSize]) : MaxSize).str();
}

void Decoder::addFeature(uint64_t Number, StringRef Bytes) {
  Fields F(Bytes);
  switch (Number) {
  case BuildIdFeature:
    while (F.rest().size() >= RecordHeaderSize) {
      uint16_t Size = Fields(F.rest().drop_front(6)).u16();
      addBuildId(F.bytes(std::max<size_t>(Size, RecordHeaderSize)));
    }
    break;
  case ReleaseFeature:
    Known.KernelRelease = F.countedString().str();
    break;
  case ArchitectureFeature:
    Known.Architecture = F.countedString().str();
    break;
  case CommandLineFeature:
    for (uint32_t Left = F.u32(); Left && !F.rest().empty(); --Left)
      Known.CommandLine.push_back(F.countedString().str());
    break;
  case EventNamesFeature: {
    uint32_t Count = F.u32(), AttributeSize = F.u32();
    for (size_t I = 0; I < Count && I < Known.Events.size(); ++I) {
      F.bytes(AttributeSize);
      uint32_t NumIds = F.u32();
      std::string Name = plainEventName(F.countedString());
      F.skipWords(NumIds);
      if (!Name.empty())
        Known.Events[I].Name = std::move(Name);
    }
    findRepeats();
    break;
  }
  case ClockFeature:
    F.u64(); // A version, and the clock.
    Known.StartDate = F.u64();
    Known.StartTime = F.u64();
    break;
  default:
    break;
  }
}

const Event &Decoder::eventOf(uint64_t Id) const {
  auto It = EventOfId.find(Id);
  // The records that perf makes up have no id.
  return It == EventOfId.end() ? Known.Events.front() : *It->second;
}

static void skipCounters(Fields &F, uint64_t Format) {
  uint64_t Count = Format & PERF_FORMAT_GROUP ? F.u64() : 1;
  F.skipWords(popcount(Format & (PERF_FORMAT_TOTAL_TIME_ENABLED |
                                 PERF_FORMAT_TOTAL_TIME_RUNNING)));
  F.bytes(Count, 8 * (1 + popcount(Format & (PERF_FORMAT_ID | FormatLost))));
}

static void skipBranches(Fields &F, uint64_t Type) {
  uint64_t Count = F.u64();
  if (Type & PERF_SAMPLE_BRANCH_HW_INDEX)
    F.u64();
  F.bytes(Count, Type & BranchCounters ? 32 : 24);
}

static Words userPart(Words Chain) {
  return Chain.drop_until([](uint64_t W) { return W == PERF_CONTEXT_USER; })
      .drop_while([](uint64_t W) { return W == PERF_CONTEXT_USER; })
      .take_until([](uint64_t W) { return W >= PERF_CONTEXT_MAX; });
}

bool Decoder::decodeSample(StringRef Body, uint16_t Flags, Record &R) const {
  // perf sees to it that the id has one place for all events.
  uint64_t Type = Known.Events.front().SampleType;
  Fields ForId(Body);
  if (!(Type & PERF_SAMPLE_IDENTIFIER))
    ForId.skipWords(popcount(Type & (PERF_SAMPLE_IP | PERF_SAMPLE_TID |
                                     PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR)));
  Sample &S = R.Body.emplace<Sample>();
  S.Of = &eventOf(Type & (PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_ID) ? ForId.u64()
                                                                   : 0);
  S.IsInKernel =
      (Flags & PERF_RECORD_MISC_CPUMODE_MASK) != PERF_RECORD_MISC_USER;

  Type = S.Of->SampleType;
  Fields F(Body);
  auto Optional = [&](uint64_t Bit) { return Type & Bit ? F.u64() : 0; };
  Optional(PERF_SAMPLE_IDENTIFIER);
  S.IP = Optional(PERF_SAMPLE_IP);
  uint64_t Task = Optional(PERF_SAMPLE_TID);
  S.Pid = Task & UINT32_MAX;
  S.Tid = Task >> 32;
  R.Time = Optional(PERF_SAMPLE_TIME);
  F.skipWords(popcount(Type & (PERF_SAMPLE_ADDR | PERF_SAMPLE_ID |
                               PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU)));
  S.Period = Type & PERF_SAMPLE_PERIOD ? F.u64() : S.Of->Period;
  if (Type & PERF_SAMPLE_READ)
    skipCounters(F, S.Of->ReadFormat);
  Words Chain = F.words(Optional(PERF_SAMPLE_CALLCHAIN));
  S.Chain = userPart(Chain);
  if (Chain.size() >= 2 && Chain.end()[-2] == DeferredContext)
    S.Cookie = Chain.back();
  if (Type & PERF_SAMPLE_RAW)
    F.bytes(F.u32());
  if (Type & PERF_SAMPLE_BRANCH_STACK)
    skipBranches(F, S.Of->BranchType);
  if (uint64_t ABI = Optional(PERF_SAMPLE_REGS_USER)) {
    Words Registers = F.words(popcount(S.Of->RegisterMask));
    if (ABI == PERF_SAMPLE_REGS_ABI_64)
      S.Registers = Registers;
  }
  if (uint64_t Size = Optional(PERF_SAMPLE_STACK_USER)) {
    StringRef Room = F.bytes(Size);
    S.Stack = Room.take_front(F.u64());
  }
  return F.isGood();
}

/// Takes off the fields that end every record but a sample.
bool Decoder::takeTime(StringRef &Body, uint64_t &Time, uint32_t &Tid) const {
  const Event *E = &Known.Events.front();
  if (!E->HasIdEverywhere)
    return true;
  if (E->SampleType & PERF_SAMPLE_IDENTIFIER)
    E = &eventOf(Fields(Body.take_back(8)).u64());
  size_t Size =
      8 * popcount(E->SampleType & (PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
                                    PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID |
                                    PERF_SAMPLE_CPU | PERF_SAMPLE_IDENTIFIER));
  if (Size > Body.size())
    return false;
  Fields F(Body.take_back(Size));
  Tid = E->SampleType & PERF_SAMPLE_TID ? F.u64() >> 32 : 0;
  Time = E->SampleType & PERF_SAMPLE_TIME ? F.u64() : 0;
  Body = Body.drop_back(Size);
  return true;
}

static Mapping decodeMapping(Fields &F, uint32_t Kind, uint16_t Flags) {
  Mapping M;
  M.Pid = F.u32();
  F.u32();
  M.Start = F.u64();
  M.Size = F.u64();
  M.Offset = F.u64();
  M.IsExecutable = !(Flags & PERF_RECORD_MISC_MMAP_DATA);
  if (Kind == PERF_RECORD_MMAP2) {
    Fields Identity(F.bytes(24));
    if (Flags & PERF_RECORD_MISC_MMAP_BUILD_ID) {
      uint8_t Size = Identity.u32() & UINT8_MAX;
      M.BuildId = Identity.rest().take_front(Size);
    } else {
      Identity.u64(); // The device.
      M.Inode = Identity.u64();
    }
    F.u64(); // The protection and flags.
  }
  M.Path = F.lastString();
  return M;
}

std::optional<Record> Decoder::decode(StringRef Bytes) const {
  Fields Header(Bytes);
  uint32_t Kind = Header.u32();
  uint16_t Flags = Header.u16();
  StringRef Body = Bytes.substr(RecordHeaderSize);
  Record R;
  if (Known.Events.empty())
    return std::nullopt;
  if (Kind == PERF_RECORD_SAMPLE)
    return decodeSample(Body, Flags, R) ? std::optional(R) : std::nullopt;
  if (!is_contained<uint32_t>({PERF_RECORD_MMAP, PERF_RECORD_MMAP2,
                               PERF_RECORD_COMM, PERF_RECORD_FORK,
                               PERF_RECORD_EXIT, PERF_RECORD_LOST,
                               PERF_RECORD_LOST_SAMPLES, DeferredChainRecord},
                              Kind))
    return R;
  uint32_t Writer = 0;
  if (!takeTime(Body, R.Time, Writer))
    return std::nullopt;

  Fields F(Body);
  if (Kind == PERF_RECORD_COMM) {
    R.Body = Naming{F.u32(), F.u32(), F.lastString(),
                    (Flags & PERF_RECORD_MISC_COMM_EXEC) != 0};
  } else if (Kind == PERF_RECORD_FORK || Kind == PERF_RECORD_EXIT) {
    uint32_t Pid = F.u32(), ParentPid = F.u32(), Tid = F.u32(),
             ParentTid = F.u32();
    if (Kind == PERF_RECORD_EXIT)
      R.Body = Exit{Pid, Tid};
    else
      R.Body = Fork{Pid, Tid, ParentPid, ParentTid,
                    (Flags & PERF_RECORD_MISC_FORK_EXEC) != 0};
  } else if (Kind == PERF_RECORD_LOST) {
    F.u64();
    R.Body = Loss{F.u64()};
  } else if (Kind == PERF_RECORD_LOST_SAMPLES) {
    // With this flag, a filter has dropped them on purpose.
    constexpr uint16_t ByFilter = 1 << 15;
    R.Body = Loss{Flags & ByFilter ? 0 : F.u64(), /*IsOfSamples=*/true};
  } else if (Kind == DeferredChainRecord) {
    R.Body = DeferredChain{Writer, F.u64(), F.words(F.u64())};
  } else if ((Flags & PERF_RECORD_MISC_CPUMODE_MASK) == PERF_RECORD_MISC_USER) {
    R.Body = decodeMapping(F, Kind, Flags);
  }
  return F.isGood() ? std::optional(R) : std::nullopt;
}

} // namespace perf

} // namespace jitsight::tool
