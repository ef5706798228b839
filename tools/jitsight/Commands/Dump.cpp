//===- Dump.cpp - jitsight dump: print a jitdump's records ----------------===//

#include "Code/InputFile.h"
#include "Commands/Command.h"
#include "Verify/Loads.h"
#include "Verify/UnwindData.h"

#include "Format/Manifest.h"
#include "Model/Names.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/BinaryFormat/ELF.h"
#include "llvm/Support/Format.h"

using namespace llvm;
using namespace jitsight;
using namespace jitsight::jitdump;
using namespace jitsight::tool;

static Expected<int> run();

static Command Cmd("dump", "Print the records of a jitdump",
                   "jitsight dump /tmp/jitted-1234-*/jit-1234.dump\n"
                   "jitsight dump --code jit-1234.dump",
                   run);
static cl::opt<std::string> Path(cl::Positional, cl::Required,
                                 cl::desc("<jitdump>"), cl::sub(Cmd),
                                 cl::cat(commandOptions()));
static cl::opt<bool> ShowCode("code",
                              cl::desc("Print each function's bytes too"),
                              cl::sub(Cmd), cl::cat(commandOptions()));

namespace {

FormattedNumber hex(uint64_t Value) { return format_hex(Value, 0); }

raw_ostream &operator<<(raw_ostream &OS, UnwindData::Pointer P) {
  if (!P.IsRelative)
    return OS << hex(P.Value);
  if (static_cast<int64_t>(P.Value) < 0)
    return OS << "eh_frame-" << -P.Value;
  return OS << "eh_frame+" << P.Value;
}

/// Text that may hold spaces comes last on its line.
struct Printer {
  raw_ostream &OS;
  const RecordHeader &Header;
  bool IsLittleEndian;
  UnwindingRecord &Pending; ///< For the next load.

  void operator()(std::monostate) const {
    if (Header.Kind == Close)
      OS << "close";
    else
      OS << "unknown kind=" << Header.Kind << " size=" << Header.Size;
    OS << " time=" << Header.Timestamp << '\n';
  }

  void operator()(const Load &L) const {
    UnwindingRecord Before = std::exchange(Pending, {});
    if (isSlot(L, Before)) {
      OS << "slot index=" << L.CodeIndex << " address=" << hex(L.CodeAddress)
         << " size=" << sizeOfSlot(Before) << " pid=" << L.Pid
         << " tid=" << L.Tid << " time=" << Header.Timestamp << '\n';
      return;
    }
    OS << "load index=" << L.CodeIndex << " address=" << hex(L.CodeAddress)
       << " size=" << L.CodeSize << " pid=" << L.Pid << " tid=" << L.Tid
       << " time=" << Header.Timestamp << " name=" << printable(L.Name) << '\n';
    if (ShowCode)
      OS << "  code " << toHex(L.Code, /*LowerCase=*/true) << '\n';
  }

  void operator()(const MoveRecord &M) const {
    OS << "move index=" << M.CodeIndex << " from=" << hex(M.OldCodeAddress)
       << " to=" << hex(M.NewCodeAddress) << " size=" << M.CodeSize
       << " pid=" << M.Pid << " tid=" << M.Tid << " time=" << Header.Timestamp
       << '\n';
  }

  void operator()(const LineTable &T) const {
    OS << "debug-info address=" << hex(T.CodeAddress)
       << " entries=" << T.NumEntries << " time=" << Header.Timestamp << '\n';
    T.forEach([&](const LineEntry &E) {
      OS << "  entry address=" << hex(E.Address)
         << " offset=" << static_cast<int64_t>(E.Address - T.CodeAddress)
         << " line=" << E.Line << " discriminator=" << E.Discriminator
         << " file=" << printable(E.File) << '\n';
    });
  }

  void operator()(const Unwinding &U) const {
    Pending = U;
    OS << "unwinding size=" << U.UnwindingSize
       << " header-size=" << U.EHFrameHeaderSize
       << " mapped-size=" << U.MappedSize << " time=" << Header.Timestamp
       << '\n';
    if (Error E = printTables(UnwindData(U, IsLittleEndian)))
      OS << "  undecoded reason=" << toString(std::move(E)) << '\n';
  }

  void operator()(const Note &N) const {
    OS << "note";
    if (!manifest::readNote(N.Contents, [&](manifest::Entry &&E) {
          std::visit([&](const auto &Each) { print(Each); }, E);
        }))
      OS << " damaged";
    OS << '\n';
  }

  void print(const manifest::Process &P) const {
    OS << " process pid=" << P.Pid << " time=" << P.Time;
    if (const manifest::Stop &S = P.Stopped; S.Time)
      OS << " stopped=" << S.Time << " cause=" << printable(S.Cause);
    for (auto [Time, Start, End] : P.Stopped.Stale)
      OS << "\n  stale from=" << hex(Start) << " to=" << hex(End)
         << " time=" << Time;
  }

  void print(const manifest::Addition &A) const {
    OS << " addition id=" << A.Code.Id
       << " functions=" << A.Code.Functions.size() << " time=" << A.Time
       << " object=" << printable(A.Code.Name);
  }

  void print(const manifest::Removal &R) const {
    OS << " removal id=" << R.Id << " time=" << R.Time;
  }

  Error printTables(const UnwindData &Tables) const {
    if (Tables.isHeaderFirst())
      return fail(".eh_frame_hdr comes before .eh_frame");
    if (Error E = Tables.forEachFDE([&](const UnwindData::FDE &F) {
          OS << "  fde at=eh_frame+" << F.Offset << " start=" << F.Start
             << " size=" << F.Size << '\n';
        }))
      return E;
    return Tables.forEachIndexEntry([&](const UnwindData::IndexEntry &E) {
      OS << "  search start=" << E.Start << " fde=" << E.FDE << '\n';
    });
  }
};

} // namespace

static Expected<int> run() {
  Expected<DumpFile> File = DumpFile::open(Path);
  if (!File)
    return File.takeError();

  const FileHeader &H = File->header();
  outs() << "header version=" << H.Version << " machine=";
  StringRef Machine = ELF::convertEMachineToArchName(H.Machine);
  if (H.Machine > UINT16_MAX || Machine.equals_insensitive("none"))
    outs() << H.Machine;
  else
    outs() << Machine.lower();
  outs() << " byte-order=" << (File->isLittleEndian() ? "little" : "big")
         << " flags=" << hex(H.Flags) << " pid=" << H.Pid
         << " time=" << H.Timestamp << '\n';

  UnwindingRecord Pending{};
  if (Error E = File->forEachRecord([&](const Record &R) {
        std::visit(Printer{outs(), R.Header, File->isLittleEndian(), Pending},
                   R.Body);
      }))
    return E;
  return 0;
}
