//===- PluginHooks.h - The plugin's hooks, with a switch --------*- C++ -*-===//
//
// They apply to every linker of the process, so they must be off while the
// other JITs have their turn.
//
//===----------------------------------------------------------------------===//

#ifndef JITSIGHT_TOOLS_BENCH_PLUGINHOOKS_H
#define JITSIGHT_TOOLS_BENCH_PLUGINHOOKS_H

#include <string>
#include <vector>

namespace jitsight::bench {

class PluginHooks {
public:
  /// Loads the plugin, which has its settings from the environment. Without
  /// its module, it is first copied to \p Folder.
  PluginHooks(bool WithModule, const std::string &Folder);
  void turn(bool On) const;

private:
  struct Slot {
    void **Address;
    void *Original, *Hook;
  };
  std::vector<Slot> Slots;
};

} // namespace jitsight::bench

#endif // JITSIGHT_TOOLS_BENCH_PLUGINHOOKS_H
