//===- Manual.cpp - What is generated from the options --------------------===//

#include "Commands/Manual.h"
#include "Commands/Command.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace jitsight::tool {

/// Those that --help shows, in its order.
static std::vector<const cl::Option *> optionsOf(const Command &C) {
  std::vector<const cl::Option *> Options;
  for (const auto &Entry : C.OptionsMap)
    if (Entry.second->getOptionHiddenFlag() == cl::NotHidden &&
        is_contained(Entry.second->Categories, &commandOptions()))
      Options.push_back(Entry.second);
  sort(Options, [](const cl::Option *A, const cl::Option *B) {
    return A->ArgStr < B->ArgStr;
  });
  return Options;
}

static std::string flagOf(const cl::Option &O) {
  return ((O.ArgStr.size() == 1 ? "-" : "--") + O.ArgStr).str();
}

static bool takesValue(const cl::Option &O) {
  return O.getValueExpectedFlag() == cl::ValueRequired;
}

/// \p Text is one line.
static std::string roff(StringRef Text) {
  std::string Escaped = Text.starts_with(".") ? "\\&" : "";
  for (char C : Text)
    Escaped += C == '\\'   ? "\\e"
               : C == '-'  ? "\\-"
               : C == '\'' ? "\\(aq"
                           : std::string(1, C);
  return Escaped;
}

static void printManSection(raw_ostream &OS, const Command &C) {
  OS << ".SH " << C.getName().upper() << "\n.B jitsight " << C.getName()
     << "\n[options]\n";
  for (const cl::Option *Operand : C.PositionalOpts)
    OS << roff(Operand->HelpStr) << '\n';
  OS << ".PP\n" << roff(C.getDescription()) << ".\n";
  for (const cl::Option *O : optionsOf(C)) {
    OS << ".TP\n\\fB" << roff(flagOf(*O)) << "\\fR";
    if (takesValue(*O) && !O->ValueStr.empty())
      OS << " \\fI" << roff(O->ValueStr) << "\\fR";
    OS << '\n' << roff(O->HelpStr) << '\n';
  }
  OS << ".PP\nExamples:\n.IP\n.EX\n";
  for (StringRef Line : split(C.examples().rtrim(), '\n'))
    OS << roff(Line) << '\n';
  OS << ".EE\n";
}

void printManPage(raw_ostream &OS, StringRef Version) {
  OS << R"(.TH JITSIGHT 1 "" "JITSight )" << Version << "\"\n.nh\n.ad l\n"
     << ".SH NAME\njitsight \\- " << roff(ToolSummary)
     << "\n.SH SYNOPSIS\n.B jitsight\n.I subcommand\n[options]\n"
        ".SH SUBCOMMANDS\n";
  for (const Command *C : Command::all())
    OS << ".TP 11\n.B " << C->getName() << '\n'
       << roff(C->getDescription()) << '\n';
  for (const Command *C : Command::all())
    printManSection(OS, *C);
  OS << ".SH SEE ALSO\nThe manual is in\n.I share/doc/JITSight\n"
        "below the folder where JITSight is installed.\n";
}

void printBashCompletion(raw_ostream &OS) {
  OS << R"(# Bash completion for jitsight.
_jitsight() {
  local word=$2 previous=$3 flags= pathless= i
  COMPREPLY=()
  if ((COMP_CWORD == 1)) || [[ ${COMP_WORDS[1]} == help ]]; then
    compopt +o default 2>/dev/null
    mapfile -t COMPREPLY < <(compgen -W 'help)";
  for (const Command *C : Command::all())
    OS << ' ' << C->getName();
  OS << R"(' -- "$word")
    return
  fi
  case ${COMP_WORDS[1]} in
)";
  for (const Command *C : Command::all()) {
    std::string Flags = "--help", Pathless;
    for (const cl::Option *O : optionsOf(*C)) {
      Flags += " " + flagOf(*O);
      if (takesValue(*O) && !is_contained({"", "file", "folder"}, O->ValueStr))
        Pathless += flagOf(*O) + " ";
    }
    OS << "  " << C->getName() << ") flags='" << Flags << "' pathless=' "
       << Pathless << "' ;;\n";
  }
  OS << R"(  esac
  # Another program's command line follows the two dashes.
  for ((i = 2; i < COMP_CWORD; ++i)); do
    [[ ${COMP_WORDS[1]} == record && ${COMP_WORDS[i]} == -- ]] || continue
    if declare -F _command_offset >/dev/null; then
      _command_offset $((i + 1))
    elif ((i + 1 == COMP_CWORD)); then
      mapfile -t COMPREPLY < <(compgen -c -- "$word")
    fi
    return
  done
  if [[ $pathless == *" $previous "* ]]; then
    compopt +o default 2>/dev/null
  elif [[ $word == -* ]]; then
    mapfile -t COMPREPLY < <(compgen -W "$flags" -- "$word")
  fi
}
complete -o default -F _jitsight jitsight
)";
}

} // namespace jitsight::tool
