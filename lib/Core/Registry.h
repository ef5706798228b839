//===- Registry.h - The live code, its owners and its totals ----*- C++ -*-===//

#ifndef JITSIGHT_LIB_CORE_REGISTRY_H
#define JITSIGHT_LIB_CORE_REGISTRY_H

#include "Core/AddressIndex.h"
#include "Core/StoredObject.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/simple_ilist.h"

#include <mutex>

namespace jitsight {

/// Has a lock of its own, which is never held while anything is written or the
/// host is called. So ORC's locks may be held by those who wait for it.
class Registry {
public:
  /// Without a history, removed code is summed under this many names of each
  /// kind, and then under OtherGroup.
  static constexpr size_t MaxRemovedGroups = 4096;
  static constexpr const char *OtherGroup = "(other)";

  ~Registry();

  /// \name For one thread at a time, the writer
  /// @{

  /// Told of each object just before it goes, without the lock.
  using RemovalFn = llvm::function_ref<void(const CodeObject &)>;

  /// Numbers \p Code, which overlaps nothing. \p Keep says which of its details
  /// are copied.
  void add(OwnerKey Owner, const void *JITDylib, CodeObject &Code,
           NeedSet Keep);
  void remove(OwnerKey Owner, RemovalFn OnRemoval);
  /// Removes the objects that have a function with a byte in [Start, End).
  void removeRange(uint64_t Start, uint64_t End, RemovalFn OnRemoval);
  /// Removes the objects whose memory \p Code has reused.
  void removeOverlapped(const CodeObject &Code, RemovalFn OnRemoval);
  /// Removes the object that holds \p F, also from all statistics.
  void withdraw(const StoredFunction &F, RemovalFn OnRemoval);

  /// Whether removed functions stay in the statistics.
  void keepHistory(bool Keep) { KeepHistory = Keep; }

  /// A function of this process that has a byte in [Start, End), or null.
  const StoredFunction *findOverlap(uint64_t Start, uint64_t End) const;
  const StoredFunction *find(uint64_t Address) const {
    return findOverlap(Address, Address + 1);
  }

  /// Visits the objects of this process, oldest first, with their kept details.
  void forEachLive(llvm::function_ref<void(const CodeObject &)> Visit) const;

  /// @}
  /// \name For any thread
  /// @{

  void transfer(OwnerKey To, OwnerKey From);
  /// Returns false, and does nothing, if \p Owner has an object.
  bool forgetIfEmpty(OwnerKey Owner);

  /// Whether \p Owner has an object that \p Matches, which is called under the
  /// lock, oldest first.
  bool hasObject(OwnerKey Owner,
                 llvm::function_ref<bool(const StoredObject &)> Matches) const;

  /// These two are async-signal-safe, and take no lock.
  bool findAddress(uint64_t Address, AddressInfo &Info) const;
  bool overlaps(uint64_t Start, uint64_t End) const;

  std::optional<FunctionInfo> describe(uint64_t Address) const;
  /// The newest function of \p JITDylib that \p Matches. Takes linear time.
  std::optional<FunctionInfo> describeNewest(
      const void *JITDylib,
      llvm::function_ref<bool(const StoredFunction &)> Matches) const;

  std::pair<Figures, Footprint> totals() const;

  /// @}

  static llvm::StringRef groupOf(const CodeObject &Code, GroupBy Key);

  /// Held across a fork.
  std::mutex &mutex() const { return Mutex; }
  void forgetReaders() { Index.forgetReaders(); }

private:
  friend class Snapshot;

  using ObjectList = llvm::simple_ilist<StoredObject>;

  struct Owned {
    ObjectList Objects;
    const void *JITDylib = nullptr;
  };

  void removeObject(const StoredObject &Object, bool CouldRun,
                    RemovalFn OnRemoval);
  void addToRemoved(const CodeObject &Code);
  void updateIndex(const StoredObject &Object, bool Insert);
  uint64_t bytesOfUnsharedPages(const StoredObject &Object) const;
  void
  forEachLiveObject(llvm::function_ref<void(const StoredObject &)> Visit) const;
  FunctionInfo describe(const StoredFunction &F, uint64_t Address) const;

  AddressIndex Index;
  mutable std::mutex Mutex;
  llvm::DenseMap<OwnerKey, Owned> Owners;
  /// Still live, while the outputs are told of their removal.
  ObjectList Leaving;
  llvm::DenseMap<const StoredObject *, std::unique_ptr<Details>> Kept;
  uint64_t NextId = 1, NextFunctionId = 1;

  Figures Total;
  Footprint Memory;
  bool KeepHistory = false;
  ObjectList History;
  /// What is neither live nor in History, for each GroupBy.
  std::array<llvm::StringMap<Figures>, 3> Removed;
};

} // namespace jitsight

#endif // JITSIGHT_LIB_CORE_REGISTRY_H
