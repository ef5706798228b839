//===- Main.cpp - The jitsight command ------------------------------------===//

#include "Commands/Command.h"
#include "Commands/Manual.h"

#include "Model/Names.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/WithColor.h"

using namespace llvm;
using namespace jitsight;
using namespace jitsight::tool;

static void printVersion(raw_ostream &OS) {
  OS << "jitsight " JITSIGHT_VERSION " (LLVM " LLVM_VERSION_STRING ")\n";
}

static void printOverview(raw_ostream &OS) {
  OS << "OVERVIEW: " << ToolSummary
     << "\n\nUSAGE: jitsight <subcommand> [options]\n\nSUBCOMMANDS:\n\n";
  for (const Command *C : Command::all())
    OS << "  " << left_justify(C->getName(), 11) << C->getDescription() << '\n';
  OS << "\n'jitsight <subcommand> --help' shows options and examples, and\n"
        "'jitsight --version' the version. 'jitsight help --man' prints the\n"
        "man page, and 'jitsight help --bash' the completion for bash.\n";
}

static Expected<Command &> findCommand(StringRef Name) {
  constexpr unsigned MaxTypos = 2;
  SmallVector<StringRef> Names;
  StringRef Nearest;
  unsigned Least = MaxTypos + 1;
  for (Command *C : Command::all()) {
    unsigned Distance = Name.edit_distance_insensitive(
        C->getName(), /*AllowReplacements=*/true, MaxTypos);
    if (Distance == 0)
      return *C;
    if (Distance < Least) {
      Least = Distance;
      Nearest = C->getName();
    }
    Names.push_back(C->getName());
  }
  return fail("unknown subcommand '" + printable(Name) + "'" +
              (Nearest.empty() ? "." : "; did you mean '" + Nearest + "'?") +
              " The subcommands are: " + join(Names, ", "));
}

static Expected<int> dispatch(SmallVector<const char *> Arguments) {
  if (Arguments.size() < 2) {
    printOverview(errs());
    return 1;
  }
  std::string First = StringRef(Arguments[1]).ltrim('-').lower();
  if (First == "version" || First == "v") {
    printVersion(outs());
    return 0;
  }
  if (First == "help" || First == "h") {
    if (Arguments.size() == 2) {
      printOverview(outs());
      return 0;
    }
    std::string Topic = StringRef(Arguments[2]).ltrim('-').lower();
    if (Topic == "man") {
      printManPage(outs(), JITSIGHT_VERSION);
      return 0;
    }
    if (Topic == "bash") {
      printBashCompletion(outs());
      return 0;
    }
    Arguments = {Arguments[0], Arguments[2], "--help"};
  }
  cl::SetVersionPrinter(printVersion);
  Expected<Command &> C = findCommand(Arguments[1]);
  if (!C)
    return C.takeError();
  return C->run(Arguments);
}

/// Left alone, the stream would report a failed write as a crash.
static Error flushOutput() {
  outs().flush();
  std::error_code EC = outs().error();
  outs().clear_error();
  return EC ? fail("cannot write the output: " + EC.message())
            : Error::success();
}

// InitLLVM is not used: its signal handlers would stand between a recorded
// program and its signals.
int main(int Argc, const char **Argv) {
  Expected<int> Status = dispatch({Argv, Argv + Argc});
  Error Written = flushOutput();
  if (Error E = joinErrors(Status.takeError(), std::move(Written))) {
    WithColor::error(errs(), "jitsight") << toString(std::move(E)) << '\n';
    return 1;
  }
  return *Status;
}
