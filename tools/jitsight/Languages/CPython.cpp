//===- CPython.cpp - The trampolines of Python's functions ----------------===//
//
// With PYTHONPERFSUPPORT, Python 3.12 and later call each function through a
// few instructions of its own, which are named "py::<function>:<file>".
//
//===----------------------------------------------------------------------===//

#include "Languages/Languages.h"

using namespace llvm;

namespace jitsight::tool {

bool isPythonTrampoline(StringRef Name) { return Name.starts_with("py::"); }

StringRef pythonTrampoline(StringRef Name, uint64_t Size) {
  // Each calls %rcx, and may start with endbr64. Newer ones push %rbp first,
  // where older ones only make room.
  constexpr StringLiteral Known[] = {
      "\xf3\x0f\x1e\xfa\x55\x48\x89\xe5\xff\xd1\x5d\xc3",
      "\xf3\x0f\x1e\xfa\x48\x83\xec\x08\xff\xd1\x48\x83\xc4\x08\xc3"};
  if (isPythonTrampoline(Name))
    for (StringRef Code : Known)
      if (Size == Code.size() || Size == Code.size() - 4)
        return Code.take_back(Size);
  return "";
}

static bool isPythonLibrary(StringRef Path) {
  return Path.starts_with("<frozen ") || Path.contains("/site-packages/") ||
         Path.contains("/dist-packages/") || Path.contains("/lib/python3") ||
         Path.contains("/lib64/python3") ||
         Path.ends_with("/jitsight_numba.py");
}

static std::optional<WrittenName> readTrampoline(StringRef Name, bool) {
  if (!Name.consume_front("py::"))
    return std::nullopt;
  auto [Function, File] = Name.split(':');
  // Libraries build functions from text, as dataclasses does.
  bool IsUsers = !isPythonLibrary(File) && File != "<string>";
  return WrittenName{Function.str(), IsUsers ? Author::User : Author::ByLine,
                     "", File};
}

constexpr Language::Routine PythonRoutines[] = {
    {"gc_collect_main", Service::Collection},
    {"_PyGC_Collect", Service::Collection},
};

constexpr Language CPython = {
    [](StringRef Name, StringRef) { return isPythonTrampoline(Name); },
    readTrampoline, nullptr, isPythonLibrary, PythonRoutines};

} // namespace jitsight::tool
