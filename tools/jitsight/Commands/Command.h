//===- Command.h - One subcommand of jitsight -------------------*- C++ -*-===//
//
// A subcommand is one file, which registers itself and its options:
//
//   static Expected<int> run();
//   static Command Cmd("count", "Count records", "jitsight count a.dump", run);
//   static cl::opt<bool> All("all", cl::desc("..."), cl::sub(Cmd),
//                            cl::cat(commandOptions()));
//
//===----------------------------------------------------------------------===//

#ifndef JITSIGHT_TOOLS_JITSIGHT_COMMANDS_COMMAND_H
#define JITSIGHT_TOOLS_JITSIGHT_COMMANDS_COMMAND_H

#include "Support/Messages.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Error.h"

namespace jitsight::tool {

class Command : public llvm::cl::SubCommand {
public:
  /// Returns the exit status. An error is printed as one message,
  /// "jitsight: error: ...", and the status is then 1.
  using Handler = llvm::Expected<int> (*)();

  enum Operands {
    OwnOperands,
    /// What follows "--", or else starts at the first operand, is another
    /// program's command line: see program().
    RunsProgram,
  };

  /// \p Examples has one command to a line. The strings are not copied.
  Command(llvm::StringRef Name, llvm::StringRef Summary,
          llvm::StringRef Examples, Handler Run, Operands Kind = OwnOperands);

  /// Every subcommand, by name.
  static llvm::ArrayRef<Command *> all();

  llvm::StringRef examples() const { return Examples; }

  /// Parses \p Arguments, whose second element names this subcommand, and runs
  /// it.
  llvm::Expected<int> run(llvm::ArrayRef<const char *> Arguments);

  /// The other program's arguments, untouched: LLVM's parser would expand
  /// "@file".
  llvm::ArrayRef<const char *> program() const { return Program; }

private:
  llvm::StringRef Examples;
  Handler Run;
  Operands Kind;
  llvm::ArrayRef<const char *> Program;
};

struct CountParser : llvm::cl::parser<unsigned> {
  using parser::parser;
  bool parse(llvm::cl::Option &O, llvm::StringRef Name, llvm::StringRef Text,
             unsigned &Count);
};

/// How many to show. "all" is read as 0.
using CountOption = llvm::cl::opt<unsigned, false, CountParser>;

/// --help shows only the options of this category.
llvm::cl::OptionCategory &commandOptions();

} // namespace jitsight::tool

#endif // JITSIGHT_TOOLS_JITSIGHT_COMMANDS_COMMAND_H
