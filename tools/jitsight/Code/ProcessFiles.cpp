//===- ProcessFiles.cpp - Follows the files of one process ----------------===//

#include "Code/ProcessFiles.h"
#include "Code/InputFile.h"
#include "Support/Files.h"
#include "Support/Messages.h"

#include "Model/Names.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace jitsight::tool {

static std::string findDump(StringRef Folder) {
  for (const std::string &Each : listFolder(Folder))
    if (StringRef(Each).ends_with(".dump") && sys::fs::is_regular_file(Each))
      return Each;
  return "";
}

bool isLoadOf(const jitdump::Load &Load, StringRef Tier, StringRef Name,
              StringRef Label, uint64_t Address, uint64_t Size) {
  auto IsShownWith = [&](StringRef Prefix) {
    std::string Shown;
    appendDisplayName(Shown, Prefix, Name, Label);
    return Shown == Load.Name;
  };
  return Load.CodeAddress == Address && Load.CodeSize == Size &&
         (Load.Name == Name || IsShownWith(Tier) || IsShownWith(""));
}

ProcessFiles::ProcessFiles(StringRef Path, std::unique_ptr<MemoryBuffer> Bytes)
    : Given(std::move(Bytes)), IsGiven(Given) {
  if (sys::fs::is_directory(Path))
    Folder = Path;
  else if (sys::fs::is_regular_file(Path))
    Folder =
        sys::path::has_parent_path(Path) ? sys::path::parent_path(Path) : ".";
  if (IsGiven || (Folder != Path && !Path.ends_with(".so")))
    Main.Path = Path;
  if (!Folder.empty() && !isPerfMap())
    Manifest.Path = Folder + "/" + manifest::FileName.str();
}

Expected<std::unique_ptr<MemoryBuffer>>
ProcessFiles::File::readIfGrown(uint64_t Offset) {
  sys::fs::file_status Status;
  if (sys::fs::status(Path, Status) || !is_regular_file(Status) ||
      (Size && Status.getSize() <= *Size))
    return nullptr;
  Size = Status.getSize();
  auto Piece = MemoryBuffer::getFileSlice(Path, *Size - Offset, Offset);
  if (!Piece)
    return fail(Path, Piece.getError().message());
  return std::move(*Piece);
}

/// Keeps \p E in \p Process if it is the record of one.
static void noteProcess(const manifest::Entry &E,
                        std::optional<manifest::Process> &Process) {
  if (const auto *P = std::get_if<manifest::Process>(&E))
    Process = *P;
}

/// Reads only the start of the dump or manifest \p Path.
static std::optional<manifest::Process> readProcess(const std::string &Path) {
  constexpr uint64_t Enough = 8192; // With the longest working folder.
  sys::fs::file_status Status;
  if (sys::fs::status(Path, Status) || !is_regular_file(Status))
    return std::nullopt;
  auto Start = MemoryBuffer::getFileSlice(
      Path, std::min(Status.getSize(), Enough), 0, /*IsVolatile=*/true);
  StringRef Bytes = Start ? (*Start)->getBuffer() : "";
  std::optional<manifest::Process> Process;
  auto Note = [&](manifest::Entry &&E) { noteProcess(E, Process); };
  std::optional<jitdump::Reader> Records =
      expectedToOptional(jitdump::Reader::create(Bytes));
  if (!Records)
    consumeError(manifest::read(Bytes, Note));
  else if (auto R = expectedToOptional(Records->next()).value_or(std::nullopt))
    if (const auto *N = std::get_if<jitdump::Note>(&R->Body))
      manifest::readNote(N->Contents, Note);
  return Process;
}

bool hasManifest(StringRef Folder) {
  return sys::fs::is_regular_file(Folder + "/" + manifest::FileName) ||
         readProcess(findDump(Folder));
}

Error ProcessFiles::update(const Visitors &Visit) {
  if (isPerfMap())
    return updateMap(Visit);
  // A file that stops says so in its first record, and does not grow.
  for (File *F : {&Main, &Manifest})
    if (auto Now = F->Process ? readProcess(F->Path) : std::nullopt)
      F->Process->Stopped = std::move(Now->Stopped);
  if (Main.Path.empty() && !Folder.empty())
    Main.Path =
        Manifest.Process
            ? formatv("{0}/jit-{1}.dump", Folder, Manifest.Process->Pid).str()
            : findDump(Folder);

  // Release 0.2 writes the manifest last, so it is read last.
  size_t PiecesBefore = DumpPieces.size();
  Error Fault = fetchDump();
  if (Error E = visitManifest(Visit)) {
    ManifestFault = toString(std::move(E));
    Manifest.Path.clear();
  }
  if (!Fault && DumpPieces.size() > PiecesBefore)
    Fault = visitDump(Visit);
  return handleErrors(
      std::move(Fault), [&](std::unique_ptr<jitdump::ReadError> Read) -> Error {
        Error Result = Read->cause() == jitdump::ReadError::Incomplete
                           ? Error::success()
                           : fail(Main.Path, Read->message());
        DumpFault =
            toString(explainDumpError(Main.Path, Error(std::move(Read))));
        return Result;
      });
}

Error ProcessFiles::checkWhole() const {
  return DumpFault.empty() ? Error::success() : fail(DumpFault);
}

Error ProcessFiles::fetchDump() {
  std::unique_ptr<MemoryBuffer> Piece = std::move(Given);
  if (!IsGiven)
    if (Error E = Main.readIfGrown(Dump ? Dump->offset() : 0).moveInto(Piece))
      return E;
  if (!Piece)
    return Error::success();
  DumpFault.clear();
  if (Dump)
    Dump->resume(Piece->getBuffer());
  else if (Error E = jitdump::Reader::create(Piece->getBuffer()).moveInto(Dump))
    return E;
  DumpPieces.push_back(std::move(Piece));
  return Error::success();
}

Error ProcessFiles::visitDump(const Visitors &Visit) {
  auto VisitEntry = [&](manifest::Entry &&E) {
    noteProcess(E, Main.Process);
    Visit.Entry(std::move(E));
  };
  return forEachRecordIn(
      *DumpPieces.back(), *Dump, [&](const jitdump::Record &R) {
        const auto *N = std::get_if<jitdump::Note>(&R.Body);
        if (!N)
          Visit.Record(R);
        else if (!manifest::readNote(N->Contents, VisitEntry))
          ManifestFault =
              toString(fail(Main.Path, "the note at byte " + Twine(R.Offset) +
                                           " is damaged"));
      });
}

/// Another process wrote it if the ids differ, or if it knows the dump's first
/// function as another. In containers, every run may have the same id.
bool ProcessFiles::isForeign(StringRef ManifestBytes) const {
  if (!Dump)
    return false;
  jitdump::Reader Ahead = *Dump;
  std::optional<jitdump::Load> First;
  while (auto R = expectedToOptional(Ahead.next()).value_or(std::nullopt)) {
    const auto *L = std::get_if<jitdump::Load>(&R->Body);
    if (L && L->Name != "(slot)" && L->Name != "(filtered)") {
      First = *L;
      break;
    }
  }
  bool Differs = false;
  consumeError(manifest::read(ManifestBytes, [&](manifest::Entry &&E) {
    if (const auto *P = std::get_if<manifest::Process>(&E))
      Differs |= P->Pid != Dump->header().Pid;
    if (const auto *A = std::get_if<manifest::Addition>(&E); A && First)
      for (auto [F, Index] : zip(A->Code.Functions, A->DumpIndices))
        Differs |= Index == First->CodeIndex &&
                   !isLoadOf(*First, A->Code.Tier, F.Name, A->Code.Label,
                             F.Address, F.Size);
  }));
  return Differs;
}

Error ProcessFiles::visitManifest(const Visitors &Visit) {
  Expected<std::unique_ptr<MemoryBuffer>> Whole = Manifest.readIfGrown(0);
  if (!Whole || !*Whole)
    return Whole.takeError();
  StringRef Bytes = (*Whole)->getBuffer();
  if (!ManifestRead && isForeign(Bytes))
    return fail(Manifest.Path, "it belongs to another dump");
  Error E = manifest::read(
      Bytes,
      [&](manifest::Entry &&Entry) {
        noteProcess(Entry, Manifest.Process);
        Visit.Entry(std::move(Entry));
      },
      &ManifestRead);
  return E ? fail(Manifest.Path, toString(std::move(E))) : Error::success();
}

Error ProcessFiles::updateMap(const Visitors &Visit) {
  Expected<std::unique_ptr<MemoryBuffer>> Piece = Main.readIfGrown(MapRead);
  if (!Piece || !*Piece)
    return Piece.takeError();
  StringRef Text = (*Piece)->getBuffer();
  Text = Text.take_front(Text.rfind('\n') + 1);
  MapRead += Text.size();
  for (StringRef Line : split(Text, '\n')) {
    auto TakeNumber = [&](uint64_t &Number) {
      Line = Line.ltrim();
      Line.consume_front_insensitive("0x");
      return !Line.consumeInteger(16, Number);
    };
    uint64_t Address = 0, Size = 0;
    if (TakeNumber(Address) && TakeNumber(Size) && !Line.trim().empty())
      Visit.MapLine(Line.trim(), Address, Size);
  }
  return Error::success();
}

SmallVector<const manifest::Process *, 2> ProcessFiles::processes() const {
  SmallVector<const manifest::Process *, 2> All;
  for (const File *F : {&Main, &Manifest})
    if (F->Process)
      All.push_back(&*F->Process);
  return All;
}

static StringRef howToGoOn(StringRef Cause) {
  if (Cause.contains("JITSIGHT_MAX_BYTES"))
    return ". Raise that limit";
  if (Cause == sys::StrError(EFBIG))
    return ". Raise the limit that 'ulimit -f' shows";
  if (Cause == sys::StrError(ENOSPC) || Cause == sys::StrError(EDQUOT))
    return ". Make room, or choose a folder on another disk";
  return "";
}

std::vector<std::string> ProcessFiles::gaps() const {
  std::vector<std::string> Texts;
  if (!ManifestFault.empty())
    Texts.push_back(ManifestFault + ". Tiers are guessed from the names");
  for (const File *F : {&Main, &Manifest}) {
    if (!F->Process || !F->Process->Stopped.Time)
      continue;
    const manifest::Process &P = *F->Process;
    Texts.push_back(formatv(
        "the {0} output of process {1} stopped {2:F2} s after it began: {3}. "
        "JIT code that came later may have no name{4}",
        F == &Main ? "jitdump" : "image", P.Pid,
        static_cast<double>(P.Stopped.Time - P.Time) / 1e9,
        printable(P.Stopped.Cause), howToGoOn(P.Stopped.Cause)));
  }
  return Texts;
}

} // namespace jitsight::tool
