//===- Table.h - What copies of the library share ---------------*- C++ -*-===//
//
// A process can hold several copies of the library, of different releases and
// for different LLVMs. One of them, the owner, has the recorder, and no other
// touches its memory: all go through the owner's table.
//
// Everything here is laid out and passed as in C, and is permanent. Functions
// and enumerators may be appended. Any other change needs a new note type in
// Instance.cpp, which keeps the copies apart.
//
//===----------------------------------------------------------------------===//

#ifndef JITSIGHT_LIB_RUNTIME_TABLE_H
#define JITSIGHT_LIB_RUNTIME_TABLE_H

#include "jitsight/Query.h"

#include "llvm/ADT/StringRef.h"

#include <cstddef>
#include <cstdint>

namespace jitsight::runtime {

struct Text {
  const char *Data = nullptr;
  size_t Size = 0;

  Text() = default;
  Text(llvm::StringRef S) : Data(S.data()), Size(S.size()) {}
  Text(const std::string &S) : Text(llvm::StringRef(S)) {}
  llvm::StringRef str() const { return {Data, Size}; }
};

/// A function and its context. One made from a lambda borrows it.
template <typename... Args> struct Callback {
  void (*Function)(void *, Args...) = nullptr;
  void *Context = nullptr;

  Callback() = default;
  template <typename Fn, typename = std::enable_if_t<
                             !std::is_same_v<std::decay_t<Fn>, Callback>>>
  // NOLINTNEXTLINE(bugprone-forwarding-reference-overload)
  Callback(Fn &&Lambda)
      : Function([](void *Self, Args... A) {
          (*static_cast<std::remove_reference_t<Fn> *>(Self))(A...);
        }),
        Context(&Lambda) {}

  void operator()(Args... A) const { Function(Context, A...); }
};

/// A CodeObject of the copy that has Encode. Any other copy has it encoded.
struct SharedObject {
  void *Object;
  void (*Encode)(const void *Object, Callback<Text> Result);
};

/// An Output that the owner keeps. Needs() returns what share() makes of them.
struct SharedSink {
  void *Self;
  uint32_t (*Needs)(void *Self);
  void (*Added)(void *Self, SharedObject Code);
  void (*Removed)(void *Self, SharedObject Code);
  void (*Finish)(void *Self);
  void (*Destroy)(void *Self);
};

struct SharedHandler {
  void *Self;
  void (*Warn)(void *Self, Text Message); ///< Null for stderr.
  void (*Destroy)(void *Self);
};

struct FunctionFields {
  Text Name, Symbol, Tier, Label, Object, File;
  uint64_t Start, Size, Offset;
  const uint8_t *Bytes;
  uint32_t Line;
  bool IsStub;
};

/// What ORC's lookup of a name has found.
struct SymbolQuery {
  const void *JITDylib;
  Text Name;
  uint64_t Address; ///< 0 for a name that ORC does not know.
  bool IsCallable, IsRemote;
};

/// Who starts the recorder, which decides the default outputs.
enum class Role : uint32_t {
  Library,
  Preloaded,
  PreloadedWithCounters,
  Executor
};

struct FlagValue {
  Text Flag, Value;
};

enum class LabelKind : uint32_t { Tier, Label };

struct Table {
  /// Of the table in the release that made it, which tells its version.
  size_t Size;

#define JITSIGHT_TABLE_FUNCTION(Version, Name, Result, Parameters)             \
  std::add_pointer_t<Result Parameters> Name;
#include "Runtime/Table.def"
};

/// The size that a table has in \p Version.
constexpr size_t sizeOfTable(unsigned Version) {
  size_t Size = sizeof(size_t);
#define JITSIGHT_TABLE_FUNCTION(Since, Name, Result, Parameters)               \
  Size += (Since) <= Version ? sizeof(void *) : 0;
#include "Runtime/Table.def"
  return Size;
}

static_assert(sizeOfTable(1) == 264, "a released version has changed");

/// \p Owner, in which each function that its release lacks is one that warns
/// once, does nothing, and returns zero.
Table completeTable(const Table &Owner);

} // namespace jitsight::runtime

#endif // JITSIGHT_LIB_RUNTIME_TABLE_H
