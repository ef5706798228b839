//===- Functions.cpp - The functions and sizes of an object ---------------===//

#include "Object/Functions.h"
#include "Object/CodeBytes.h"
#include "Object/UnwindTables.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

#include <map>

using namespace llvm;
using namespace llvm::ELF;

namespace jitsight {
namespace {

/// Calls \p Visit for each named symbol that can start a function in loaded
/// code: global ones first, since an alias is usually the less public name.
template <typename VisitFn>
void forEachCodeSymbol(const ELFObject &Object, VisitFn Visit) {
  for (bool Local : {false, true})
    for (const ELFObject::Symbol &S : Object.symbols()) {
      uint8_t Type = S.getType();
      if ((S.getBinding() == STB_LOCAL) != Local || !S.st_name ||
          (Type != STT_FUNC && Type != STT_NOTYPE && Type != STT_GNU_IFUNC))
        continue;
      const ELFObject::Section *Home = Object.sectionOf(S);
      if (!Home || !ELFObject::isCode(*Home) || S.st_value >= Home->sh_size ||
          S.st_size > Home->sh_size - S.st_value)
        continue;
      if (std::optional<uint64_t> Base = Object.address(*Home))
        Visit(S, *Base + S.st_value);
    }
}

/// It has the type of a function, so that disassemblers keep in step.
bool isKCFISymbol(const ELFObject &Object, const ELFObject::Symbol &S,
                  StringRef Name) {
  if (!Name.starts_with("__cfi_") || Object.machine() != EM_X86_64)
    return false;
  ArrayRef<uint8_t> Section = Object.contents(*Object.sectionOf(S));
  return S.st_value < Section.size() &&
         isKCFIPreamble(Section.drop_front(S.st_value).take_front(S.st_size));
}

/// Makes functions of the code between the sized symbols. It is cut where an
/// FDE, a label or data starts.
class UnsizedCode {
public:
  UnsizedCode(const ELFObject &Object, CodeObject &Code);

  /// \p Base is the address of \p S. Returns the bytes that became functions.
  uint64_t add(const ELFObject::Section &S, uint64_t Base, uint64_t Start,
               uint64_t End);

  std::vector<Function> Found;

private:
  /// What the object says about the bytes from some address on.
  struct Mark {
    StringRef Label;
    uint64_t FrameEnd = 0; ///< If an FDE starts here.
    bool StartsData = false, EndsData = false;

    bool startsFunction() const { return FrameEnd || !Label.empty(); }
  };

  void markData(const ELFObject::Symbol &S, uint64_t Address);

  const ELFObject &Object;
  CodeObject &Code;
  std::map<uint64_t, Mark> Marks;
};

UnsizedCode::UnsizedCode(const ELFObject &Object, CodeObject &Code)
    : Object(Object), Code(Code) {
  for (auto [Start, End] : readUnwindRanges(Object))
    if (End > Start)
      Marks[Start].FrameEnd = End;
  forEachCodeSymbol(Object, [&](const auto &S, uint64_t Address) {
    StringRef Name = Object.name(S);
    if (isKCFISymbol(Object, S, Name))
      markData(S, Address);
    else if (!S.st_size &&
             (S.getBinding() != STB_LOCAL ||
              (S.getType() != STT_NOTYPE && !Name.starts_with(".L"))) &&
             Marks[Address].Label.empty())
      Marks[Address].Label = Name;
  });

  for (const ELFObject::Symbol &S : Object.symbols()) {
    const ELFObject::Section *Home = Object.sectionOf(S);
    if (!Home || !ELFObject::isCode(*Home) || S.st_value >= Home->sh_size)
      continue;
    std::optional<uint64_t> Address = Object.address(S);
    if (!Address)
      continue;
    if (Object.machine() != EM_AARCH64) {
      if (S.getType() == STT_OBJECT)
        markData(S, *Address);
    } else if (S.getType() == STT_NOTYPE && S.getBinding() == STB_LOCAL) {
      // The ABI's mapping symbols mark all data.
      StringRef Kind = Object.name(S).split('.').first;
      if (Kind == "$d")
        Marks[*Address].StartsData = true;
      else if (Kind == "$x")
        Marks[*Address].EndsData = true;
    }
  }
}

void UnsizedCode::markData(const ELFObject::Symbol &S, uint64_t Address) {
  Marks[Address].StartsData = true;
  if (S.st_size && S.st_size < Object.sectionOf(S)->sh_size - S.st_value)
    Marks[Address + S.st_size].EndsData = true;
}

uint64_t UnsizedCode::add(const ELFObject::Section &S, uint64_t Base,
                          uint64_t Start, uint64_t End) {
  ArrayRef<uint8_t> Section = Object.contents(S);
  uint64_t Total = 0;
  for (uint64_t Cut; Start < End; Start = Cut) {
    auto Next = Marks.lower_bound(Start);
    Mark Here =
        Next != Marks.end() && Next->first == Start ? Next++->second : Mark();
    bool IsData = Here.StartsData && !Here.startsFunction();
    // Data inside a function with a label is part of it, as with a size.
    auto Cuts = [&](const Mark &M) {
      return M.startsFunction() ||
             (Here.Label.empty() && (IsData ? M.EndsData : M.StartsData));
    };
    Cut = Here.FrameEnd ? std::min(End, Here.FrameEnd) : End;
    for (; !Here.FrameEnd && Next != Marks.end() && Next->first < Cut; ++Next)
      if (Cuts(Next->second))
        Cut = Next->first;

    ArrayRef<uint8_t> Bytes = Section.slice(Start - Base, Cut - Start);
    if (!Here.FrameEnd &&
        startsWithSanitizerPrefix(Bytes.take_back(SanitizerPrefixSize)))
      Bytes = Bytes.drop_back(SanitizerPrefixSize);
    if (!Here.startsFunction())
      Bytes = findCode(Bytes, Start - Base, Object.machine());
    if (IsData || Bytes.size() > MaxFunctionSize ||
        isPadding(Bytes, Object.machine()))
      continue;

    uint64_t Offset = Bytes.data() - Section.data();
    StringRef Name = Here.Label;
    if (Name.empty())
      Name = Code.save(("<" + Object.name(S) + "+0x" +
                        utohexstr(Offset, /*LowerCase=*/true) + ">")
                           .str());
    Found.push_back(
        {Name, {}, Base + Offset, static_cast<uint32_t>(Bytes.size()), false});
    Total += Bytes.size();
  }
  return Total;
}

void accountForGaps(const ELFObject &Object, CodeObject &Code) {
  std::optional<UnsizedCode> Unsized;
  for (const ELFObject::Section &S : Object.sections()) {
    std::optional<uint64_t> Loaded =
        ELFObject::isCode(S) ? Object.address(S) : std::nullopt;
    if (!Loaded)
      continue;
    ArrayRef<uint8_t> Bytes = Object.contents(S);
    uint64_t Base = *Loaded, Done = Base, End = Base + Bytes.size();
    auto GapUpTo = [&](uint64_t Stop) {
      if (Stop <= Done)
        return;
      Code.Sizes.Padding += Stop - Done;
      if (isPadding(Bytes.slice(Done - Base, Stop - Done), Object.machine()))
        return;
      if (!Unsized)
        Unsized.emplace(Object, Code);
      Code.Sizes.Padding -= Unsized->add(S, Base, Done, Stop);
    };
    for (const Function *F = llvm::partition_point(
             Code.Functions,
             [&](const Function &Fn) { return Fn.Address < Base; });
         F != Code.Functions.end() && F->Address < End; ++F) {
      GapUpTo(F->Address);
      Done = F->end();
    }
    GapUpTo(End);
  }
  if (Unsized) {
    llvm::append_range(Code.Functions, Unsized->Found);
    sortFunctions(Code);
  }
}

} // namespace

void sortFunctions(CodeObject &Code) {
  auto Before = [](const Function &A, const Function &B) {
    return std::tie(A.Address, B.Size) < std::tie(B.Address, A.Size);
  };
  if (!llvm::is_sorted(Code.Functions, Before))
    llvm::stable_sort(Code.Functions, Before);
  size_t Kept = 0;
  for (const Function &F : Code.Functions)
    if (!Kept || F.Address >= Code.Functions[Kept - 1].end())
      Code.Functions[Kept++] = F;
  Code.Functions.truncate(Kept);
}

void readFunctions(const ELFObject &Object, CodeObject &Code) {
  Code.Machine = Object.machine();
  forEachCodeSymbol(Object, [&](const auto &S, uint64_t Address) {
    StringRef Name = Object.name(S);
    if (S.st_size && S.st_size <= MaxFunctionSize &&
        !isKCFISymbol(Object, S, Name))
      Code.Functions.push_back(
          {Name, {}, Address, static_cast<uint32_t>(S.st_size), false});
  });
  sortFunctions(Code);
  accountForGaps(Object, Code);
}

void addDataSize(StringRef Name, bool IsWritable, uint64_t Size,
                 SectionSizes &Sizes) {
  if (Name == ".eh_frame")
    Sizes.Unwind += Size;
  else
    (IsWritable ? Sizes.Writable : Sizes.ReadOnly) += Size;
}

void readDataSizes(const ELFObject &Object, SectionSizes &Sizes) {
  for (const ELFObject::Section &S : Object.sections())
    if ((S.sh_flags & SHF_ALLOC) && !ELFObject::isCode(S) && Object.address(S))
      addDataSize(Object.name(S), S.sh_flags & SHF_WRITE, S.sh_size, Sizes);
}

} // namespace jitsight
