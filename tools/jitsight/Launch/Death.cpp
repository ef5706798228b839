//===- Death.cpp - Where a recorded command died --------------------------===//

#include "Launch/Death.h"
#include "Code/InputCode.h"
#include "Symbolize/AddressBook.h"

#include "Model/Names.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

#include <sys/wait.h>

using namespace llvm;

namespace jitsight::tool {

std::string describeDeath(const Ending &End,
                          const std::map<uint32_t, uint32_t> &ProcessOfThread,
                          const std::string &JITFolder) {
  std::string Text = "the command " + describeEnd(End.WaitStatus);
  int Signal = WTERMSIG(End.WaitStatus);
  if (!is_contained({SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGTRAP, SIGABRT},
                    Signal))
    return Text;
  std::vector<std::string> Folders = findProcessFolders(JITFolder);
  std::string Prefix = "jitted-" + itostr(End.Pid) + "-";
  llvm::erase_if(Folders, [&](StringRef Folder) {
    return !sys::path::filename(Folder).starts_with(Prefix);
  });
  if (Folders.empty())
    return Text;

  auto Fault = find_if(End.Faults, [&](const LoggedFault &F) {
    auto Known = ProcessOfThread.find(F.Thread);
    return F.Thread == End.Pid ||
           (Known != ProcessOfThread.end() && pid_t(Known->second) == End.Pid);
  });
  if (Fault == End.Faults.end())
    return Text + ". If it has printed a stack, 'jitsight symbolize' names the "
                  "JIT code in that. Otherwise run it in gdb with JITSIGHT=gdb";
  AddressBook Book(std::move(Folders));
  Book.update();
  // The kernel logs the address that follows a breakpoint.
  StringRef Place =
      Book.describe(Fault->Address - (Signal == SIGTRAP), AddressKind::Exact);
  if (Place.empty())
    return Text + " at 0x" + utohexstr(Fault->Address, /*LowerCase=*/true) +
           ", which is in no recorded JIT code. To see its callers, run it in "
           "gdb with JITSIGHT=gdb";
  return Text + " in " + printable(Place);
}

} // namespace jitsight::tool
