//===- AddressBook.cpp - What has been at an address ----------------------===//

#include "Symbolize/AddressBook.h"
#include "Code/InputCode.h"

#include "Support/Bytes.h"
#include "Support/Text.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace jitsight::tool {

void AddressBook::update() {
  for (const std::string &Place : Places)
    for (const std::string &Folder : findProcessFolders(Place))
      Processes.try_emplace(Folder, Folder);
  for (auto &[Folder, P] : Processes) {
    if (Error E = P.Index.update())
      P.Damage = toString(std::move(E));
    for (; P.NumKnown < P.Index.functions().size(); ++P.NumKnown) {
      const CodeIndex::Function &F = P.Index.functions()[P.NumKnown];
      BySize[PowerOf2Ceil(F.Size)].emplace(F.Address, Occupant{&P, &F});
      Recent.clear();
    }
  }
}

std::vector<AddressBook::Occupant>
AddressBook::occupantsOf(uint64_t Address) const {
  std::vector<Occupant> Found;
  for (const auto &[Size, Starts] : BySize)
    for (auto It = Starts.lower_bound(Address - std::min(Address, Size));
         It != Starts.end() && It->first <= Address; ++It)
      if (Address - It->first < It->second.Function->Size)
        Found.push_back(It->second);
  return Found;
}

/// Instructions of x86-64 cannot be decoded backwards, so this can err towards
/// yes.
static bool endsInCall(StringRef Code, uint16_t Machine) {
  if (Machine == ELF::EM_AARCH64) {
    uint32_t Last = Code.size() < 4 ? 0 : loadValue<uint32_t>(Code.end() - 4);
    // bl, or blr in any of its forms.
    return Last >> 26 == 0x25 || (Last & 0xFEFFF000) == 0xD63F0000;
  }
  auto ByteAt = [&](size_t Back) -> uint8_t {
    return Back <= Code.size() ? Code.end()[-Back] : 0;
  };
  if (ByteAt(5) == 0xE8)
    return true;
  return any_of(ArrayRef<size_t>({2, 3, 4, 6, 7}), [&](size_t Size) {
    uint8_t ModRM = ByteAt(Size - 1), Mod = ModRM >> 6, Base = ModRM & 7;
    bool HasIndex = Mod != 3 && Base == 4;
    bool IsLong =
        Mod == 2 || (Mod == 0 && (HasIndex ? ByteAt(Size - 2) & 7 : Base) == 5);
    size_t Displacement = IsLong ? 4 : Mod == 1;
    return ByteAt(Size) == 0xFF && (ModRM >> 3 & 7) == 2 &&
           Size == 2 + HasIndex + Displacement;
  });
}

/// \p Address may be just past the end of the function, if a call ends there.
/// Returns nothing if it is another function's.
std::string AddressBook::describeIn(Occupant O, uint64_t Address,
                                    AddressKind Kind) {
  auto [P, F] = O;
  uint64_t Offset = Address - F->Address, Meant = Offset;
  if (Kind == AddressKind::Frame && Offset) {
    P->Index.closeImagesBut(*F);
    StringRef Code = P->Index.code(*F);
    if (Code.empty() || endsInCall(Code.take_front(Offset), P->Index.machine()))
      --Meant;
  }
  if (Meant >= F->Size)
    return {};
  P->WasUsed = true;

  std::string Text = F->displayName() + "+0x" + utohexstr(Offset, true);
  auto [Known, IsNew] = P->Spans.try_emplace(F->Number);
  if (IsNew)
    Known->second = P->Lines.spansOf(*F);
  auto After = partition_point(
      Known->second, [&](const SourceSpan &S) { return S.Offset <= Meant; });
  if (After != Known->second.begin())
    for (const SourcePlace &Place : After[-1].Chain) {
      if (!Place.Inlined.empty())
        Text += ", inlined " + Place.Inlined;
      if (Place.Line)
        Text += " at " + Place.File + ":" + utostr(Place.Line);
    }
  if (P->Index.mayBeStale(F->Address, F->Owner->Time, UINT64_MAX))
    Text += ", or later code that was not recorded";
  return Text;
}

std::string AddressBook::describeAll(uint64_t Address, AddressKind Kind) {
  constexpr size_t MaxListed = 4;
  // A child inherits its parent's code, which is one answer.
  MapVector<std::string, uint32_t, std::map<std::string, unsigned>> Answers;
  auto Ask = [&](uint64_t Within) {
    for (Occupant O : occupantsOf(Within))
      if (std::string Text = describeIn(O, Address, Kind); !Text.empty())
        Answers.insert({Text, O.Home->Index.pid()});
  };
  // A call that never returns may be the last of its function.
  if (Kind == AddressKind::Frame)
    Ask(Address - 1);
  if (Answers.empty())
    Ask(Address);
  if (Answers.size() < 2)
    return Answers.empty() ? "" : Answers.front().first;

  std::string Text = "ambiguous: ";
  ListSeparator Or("; or ");
  auto All = Answers.takeVector();
  for (const auto &[Answer, Pid] : ArrayRef(All).take_front(MaxListed))
    Text += StringRef(Or).str() + Answer + " in process " + utostr(Pid);
  if (All.size() > MaxListed)
    Text += "; or " + utostr(All.size() - MaxListed) + " more";
  return Text;
}

StringRef AddressBook::describe(uint64_t Address, AddressKind Kind) {
  constexpr size_t MaxRecent = 4096;
  if (Recent.size() >= MaxRecent)
    Recent.clear();
  auto [It, IsNew] = Recent.try_emplace({Address, Kind});
  if (IsNew)
    It->second = describeAll(Address, Kind);
  return It->second;
}

std::vector<StringRef> AddressBook::foldersOfUse() const {
  std::vector<StringRef> Folders;
  for (const auto &[Folder, P] : Processes)
    if (P.WasUsed)
      Folders.push_back(Folder);
  return Folders;
}

std::vector<std::string> AddressBook::gaps(bool OfAll) const {
  std::vector<std::string> All;
  for (const auto &[Folder, P] : Processes)
    if (OfAll || P.WasUsed) {
      append_range(All, P.Index.gaps());
      if (!P.Damage.empty())
        All.push_back(P.Damage);
    }
  return All;
}

} // namespace jitsight::tool
