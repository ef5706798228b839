//===- Labels.cpp - Tiers and labels, until code takes them ---------------===//

#include "Core/Labels.h"

using namespace llvm;

namespace jitsight {

bool Labels::set(OwnerKey Key, std::string Texts::*Which, StringRef Text) {
  std::lock_guard Guard(Mutex);
  WasEverSet = true;
  auto [It, IsNew] = Entries.try_emplace(Key);
  It->second.*Which = Text;
  return !IsNew;
}

Labels::Texts Labels::use(OwnerKey Tracker, OwnerKey JITDylib) {
  if (!WasEverSet)
    return {};
  std::lock_guard Guard(Mutex);
  Texts Found;
  for (OwnerKey Key : {Tracker, JITDylib}) {
    auto It = Entries.find(Key);
    if (It == Entries.end())
      continue;
    It->second.WasUsed = true;
    for (auto Which : {&Texts::Tier, &Texts::Label})
      if ((Found.*Which).empty())
        Found.*Which = It->second.*Which;
  }
  return Found;
}

void Labels::remove(OwnerKey Key) {
  if (!WasEverSet)
    return;
  std::lock_guard Guard(Mutex);
  Entries.erase(Key);
}

void Labels::release(OwnerKey Key) {
  if (!WasEverSet)
    return;
  std::lock_guard Guard(Mutex);
  auto It = Entries.find(Key);
  if (It == Entries.end())
    return;
  if (!It->second.WasUsed)
    HasLoss = true;
  Entries.erase(It);
}

} // namespace jitsight
