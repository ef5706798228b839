//===- FilterOptions.cpp - The flags that select samples ------------------===//

#include "Commands/FilterOptions.h"
#include "Profile/Filter.h"
#include "Store/Folder.h"

using namespace llvm;

namespace jitsight::tool {

FilterOptions::FilterOptions(Command &Cmd)
    : Threads("thread", cl::desc("Keep only these threads, by id or name"),
              cl::value_desc("list"), cl::CommaSeparated, cl::sub(Cmd),
              cl::cat(commandOptions())),
      Processes("process", cl::desc("Keep only these processes, by id or name"),
                cl::value_desc("list"), cl::CommaSeparated, cl::sub(Cmd),
                cl::cat(commandOptions())),
      Time("time", cl::desc("Keep only these seconds, such as 1.5-4 or 2-"),
           cl::value_desc("from-to"), cl::sub(Cmd), cl::cat(commandOptions())),
      JITOnly("jit-only", cl::desc("Keep only the samples taken in JIT code"),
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
  if (Time.getNumOccurrences())
    if (Error E = parseTimeRange(Time, F))
      return E;
  Expected<Profile> P = loadRecording(Path);
  if (!P)
    return P;
  return applyFilter(std::move(*P), F);
}

} // namespace jitsight::tool
