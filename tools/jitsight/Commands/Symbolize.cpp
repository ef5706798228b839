//===- Symbolize.cpp - jitsight symbolize ---------------------------------===//

#include "Commands/Command.h"
#include "Store/Folder.h"
#include "Symbolize/LogFilter.h"

#include "Core/Settings.h"
#include "Support/Text.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Chrono.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace jitsight;
using namespace jitsight::tool;

static Expected<int> run();
static Command Cmd("symbolize",
                   "Copy a log, and name the addresses of JIT code in it",
                   "jitsight symbolize < crash.log\n"
                   "./engine 2>&1 | jitsight symbolize\n"
                   "jitsight symbolize /tmp/jitted-1234-Xq3vTk < gdb.txt",
                   run);
static cl::opt<std::string> Place(cl::Positional,
                                  cl::desc("[recording or folder]"),
                                  cl::sub(Cmd), cl::cat(commandOptions()));

/// Without ASLR, as under gdb, another run has had the same addresses.
static void noteEarlierRuns(const AddressBook &Book, sys::TimePoint<> Start) {
  for (StringRef Folder : Book.foldersOfUse())
    if (sys::fs::file_status Status;
        !sys::fs::status(Folder, Status) &&
        Status.getLastModificationTime() < Start - std::chrono::seconds(1))
      note(formatv("names were taken from '{0}', a run of {1:%F %T}. They are "
                   "wrong if the log is of another run",
                   printable(Folder), Status.getLastModificationTime()));
}

static Expected<int> run() {
  sys::TimePoint<> Start = std::chrono::system_clock::now();
  bool IsNamed = Place.getNumOccurrences();
  if (IsNamed && sys::fs::is_regular_file(Place))
    return fail(Place, "this is a file. Name a recording or the folder of a "
                       "process, and give the log as standard input");
  std::vector<std::string> Places = {Place};
  if (!IsNamed)
    Places = {DefaultRecording,
              Settings::fromEnvironment(consumeError).Directory};

  // In a pipe, the host may have linked more since the last bytes came.
  AddressBook Book(Places);
  bool IsCurrent = false;
  LogFilter Filter(
      [&](uint64_t Address, AddressKind Kind) {
        if (!std::exchange(IsCurrent, true))
          Book.update();
        return Book.describe(Address, Kind);
      },
      outs());
  std::vector<char> Chunk(64 << 10);
  while (!outs().has_error()) {
    Expected<size_t> Size =
        sys::fs::readNativeFile(sys::fs::getStdinHandle(), Chunk);
    if (!Size)
      return fail("cannot read the log: " + toString(Size.takeError()));
    if (!*Size)
      break;
    IsCurrent = false;
    Filter.add({Chunk.data(), *Size});
    outs().flush();
  }
  Filter.finish();
  outs().flush();

  Book.update();
  for (const std::string &Gap : Book.gaps(/*OfAll=*/IsNamed))
    warn(Gap);
  if (!IsNamed)
    noteEarlierRuns(Book, Start);
  if (Book.empty())
    return fail("no JIT code is recorded in '" +
                printable(join(Places, "' or '")) +
                "'. Run the host with the jitdump or image output, and name "
                "its folder or its recording");
  return 0;
}
