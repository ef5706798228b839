//===- Warnings.cpp - Saying what is not recorded -------------------------===//

#include "Loader/Shim/Shim.h"
#include "Support/System.h"

#include <cstdarg>
#include <cstdio>
#include <cstring>
#include <fcntl.h>
#include <sys/auxv.h>
#include <unistd.h>

using namespace llvm;

namespace jitsight::shim {
namespace {

constexpr StringLiteral WarningPrefix = "jitsight: warning: ";

struct WarningLine {
  void format(const char *Format, va_list Arguments);
  char Text[1024];
};

void WarningLine::format(const char *Format, va_list Arguments) {
  char *End = llvm::copy(WarningPrefix, Text);
  vsnprintf(End, std::end(Text) - End - 1, Format, Arguments);
  for (; *End; ++End)
    if (static_cast<unsigned char>(*End) < ' ')
      *End = '?';
  End[0] = '\n';
  End[1] = 0;
}

/// Until our constructors have run, writeToStderr() knows no stderr.
bool CanPrint = false;
WarningLine EarlyWarning;

/// For the end of the process that has this id, if it has shown no JIT.
WarningLine Suspicion;
int SuspectPid = 0;
bool IsSuspicionPrinted = false;

void print(const WarningLine &Line) {
  if (CanPrint)
    writeToStderr(Line.Text);
  else
    EarlyWarning = Line;
}

/// `jitsight record` names a file, to learn why it has no code.
void tellRecorder(const WarningLine &Line) {
  const char *Path = findVariable("JITSIGHT_UNREACHED_FILE");
  if (!Path || getauxval(AT_SECURE))
    return;
  int FD =
      openPrivately(Path, O_WRONLY | O_CREAT | O_APPEND | O_NOFOLLOW, 0600);
  if (FD < 0)
    return;
  writeWithoutSignals(FD, Line.Text + WarningPrefix.size());
  close(FD);
}

} // namespace

const char *findVariable(StringRef Name) {
  for (char **Entry = environ; Entry && *Entry; ++Entry)
    if (StringRef Rest = *Entry;
        Rest.consume_front(Name) && Rest.consume_front("="))
      return Rest.data();
  return nullptr;
}

void startWarnings() {
  CanPrint = true;
  if (*EarlyWarning.Text)
    writeToStderr(EarlyWarning.Text);
}

void warn(Warning Kind, const char *Format, ...) {
  WarningLine Line;
  va_list Arguments;
  va_start(Arguments, Format);
  Line.format(Format, Arguments);
  va_end(Arguments);
  if (Kind == Warning::IfNoJIT || Kind == Warning::ToRecorderIfNoJIT) {
    Suspicion = Line;
    SuspectPid = getpid();
    IsSuspicionPrinted = Kind == Warning::IfNoJIT;
    return;
  }
  print(Line);
  if (Kind == Warning::Unreached)
    tellRecorder(Line);
}

bool warnOfSuspicion() {
  if (!SuspectPid || SuspectPid != getpid() || hasSeenJIT() || hostHasLibrary())
    return false;
  if (IsSuspicionPrinted)
    print(Suspicion);
  tellRecorder(Suspicion);
  return IsSuspicionPrinted;
}

void warnOfJITLink(FoundLLVM &LLVM, const char *Fault, Warning Kind) {
  if (Kind == Warning::Unreached &&
      (LLVM.HasWarned.exchange(true) || hostHasLibrary()))
    return;
  char Name[16] = "the LLVM";
  if (unsigned Major = findMajorVersion(LLVM))
    snprintf(Name, sizeof(Name), "LLVM %u", Major);
  const char *Cause = LLVM.WhyNoModule;
  warn(Kind,
       "the JITLink of %s in %s %s, so that code is not recorded. It takes "
       "JITSight's library in the host, or a module that is built for this "
       "LLVM%s%s",
       Name, LLVM.File.name(), Fault, Cause ? ": " : "", Cause ? Cause : "");
}

} // namespace jitsight::shim
