//===- Languages.h - What a language's users call things --------*- C++ -*-===//

#ifndef JITSIGHT_TOOLS_JITSIGHT_LANGUAGES_LANGUAGES_H
#define JITSIGHT_TOOLS_JITSIGHT_LANGUAGES_LANGUAGES_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

#include <optional>
#include <string>
#include <vector>

namespace jitsight::tool {

/// Whose code a function holds.
enum class Author : uint8_t {
  Host,   ///< Never the user's, whatever its lines say.
  ByLine, ///< The user's at lines that are not in a library's file.
  User,   ///< The same, and also where it has no lines.
};

/// A function as it stands in its source.
struct WrittenName {
  std::string Name;
  Author By = Author::Host;
  /// Of its arguments, in brackets, if the name has them.
  std::string Types = {};
  /// Set if it is interpreted, and the machine code only marks its calls.
  std::optional<llvm::StringRef> InterpretedFile = std::nullopt;
};

/// What a runtime does for a program. Each of the last two includes all that it
/// calls.
enum class Service : uint8_t {
  None,
  Dispatch,
  Allocation,
  Collection,
  Compiling
};

llvm::StringRef nameOf(Service Of);

/// Any function may be null.
struct Language {
  struct Routine {
    llvm::StringLiteral Prefix;
    Service Does;
  };

  /// Whether a function of this name and file shows that the language is there.
  /// Until one does, "julia_set_2" is the name of a fractal.
  bool (*IsShownBy)(llvm::StringRef Name, llvm::StringRef Object);
  std::optional<WrittenName> (*Read)(llvm::StringRef Name, bool IsJIT);
  /// Returns nothing unless the name is of this language.
  std::optional<std::string> (*ReadInlined)(llvm::StringRef Name);
  /// Whether the file came with the language, or with an installed package.
  bool (*IsLibraryFile)(llvm::StringRef Path);
  llvm::ArrayRef<Routine> Routines;
};

extern const Language CFamily, CPython, Julia, Numba;

inline constexpr const Language *Languages[] = {&CFamily, &CPython, &Julia,
                                                &Numba};

// These ask each language.
std::string writtenNameOfInlined(std::string Name);
bool isLibraryFile(llvm::StringRef Path);
Service serviceOf(llvm::StringRef Function);

/// The x86-64 code of one of CPython's trampolines, of which a perf map gives
/// only the name and the size. Empty for any other function.
llvm::StringRef pythonTrampoline(llvm::StringRef Name, uint64_t Size);
bool isPythonTrampoline(llvm::StringRef Name);

/// What makes Python and Numba tell their lines and callers.
struct LineSupport {
  /// Paths start in the folder.
  std::vector<std::pair<llvm::StringRef, llvm::StringRef>> Files;
  std::vector<std::pair<const char *, std::string>> Variables;
};

/// For files that will be in \p Folder, whose path has no colon.
LineSupport lineSupport(llvm::StringRef Folder);

} // namespace jitsight::tool

#endif // JITSIGHT_TOOLS_JITSIGHT_LANGUAGES_LANGUAGES_H
