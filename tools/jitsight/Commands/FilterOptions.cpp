//===- FilterOptions.cpp - The flags that select samples ------------------===//

#include "Commands/FilterOptions.h"
#include "Perf/Decoder.h"
#include "Profile/Filter.h"
#include "Profile/MyCode.h"
#include "Store/Folder.h"
#include "Support/Process.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace llvm;

namespace jitsight::tool {

bool looksLikeRecording(StringRef Path) {
  if (!sys::fs::is_regular_file(Path))
    return sys::fs::is_directory(Path);
  auto Start = MemoryBuffer::getFileSlice(Path, 8, 0);
  return Start && (*Start)->getBuffer() == "PERFILE2";
}

FilterOptions::FilterOptions(Command &Cmd)
    : Threads("thread", cl::desc("Keep only these threads, by id or name"),
              cl::value_desc("list"), cl::CommaSeparated, cl::sub(Cmd),
              cl::cat(commandOptions())),
      Processes("process", cl::desc("Keep only these processes, by id or name"),
                cl::value_desc("list"), cl::CommaSeparated, cl::sub(Cmd),
                cl::cat(commandOptions())),
      Focus("focus",
            cl::desc("Keep only stacks with this in a name, label or file"),
            cl::value_desc("text"), cl::sub(Cmd), cl::cat(commandOptions())),
      Ignore("ignore", cl::desc("Leave out stacks with this text, likewise"),
             cl::value_desc("text"), cl::sub(Cmd), cl::cat(commandOptions())),
      Time("time", cl::desc("Keep only these seconds, such as 1.5-4 or 2-"),
           cl::value_desc("from-to"), cl::sub(Cmd), cl::cat(commandOptions())),
      Event("event", cl::desc("Which of the events in a perf.data to show"),
            cl::value_desc("name"), cl::sub(Cmd), cl::cat(commandOptions())),
      JITOnly("jit-only", cl::desc("Keep only the samples taken in JIT code"),
              cl::sub(Cmd), cl::cat(commandOptions())),
      MyCode("my-code",
             cl::desc("Charge all time to your own code that caused it"),
             cl::sub(Cmd), cl::cat(commandOptions())) {}

static std::vector<std::string> trimmedItems(ArrayRef<std::string> List) {
  std::vector<std::string> Items;
  for (StringRef Item : List)
    if (!Item.trim().empty())
      Items.push_back(Item.trim().str());
  return Items;
}

Expected<Profile> FilterOptions::load(StringRef Path) const {
  Filter F;
  F.Threads = trimmedItems(Threads);
  F.Processes = trimmedItems(Processes);
  F.JITOnly = JITOnly;
  F.Focus = trimmedItems(Focus);
  F.Ignore = trimmedItems(Ignore);
  if (F.Focus.size() + F.Ignore.size() < Focus.size() + Ignore.size())
    return fail("--focus and --ignore take a part of a name, label or file");
  if (Time.getNumOccurrences())
    if (Error E = parseTimeRange(Time, F))
      return E;
  std::string Wanted = perf::plainEventName(StringRef(Event).trim());
  Expected<Profile> P = loadRecording(Path, Wanted);
  if (!P)
    return P;
  if (!Wanted.empty() && !StringRef(P->Event).equals_insensitive(Wanted))
    return fail(Path, "it has no event '" + printable(Wanted) +
                          "'. It has: " + P->Event);

  std::vector<std::string> Flags;
  if (!F.Threads.empty())
    Flags.push_back("--thread " + join(F.Threads, ","));
  if (!F.Processes.empty())
    Flags.push_back("--process " + join(F.Processes, ","));
  if (Time.getNumOccurrences())
    Flags.push_back("--time " + Time);
  for (const std::string &Text : F.Focus)
    Flags.push_back(quoteForShell({"--focus", Text}));
  for (const std::string &Text : F.Ignore)
    Flags.push_back(quoteForShell({"--ignore", Text}));
  if (JITOnly)
    Flags.push_back("--jit-only");
  P->Selection = printable(join(Flags, " "));
  Expected<Profile> Kept = applyFilter(std::move(*P), F);
  if (Kept && MyCode)
    return chargeToMyCode(std::move(*Kept));
  return Kept;
}

} // namespace jitsight::tool
