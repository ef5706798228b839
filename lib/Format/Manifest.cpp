//===- Manifest.cpp - What a process linked, field by field ---------------===//

#include "Format/Manifest.h"
#include "Format/JitDump.h"
#include "Format/Packed.h"
#include "Support/Errors.h"
#include "Support/Text.h"

using namespace llvm;

namespace jitsight::manifest {
namespace {

/// With the version of the format.
constexpr StringLiteral Magic = "JITSight manifest 1\n";

enum Kind : uint32_t { ProcessKind = 1, AdditionKind = 2, RemovalKind = 3 };

struct Header {
  uint32_t Kind, Size;
};

template <typename Fn>
void appendRecord(Buffer &Out, Carrier In, Kind K, uint64_t Time,
                  Fn WriteBody) {
  struct NoteStart {
    jitdump::UnwindingRecord Record;
    uint64_t Tag;
  };
  size_t Start = Out.size();
  size_t Own = Start + (In == Carrier::Dump ? sizeof(NoteStart) : 0);
  size_t Body = Own + sizeof(Header);
  Out.resize_for_overwrite(Body);
  packed::Writer W{Out};
  WriteBody(W);
  storeValue(Out, Own, Header{K, static_cast<uint32_t>(Out.size() - Body)});
  if (In != Carrier::Dump)
    return;
  auto Size = static_cast<uint32_t>(Out.size() - Start);
  storeValue(Out, Start,
             NoteStart{{{jitdump::UnwindingInfo, Size, Time}, 0, 0, 0},
                       loadValue<uint64_t>(jitdump::NoteTag)});
}

bool readProcess(packed::Reader &R, Process &P) {
  if (!R(P.Pid, P.Time))
    return false;
  // Release 0.2 wrote no more.
  Stop S;
  StringRef Cause, Folder;
  if (R(S.Time, Cause, Folder) && R.each(S.Stale, [&](Stop::Range &E) {
        return R(E.Time, E.Start, E.End);
      })) {
    llvm::erase_if(S.Stale, [](Stop::Range E) { return !E.End; });
    S.Cause = Cause.rtrim('\0');
    P.Stopped = std::move(S);
    P.WorkingFolder = Folder;
  }
  return true;
}

bool readAddition(packed::Reader &R, Addition &A) {
  return R(A.Time, A.Thread, A.Code.Id) && packed::objectFields(R, A.Code) &&
         R(A.Code.Times.Codegen, A.Code.Times.Link, A.Code.Machine) &&
         R.each(A.Code.Functions, [&](Function &F) {
           if (!R(A.DumpIndices.emplace_back()) ||
               !packed::functionFields(R, F))
             return false;
           if (F.Symbol.empty())
             F.Symbol = F.Name;
           return F.Size && F.end() > F.Address;
         });
}

/// Takes a record from the front of \p Rest, unless it is cut off.
std::optional<std::pair<uint32_t, StringRef>> takeRecord(StringRef &Rest) {
  if (Rest.size() < sizeof(Header))
    return std::nullopt;
  auto H = loadValue<Header>(Rest.bytes_begin());
  StringRef Body = Rest.substr(sizeof(Header), H.Size);
  if (Body.size() != H.Size)
    return std::nullopt;
  Rest = Rest.drop_front(sizeof(Header) + H.Size);
  return std::pair(H.Kind, Body);
}

bool visitRecord(uint32_t K, StringRef Body, Visitor Visit) {
  packed::Reader R(Body);
  Entry E;
  bool IsValid = false;
  if (K == ProcessKind) {
    IsValid = readProcess(R, E.emplace<Process>());
  } else if (K == AdditionKind) {
    IsValid = readAddition(R, E.emplace<Addition>());
  } else if (K == RemovalKind) {
    auto &Gone = E.emplace<Removal>();
    IsValid = R(Gone.Time, Gone.Id);
  } else {
    return true;
  }
  if (IsValid)
    Visit(std::move(E));
  return IsValid;
}

} // namespace

bool Stop::isStale(uint64_t Now, uint64_t Start, uint64_t End) const {
  return any_of(Stale, [&](Range R) {
    return Now >= R.Time && Start >= R.Start && End <= R.End;
  });
}

bool Stop::addStale(uint64_t Now, uint64_t Start, uint64_t End) {
  if (isStale(Now, Start, End))
    return false;
  Stale.push_back({Now, Start, End});
  if (Stale.size() <= MaxRanges)
    return true;
  // The two that are closest in time become one, so that a JIT which frees all
  // its code at the end does not spoil what came before.
  auto GapAfter = [](const Range *R) { return R[1].Time - R->Time; };
  Range *Closest = Stale.begin();
  for (Range *R = Closest; R + 1 != Stale.end(); ++R)
    if (GapAfter(R) < GapAfter(Closest))
      Closest = R;
  Closest->Start = std::min(Closest->Start, Closest[1].Start);
  Closest->End = std::max(Closest->End, Closest[1].End);
  Stale.erase(Closest + 1);
  return true;
}

void appendMagic(Buffer &Out) { appendBytes(Out, Magic.data(), Magic.size()); }

void appendProcess(Buffer &Out, Carrier In, const Process &P) {
  const Stop &S = P.Stopped;
  std::string Cause = cutAtCharacter(S.Cause, Stop::MaxCause).str();
  Cause.resize(Stop::MaxCause);
  SmallVector<Stop::Range, Stop::MaxRanges> Ranges(S.Stale.begin(),
                                                   S.Stale.end());
  Ranges.resize(Stop::MaxRanges);
  appendRecord(Out, In, ProcessKind, P.Time, [&](packed::Writer &W) {
    W(P.Pid, P.Time, S.Time, StringRef(Cause), StringRef(P.WorkingFolder));
    W.each(Ranges, [&](Stop::Range E) { return W(E.Time, E.Start, E.End); });
  });
}

void appendAddition(Buffer &Out, Carrier In, uint64_t Time, uint32_t Thread,
                    const CodeObject &Code,
                    function_ref<bool(const Function &)> IsShown) {
  appendRecord(Out, In, AdditionKind, Time, [&](packed::Writer &W) {
    W(Time, Thread, Code.Id);
    packed::objectFields(W, Code);
    W(Code.Times.Codegen, Code.Times.Link, Code.Machine);
    size_t CountField = Out.size();
    uint64_t Count = 0;
    W(Count);
    for (auto [Index, Each] : llvm::enumerate(Code.Functions)) {
      if (!IsShown(Each))
        continue;
      Function F = Each;
      if (F.Symbol == F.Name)
        F.Symbol = "";
      W(Code.idOfFunction(Index));
      packed::functionFields(W, F);
      ++Count;
    }
    storeValue(Out, CountField, Count);
  });
}

void appendRemoval(Buffer &Out, Carrier In, const Removal &R) {
  appendRecord(Out, In, RemovalKind, R.Time,
               [&](packed::Writer &W) { W(R.Time, R.Id); });
}

Error read(StringRef Bytes, Visitor Visit, size_t *Done) {
  StringRef Rest = Bytes;
  if (!Rest.consume_front(Magic))
    return Magic.starts_with(Bytes)
               ? Error::success()
               : makeError("it is not a manifest that this release can read");
  if (Done && *Done)
    Rest = Bytes.substr(*Done);
  for (size_t Offset = Bytes.size() - Rest.size(); auto R = takeRecord(Rest);
       Offset = Bytes.size() - Rest.size()) {
    if (Done)
      *Done = Bytes.size() - Rest.size();
    if (!visitRecord(R->first, R->second, Visit))
      return makeError("the record at byte " + Twine(Offset) + " is damaged");
  }
  return Error::success();
}

bool readNote(StringRef Contents, Visitor Visit) {
  auto R = takeRecord(Contents);
  return R && visitRecord(R->first, R->second, Visit);
}

std::string imageName(uint64_t Id) {
  return ("image-" + Twine(Id) + ".so").str();
}

} // namespace jitsight::manifest
