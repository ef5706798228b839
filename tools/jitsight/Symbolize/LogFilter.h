//===- LogFilter.h - Finding the addresses in a log -------------*- C++ -*-===//

#ifndef JITSIGHT_TOOLS_JITSIGHT_SYMBOLIZE_LOGFILTER_H
#define JITSIGHT_TOOLS_JITSIGHT_SYMBOLIZE_LOGFILTER_H

#include "Symbolize/AddressBook.h"

#include "llvm/Support/raw_ostream.h"

namespace jitsight::tool {

/// Copies any bytes, and puts " <description>" behind each address that has
/// one. Its memory does not grow with the log, nor with a line.
class LogFilter {
public:
  using Describer = std::function<llvm::StringRef(uint64_t, AddressKind)>;

  LogFilter(Describer Describe, llvm::raw_ostream &Out)
      : Describe(std::move(Describe)), Out(Out) {}

  /// Holds back a last line that has no end yet.
  void add(llvm::StringRef Bytes);
  void finish();

private:
  /// What a line of a backtrace says about the frame below it.
  enum LineKind { Other, InLibc, UnnamedInLibc, SignalFrame };

  static LineKind classify(llvm::StringRef Line);
  void copyLine(llvm::StringRef Line);
  AddressKind kindOf(llvm::StringRef Before, llvm::StringRef After) const;

  Describer Describe;
  llvm::raw_ostream &Out;
  std::string Unfinished;
  LineKind Last = Other, BeforeLast = Other;
};

} // namespace jitsight::tool

#endif // JITSIGHT_TOOLS_JITSIGHT_SYMBOLIZE_LOGFILTER_H
