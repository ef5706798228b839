//===- Text.cpp - Users' text, made safe to print -------------------------===//

#include "Support/Text.h"
#include "Support/Bytes.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ConvertUTF.h"

using namespace llvm;

namespace jitsight {

bool isPlain(StringRef Text) {
  // Eight at a time. Only a byte below ' ' borrows from its highest bit, and
  // only one above '~' carries into it.
  constexpr uint64_t Ones = UINT64_MAX / 0xFF;
  if (Text.size() < sizeof(Ones))
    return llvm::all_of(Text, [](char C) { return isPrint(C); });
  auto Faults = [](const char *At) {
    auto Word = loadValue<uint64_t>(At);
    return (Word | (Word - ' ' * Ones) | (Word + Ones)) & 0x80 * Ones;
  };
  const char *Last = Text.end() - sizeof(Ones);
  for (const char *At = Text.begin(); At < Last; At += sizeof(Ones))
    if (Faults(At))
      return false;
  return !Faults(Last);
}

void appendPrintable(std::string &Out, StringRef Text) {
  while (!Text.empty()) {
    size_t Plain = llvm::find_if_not(Text, isPrint) - Text.begin();
    Out += Text.take_front(Plain);
    Text = Text.drop_front(Plain);
    if (Text.empty())
      return;

    uint8_t Byte = Text.front();
    // U+0080 to U+009F are controls too, and terminals obey them.
    bool IsControl = Byte < 0x80 || (Byte == 0xC2 && Text.size() > 1 &&
                                     static_cast<uint8_t>(Text[1]) < 0xA0);
    size_t Length = 1;
    if (!IsControl &&
        isLegalUTF8Sequence(Text.bytes_begin(), Text.bytes_end())) {
      Length = getNumBytesForUTF8(Byte);
      Out += Text.take_front(Length);
    } else {
      Out += {'\\', 'x', hexdigit(Byte >> 4, true), hexdigit(Byte & 15, true)};
    }
    Text = Text.drop_front(Length);
  }
}

std::string printable(StringRef Text) {
  std::string Out;
  appendPrintable(Out, Text);
  return Out;
}

std::string quoted(StringRef Text) {
  constexpr size_t MaxShown = 80;
  return "'" + printable(cutAtCharacter(Text, MaxShown)) +
         (Text.size() > MaxShown ? "...'" : "'");
}

std::string foldWord(StringRef Word) {
  std::string Folded;
  for (char C : Word)
    if (!isSpace(C) && C != '-' && C != '_')
      Folded += toLower(C);
  return Folded;
}

StringRef cutAtCharacter(StringRef Text, size_t Size) {
  if (Text.size() <= Size)
    return Text;
  for (int I = 0; I < 3 && Size && (Text[Size] & 0xC0) == 0x80; ++I)
    --Size;
  return Text.take_front(Size);
}

} // namespace jitsight
