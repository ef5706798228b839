//===- Registry.cpp - The live code, its owners and its totals ------------===//

#include "Core/Registry.h"
#include "Support/System.h"
#include "Support/Text.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace jitsight {

StringRef Registry::groupOf(const CodeObject &Code, GroupBy Key) {
  return Key == GroupBy::Tier       ? Code.Tier
         : Key == GroupBy::JITDylib ? Code.JITDylib
                                    : Code.Name;
}

void Registry::addToRemoved(const CodeObject &Code) {
  Figures T = Code.totals().afterRemoval();
  for (GroupBy Key : {GroupBy::Tier, GroupBy::JITDylib, GroupBy::Object}) {
    StringMap<Figures> &Groups = Removed[static_cast<size_t>(Key)];
    StringRef Name = groupOf(Code, Key);
    bool Fits = Groups.size() < MaxRemovedGroups || Groups.contains(Name);
    Groups[Fits ? Name : OtherGroup] += T;
  }
}

Registry::~Registry() {
  auto Free = [](StoredObject *Object) { std::free(Object); };
  for (auto &Owner : Owners)
    Owner.second.Objects.clearAndDispose(Free);
  History.clearAndDispose(Free);
}

void Registry::updateIndex(const StoredObject &Object, bool Insert) {
  SmallVector<AddressIndex::Entry, 16> Edits;
  for (const StoredFunction &F : Object.functions())
    Edits.push_back({F.address(), Insert ? &F : nullptr});
  if (!Edits.empty() && !Object.isRemote())
    Index.update(Edits);
}

/// The pages that hold code of \p Object and none of what is in the index.
uint64_t Registry::bytesOfUnsharedPages(const StoredObject &Object) const {
  if (Object.isRemote())
    return 0;
  uint64_t Size = pageSize(), Bytes = 0, Page = 0;
  for (const StoredFunction &F : Object.functions())
    for (Page = std::max(Page, F.address() & -Size); Page < F.end();
         Page += Size)
      Bytes += findOverlap(Page, Page + Size) ? 0 : Size;
  return Bytes;
}

void Registry::add(OwnerKey Owner, const void *JITDylib, CodeObject &Code,
                   NeedSet Keep) {
  Code.Id = NextId++;
  Code.FirstFunctionId = NextFunctionId;
  // An object with no function takes a number too, so that the difference of
  // the two, which is stored, stays small and positive.
  NextFunctionId += std::max<size_t>(Code.Functions.size(), 1);
  StoredObject *Object = StoredObject::create(Code);
  uint64_t PageBytes = bytesOfUnsharedPages(*Object);

  std::lock_guard Guard(Mutex);
  Owned &O = Owners[Owner];
  O.Objects.push_back(*Object);
  O.JITDylib = JITDylib;
  updateIndex(*Object, /*Insert=*/true);
  Total += Code.totals();
  Memory.LiveCodePageBytes += PageBytes;
  auto Raise = [](uint64_t &Peak, uint64_t Now) { Peak = std::max(Peak, Now); };
  Raise(Memory.PeakCodeBytes, Total.LiveCodeBytes);
  Raise(Memory.PeakCodePageBytes, Memory.LiveCodePageBytes);
  Raise(Memory.PeakDataBytes, Total.LiveDataBytes);
  Raise(Memory.PeakUnwindBytes, Total.LiveUnwindBytes);

  const Details &All = Code.Detail;
  bool Lines = Keep.Lines && !All.RowsOf.empty();
  bool Unwind = Keep.Unwind && !All.FrameOf.empty();
  if (!Lines && !Unwind)
    return;
  Details &Copy = *(Kept[Object] = std::make_unique<Details>());
  if (Lines)
    std::tie(Copy.Files, Copy.Rows, Copy.RowsOf) =
        std::tie(All.Files, All.Rows, All.RowsOf);
  if (Unwind)
    std::tie(Copy.FrameBytes, Copy.FrameOf) =
        std::tie(All.FrameBytes, All.FrameOf);
}

void Registry::removeObject(const StoredObject &Stored, bool CouldRun,
                            RemovalFn OnRemoval) {
  auto &Object = const_cast<StoredObject &>(Stored);
  CodeObject Code;
  Object.unpack(Code);
  OnRemoval(Code);

  std::lock_guard Guard(Mutex);
  // A node is unlinked through its neighbours, whichever list it is in.
  ObjectList().remove(Object);
  updateIndex(Object, /*Insert=*/false);
  Kept.erase(&Object);
  Memory.LiveCodePageBytes -= bytesOfUnsharedPages(Object);
  Figures Gone = Code.totals();
  Total -= Gone;
  if (CouldRun) {
    Total += Gone.afterRemoval();
    if (KeepHistory)
      return History.push_back(Object);
    addToRemoved(Code);
  }
  Index.retire(&Object);
}

void Registry::withdraw(const StoredFunction &F, RemovalFn OnRemoval) {
  removeObject(F.object(), /*CouldRun=*/false, OnRemoval);
}

void Registry::removeRange(uint64_t Start, uint64_t End, RemovalFn OnRemoval) {
  while (const StoredFunction *F = findOverlap(Start, End))
    removeObject(F->object(), /*CouldRun=*/true, OnRemoval);
}

void Registry::removeOverlapped(const CodeObject &Code, RemovalFn OnRemoval) {
  if (!Code.IsRemote && !Code.Functions.empty() &&
      findOverlap(Code.start(), Code.end()))
    for (const Function &F : Code.Functions)
      removeRange(F.Address, F.end(), OnRemoval);
}

void Registry::remove(OwnerKey Owner, RemovalFn OnRemoval) {
  {
    std::lock_guard Guard(Mutex);
    auto It = Owners.find(Owner);
    if (It == Owners.end())
      return;
    Leaving.splice(Leaving.end(), It->second.Objects);
    Owners.erase(It);
  }
  while (!Leaving.empty())
    removeObject(Leaving.front(), /*CouldRun=*/true, OnRemoval);
}

void Registry::transfer(OwnerKey To, OwnerKey From) {
  std::lock_guard Guard(Mutex);
  auto It = Owners.find(From);
  if (It == Owners.end())
    return;
  Owned Moved = std::move(It->second);
  Owners.erase(It);
  if (Moved.Objects.empty())
    return;
  Owned &Target = Owners[To];
  Target.Objects.splice(Target.Objects.end(), Moved.Objects);
  Target.JITDylib = Moved.JITDylib;
}

bool Registry::forgetIfEmpty(OwnerKey Owner) {
  std::lock_guard Guard(Mutex);
  auto It = Owners.find(Owner);
  if (It != Owners.end() && !It->second.Objects.empty())
    return false;
  Owners.erase(Owner);
  return true;
}

bool Registry::hasObject(
    OwnerKey Owner, function_ref<bool(const StoredObject &)> Matches) const {
  std::lock_guard Guard(Mutex);
  auto It = Owners.find(Owner);
  return It != Owners.end() && llvm::any_of(It->second.Objects, Matches);
}

bool Registry::overlaps(uint64_t Start, uint64_t End) const {
  AddressIndex::Reader Reading(Index);
  return findOverlap(Start, End);
}

const StoredFunction *Registry::findOverlap(uint64_t Start,
                                            uint64_t End) const {
  const auto *F = static_cast<const StoredFunction *>(Index.floor(End - 1));
  return F && F->end() > Start ? F : nullptr;
}

template <size_t Size> static void copyOut(StringRef Text, char (&To)[Size]) {
  *llvm::copy(Text.size() < Size ? Text : cutAtCharacter(Text, Size - 1), To) =
      0;
}

bool Registry::findAddress(uint64_t Address, AddressInfo &Info) const {
  AddressIndex::Reader Reading(Index);
  const StoredFunction *F = find(Address);
  if (!F)
    return false;
  Info.Start = F->address();
  Info.Size = F->size();
  Info.Offset = Address - F->address();
  Info.IsStub = F->isStub();
  copyOut(F->name(), Info.Name);
  auto [Tier, Label] = F->tierAndLabel();
  copyOut(Tier, Info.Tier);
  copyOut(Label, Info.Label);
  return true;
}

std::optional<FunctionInfo> Registry::describe(uint64_t Address) const {
  std::lock_guard Guard(Mutex);
  if (const StoredFunction *F = find(Address))
    return describe(*F, Address);
  return std::nullopt;
}

std::optional<FunctionInfo> Registry::describeNewest(
    const void *JITDylib,
    function_ref<bool(const StoredFunction &)> Matches) const {
  std::lock_guard Guard(Mutex);
  const StoredFunction *Newest = nullptr;
  for (const auto &Owner : Owners)
    if (Owner.second.JITDylib == JITDylib)
      for (const StoredObject &Object : Owner.second.Objects)
        for (const StoredFunction &F : Object.functions())
          if (Matches(F) && (!Newest || Newest->object().id() < Object.id()))
            Newest = &F;
  if (!Newest)
    return std::nullopt;
  return describe(*Newest, Newest->address());
}

FunctionInfo Registry::describe(const StoredFunction &F,
                                uint64_t Address) const {
  const StoredObject &Object = F.object();
  CodeObject Code;
  Object.unpackFields(Code);
  FunctionInfo Info;
  Info.Name = F.name();
  Info.Symbol = F.symbol();
  Info.Tier = Code.Tier;
  Info.Label = Code.Label;
  Info.Object = Code.Name;
  Info.Start = F.address();
  Info.Size = F.size();
  Info.IsStub = F.isStub();
  Info.Offset = Address - F.address();
  if (!Object.isRemote())
    Info.Bytes = {reinterpret_cast<const uint8_t *>(F.address()), F.size()};

  auto It = Kept.find(&Object);
  if (It == Kept.end())
    return Info;
  size_t Position =
      std::distance(Object.functions().begin(),
                    StoredObject::iterator(reinterpret_cast<const char *>(&F)));
  ArrayRef<LineRow> Rows = It->second->lines(Position);
  const LineRow *After = llvm::partition_point(
      Rows, [&](const LineRow &Row) { return Row.Offset <= Info.Offset; });
  if (After != Rows.begin() && After[-1].Line) {
    Info.File = It->second->Files[After[-1].File];
    Info.Line = After[-1].Line;
  }
  return Info;
}

void Registry::forEachLiveObject(
    function_ref<void(const StoredObject &)> Visit) const {
  llvm::for_each(Leaving, Visit);
  for (const auto &Owner : Owners)
    llvm::for_each(Owner.second.Objects, Visit);
}

void Registry::forEachLive(function_ref<void(const CodeObject &)> Visit) const {
  std::vector<std::pair<uint64_t, const StoredObject *>> Live;
  {
    std::lock_guard Guard(Mutex);
    forEachLiveObject([&](const StoredObject &Object) {
      if (!Object.isRemote() && !Object.functions().empty())
        Live.emplace_back(Object.id(), &Object);
    });
  }
  llvm::sort(Live, less_first());
  for (const StoredObject *Object : make_second_range(Live)) {
    CodeObject Code;
    Object->unpack(Code);
    if (auto It = Kept.find(Object); It != Kept.end())
      Code.Detail = *It->second;
    Visit(Code);
  }
}

std::pair<Figures, Footprint> Registry::totals() const {
  std::lock_guard Guard(Mutex);
  return {Total, Memory};
}

} // namespace jitsight
