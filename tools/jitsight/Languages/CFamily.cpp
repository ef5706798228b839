//===- CFamily.cpp - The libraries of C, C++ and Rust ---------------------===//

#include "Languages/Languages.h"

using namespace llvm;

namespace jitsight::tool {

static bool isSystemFile(StringRef Path) {
  return Path.contains("/usr/include/") || Path.contains("/include/c++/") ||
         Path.contains("/lib/clang/") || Path.contains("/lib/gcc/") ||
         Path.starts_with("/rustc/");
}

constexpr Language::Routine CRoutines[] = {
    {"malloc", Service::Allocation},
    {"calloc", Service::Allocation},
    {"realloc", Service::Allocation},
    {"cfree", Service::Allocation},
    {"posix_memalign", Service::Allocation},
    {"operator new", Service::Allocation},
    {"operator delete", Service::Allocation},
};

constexpr Language CFamily = {nullptr, nullptr, nullptr, isSystemFile,
                              CRoutines};

} // namespace jitsight::tool
