//===- Preload.cpp - Where the preload library is -------------------------===//

#include "Support/Preload.h"
#include "Support/Messages.h"

#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace jitsight::tool {

Expected<std::string> findPreloadLibrary(StringRef Part) {
  std::string Self = sys::fs::getMainExecutable("jitsight", nullptr);
  SmallString<128> Path;
  // The build tree's layout, then the installed one.
  for (StringRef Folder : {"../lib", JITSIGHT_BIN_TO_LIB}) {
    Path = sys::path::parent_path(Self);
    sys::path::append(Path, Folder, "jitsight-" + Part + ".so");
    sys::path::remove_dots(Path, /*remove_dot_dot=*/true);
    if (sys::fs::exists(Path))
      return Path.str().str();
  }
  return fail(Path, "the " + Part +
                        " is missing. Build or install all of JITSight, "
                        "and keep its bin and lib folders together");
}

} // namespace jitsight::tool
