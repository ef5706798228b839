//===- Loads.h - Load records that are no new function ----------*- C++ -*-===//

#ifndef JITSIGHT_TOOLS_JITSIGHT_VERIFY_LOADS_H
#define JITSIGHT_TOOLS_JITSIGHT_VERIFY_LOADS_H

#include "Format/JitDumpReader.h"

#include "llvm/Support/MathExtras.h"

#include <map>

namespace jitsight::tool {

/// Whether \p L, with the unwinding record \p Before it, only makes perf map
/// the file of the next function a second time: see JitDumpWriter.h. No
/// function asks to have more mapped than its tables hold.
inline bool isSlot(const jitdump::Load &L,
                   const jitdump::UnwindingRecord &Before) {
  return L.CodeSize == 1 && Before.MappedSize > Before.UnwindingSize;
}

/// The bytes that perf maps for a slot: its one byte, aligned, and the rest.
inline uint64_t sizeOfSlot(const jitdump::UnwindingRecord &Before) {
  return llvm::SaturatingAdd<uint64_t>(8, Before.MappedSize);
}

/// The code indices of a dump, whose bytes must outlive this.
class LoadedIndices {
public:
  enum Novelty {
    New,
    Repeat, ///< The same function again, as a replay writes it.
    Clash,  ///< Another function has its index.
  };

  Novelty add(const jitdump::Load &L) {
    Identity Now{L.CodeAddress, L.CodeSize, L.Name};
    auto [Known, IsNew] = Loaded.try_emplace({L.Pid, L.CodeIndex}, Now);
    if (IsNew)
      return New;
    return std::exchange(Known->second, Now) == Now ? Repeat : Clash;
  }

  bool contains(uint32_t Pid, uint64_t Index) const {
    return Loaded.count({Pid, Index});
  }

private:
  using Identity = std::tuple<uint64_t, uint64_t, llvm::StringRef>;
  std::map<std::pair<uint32_t, uint64_t>, Identity> Loaded;
};

} // namespace jitsight::tool

#endif // JITSIGHT_TOOLS_JITSIGHT_VERIFY_LOADS_H
