//===- LogFilter.cpp - Finding the addresses in a log ---------------------===//
//
// These are frames, after any prefix that a logger has added:
//
//     #1 0x7f3a1c2b4680  (<unknown module>)        the sanitizers
//     #1  0x00007f3a1c2b4680 in ?? ()              gdb, LLDB
//      #4 0x00007f3a1c2b4680                       LLVM
//     4  (error)  0x00007f3a1c2b4680               LLVM, with no symbolizer
//     image-1.so(+0x680)[0x7f3a1c2b4680]           glibc
//
//===----------------------------------------------------------------------===//

#include "Symbolize/LogFilter.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace jitsight::tool {

static constexpr StringLiteral Digits = "0123456789";

static bool isInWord(char C) { return isAlnum(C) || C == '_'; }

static std::optional<uint64_t> parseAddress(StringRef Word) {
  // Shorter words are mostly numbers and names.
  constexpr size_t MinBareDigits = 8;
  uint64_t Address = 0;
  if ((!Word.consume_front_insensitive("0x") && Word.size() < MinBareDigits) ||
      Word.getAsInteger(16, Address))
    return std::nullopt;
  return Address;
}

/// Of the terminal's escape sequence that \p Text starts with, or 0.
static size_t escapeSize(StringRef Text) {
  constexpr size_t MaxSize = 32;
  size_t Last = Text.starts_with("\033[")
                    ? Text.take_front(MaxSize).find_if(isAlpha)
                    : StringRef::npos;
  return Last == StringRef::npos ? 0 : Last + 1;
}

static std::string withoutEscapes(StringRef Text) {
  std::string Plain;
  for (size_t I = 0; I < Text.size();)
    if (size_t Size = escapeSize(Text.drop_front(I)))
      I += Size;
    else
      Plain += Text[I++];
  return Plain;
}

/// The number of the frame whose address follows \p Before.
static std::optional<unsigned> frameNumber(StringRef Before) {
  Before = Before.rtrim(": \t");
  StringRef Head = Before.rtrim(Digits);
  StringRef Number = Before.drop_front(Head.size());
  if (!Head.ends_with("#")) {
    auto [Start, Module] = Before.rsplit(' ');
    Number = Start.rtrim(' ').drop_front(Start.rtrim(' ').rtrim(Digits).size());
    if (Module != "(error)" && !Module.starts_with("image-"))
      return std::nullopt;
  }
  unsigned Value = 0;
  return Number.getAsInteger(10, Value) ? std::nullopt : std::optional(Value);
}

LogFilter::LineKind LogFilter::classify(StringRef Line) {
  for (StringRef Mark : {"<signal handler", "__restore_rt", "rt_sigreturn"})
    if (Line.contains(Mark))
      return SignalFrame;
  auto [Before, After] = Line.split("libc.so.6");
  if (After.empty())
    return Other;
  // LLVM puts a name between the address and the file, or else behind both.
  StringRef Word = Before.rsplit('(').first.rtrim(' ').rsplit(' ').second;
  bool IsUnnamed = After.starts_with("(+0x") || parseAddress(After.trim()) ||
                   (After.starts_with("+0x") && parseAddress(Word));
  return IsUnnamed ? UnnamedInLibc : InLibc;
}

AddressKind LogFilter::kindOf(StringRef Before, StringRef After) const {
  constexpr size_t MaxContext = 128;
  bool IsFrame =
      (Before.ends_with("[") && After.starts_with("]")) ||
      frameNumber(withoutEscapes(Before.take_back(MaxContext))).value_or(0);
  // A handler returns to a function of libc's that has no exported name. Code
  // that has called into libc has that one and more before it.
  bool WasInterrupted =
      Last == SignalFrame || (Last == UnnamedInLibc && BeforeLast == Other);
  return IsFrame && !WasInterrupted ? AddressKind::Frame : AddressKind::Exact;
}

void LogFilter::copyLine(StringRef Line) {
  size_t Copied = 0;
  for (size_t Start = 0; Start < Line.size();) {
    StringRef Word = Line.drop_front(Start).take_while(isInWord);
    size_t End = Start + Word.size();
    if (std::optional<uint64_t> Address = parseAddress(Word)) {
      StringRef Before = Line.take_front(Start), After = Line.drop_front(End);
      StringRef Text = Describe(*Address, kindOf(Before, After));
      if (!Text.empty()) {
        size_t At = End + (Before.ends_with("[") && After.starts_with("]"));
        Out << Line.slice(std::exchange(Copied, At), At) << " <" << Text << '>';
      }
    }
    Start = End + std::max<size_t>(escapeSize(Line.drop_front(End)), 1);
  }
  Out << Line.drop_front(Copied);

  BeforeLast = std::exchange(Last, classify(Line));
}

void LogFilter::add(StringRef Bytes) {
  constexpr size_t MaxLine = 64 << 10, MaxWord = 64;
  for (size_t End; (End = Bytes.find('\n')) != StringRef::npos;) {
    Unfinished += Bytes.take_front(End + 1);
    finish();
    Bytes = Bytes.drop_front(End + 1);
  }
  Unfinished += Bytes;
  if (Unfinished.size() > MaxLine) {
    // Cuts between words, or so deep in one that neither part is an address.
    size_t Cut = Unfinished.size();
    while (Unfinished.size() - Cut < MaxWord && isInWord(Unfinished[Cut - 1]))
      --Cut;
    copyLine(StringRef(Unfinished).take_front(Cut));
    Unfinished.erase(0, Cut);
  }
}

void LogFilter::finish() {
  copyLine(Unfinished);
  Unfinished.clear();
}

} // namespace jitsight::tool
