//===- PluginHooks.cpp - The plugin's hooks, with a switch ----------------===//

#include "PluginHooks.h"
#include "Workload.h"

#include "Support/LoadedFile.h"

#include "llvm/Config/llvm-config.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

#include <dlfcn.h>

using namespace llvm;

namespace jitsight::bench {

static LoadedFile fileOf(const void *Address) {
  std::optional<LoadedFile> File = LoadedFile::containing(Address);
  if (!File)
    Check(createStringError("the program does not export its linkers"));
  return *File;
}

/// A copy in \p Folder, where it finds no module.
static std::string copyPluginTo(const std::string &Folder) {
  StringRef Home = sys::path::parent_path(JITSIGHT_PLUGIN);
  for (const char *Name : {"/jitsight-runtime.so", "/jitsight-plugin.so"})
    Check(errorCodeToError(sys::fs::copy_file(Home + Name, Folder + Name)));
  return Folder + "/jitsight-plugin.so";
}

PluginHooks::PluginHooks(bool WithModule, const std::string &Folder) {
  for (const char *Name :
       {"_ZTVN4llvm14RuntimeDyldELFE",
        "_ZTVN4llvm3orc24RTDyldObjectLinkingLayerE",
        "_ZTVN4llvm3orc18ObjectLinkingLayerE",
        LLVM_VERSION_MAJOR < 20
            ? "_ZTVN4llvm3orc32ObjectLinkingLayerJITLinkContextE"
            : "_ZTVN4llvm3orc21LinkGraphLinkingLayer10JITLinkCtxE"}) {
    SymbolPlace VTable = fileOf(dlsym(RTLD_DEFAULT, Name)).findExport(Name);
    for (void *&Entry : MutableArrayRef(static_cast<void **>(VTable.Address),
                                        VTable.Size / sizeof(void *)))
      Slots.push_back({&Entry, Entry, nullptr});
  }
  std::string Path = WithModule ? JITSIGHT_PLUGIN : copyPluginTo(Folder);
  if (!dlopen(Path.c_str(), RTLD_NOW))
    Check(createStringError(dlerror()));
  for (Slot &S : Slots)
    S.Hook = *S.Address;
}

void PluginHooks::turn(bool On) const {
  for (const Slot &S : Slots)
    if (S.Hook != S.Original)
      fileOf(S.Address).writePointer(S.Address, On ? S.Hook : S.Original);
}

} // namespace jitsight::bench
