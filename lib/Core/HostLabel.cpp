//===- HostLabel.cpp - A label from a variable of the host ----------------===//
//
// The host may change or free the text at any time, and the variable may be no
// string at all. So both are read through the kernel.
//
//===----------------------------------------------------------------------===//

#include "Core/HostLabel.h"
#include "Support/Errors.h"
#include "Support/LoadedFile.h"
#include "Support/MemoryProbe.h"
#include "Support/Text.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/BinaryFormat/ELF.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace jitsight {

void HostLabel::setVariable(StringRef Name) {
  std::lock_guard Guard(Mutex);
  if (Variable != Name)
    Address = nullptr;
  Variable = Name;
  IsOn = !Name.empty();
}

/// The first of that name, as the dynamic loader would bind it.
static Expected<const void *> findPointerVariable(StringRef Name) {
  SymbolPlace Found;
  bool IsData = false;
  LoadedFile::forEach([&](const LoadedFile &File) {
    if (Found.Address)
      return;
    Found = File.findExport(Name);
    // A thread-local symbol has an offset, which leads to the file's headers.
    IsData = File.hasFlag(Found.Address, ELF::PF_W);
  });
  if (!Found.Address)
    return makeError("no program or library exports " + quoted(Name));
  if (!IsData || Found.Size != sizeof(char *))
    return makeError(quoted(Name) + " is not a global variable of type char *");
  return Found.Address;
}

static std::string asLabel(StringRef Text) {
  SmallVector<StringRef, 0> Words;
  SplitString(Text, Words);
  std::string Line = join(Words, " ");
  if (Line.size() <= HostLabel::MaxSize)
    return Line;
  // Long statements often differ only towards their ends.
  std::string End = "... #" + utohexstr(uint32_t(xxh3_64bits(Line)), true, 8);
  return cutAtCharacter(Line, HostLabel::MaxSize - End.size()).str() + End;
}

Expected<std::string> HostLabel::read() {
  constexpr size_t Piece = 512, MaxRead = 16 * MaxSize;
  std::unique_lock Guard(Mutex);
  const void *Place = Address;
  if (!Place) {
    std::string Name = Variable;
    Guard.unlock();
    if (Error E = findPointerVariable(Name).moveInto(Place))
      return E;
    Guard.lock();
    Address = Variable == Name ? Place : nullptr;
  }
  Guard.unlock();

  const char *Next = nullptr;
  if (!readSafely(Place, &Next))
    return errorCodeToError(errnoAsErrorCode());
  std::string Text;
  while (Next && Text.size() < MaxRead) {
    // A piece never crosses into a page that the text does not reach.
    char Bytes[Piece];
    size_t Size = Piece - reinterpret_cast<uintptr_t>(Next) % Piece;
    if (!readSafely(Next, Bytes, Size))
      return "";
    size_t Length = strnlen(Bytes, Size);
    Text.append(Bytes, Length);
    Next = Length < Size ? nullptr : Next + Size;
  }
  Text.resize(std::min(Text.size(), MaxRead));
  return asLabel(Text);
}

} // namespace jitsight
