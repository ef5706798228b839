//===- Wire.h - A CodeObject on its way elsewhere ---------------*- C++ -*-===//
//
// To a remote executor, or to another copy of the library in this process. The
// other side may be of another release, so new fields go behind the known ones,
// where earlier releases ignore them. The version comes last of all, since
// version 1 has none.
//
//===----------------------------------------------------------------------===//

#ifndef JITSIGHT_LIB_FORMAT_WIRE_H
#define JITSIGHT_LIB_FORMAT_WIRE_H

#include <cstddef>
#include <cstdint>

namespace llvm {
class Error;
class StringRef;
template <typename T> class SmallVectorImpl;
} // namespace llvm

namespace jitsight {

struct CodeObject;

/// The controller has the executor call these functions as allocation actions:
/// the first when the memory is final, the second just before it is freed.
///
/// Takes what encode() makes.
constexpr const char *ExecutorAddName = "jitsight_executor_add_v1";
/// Takes the address of the object's first function, as 8 bytes.
constexpr const char *ExecutorRemoveName = "jitsight_executor_remove_v1";

/// What an ORC wrapper function returns. LLVM's own type
/// for it changes its name between versions, but not its layout.
struct ActionResult {
  uint64_t InlineBytes;
  size_t Size;
};
constexpr ActionResult ActionSucceeded = {0, 1};

/// Ends what encode() makes.
struct WireTrailer {
  uint16_t Version = 2;
  /// A decoder of an earlier version would misread it, and must refuse.
  uint16_t OldestDecoder = 1;
  /// No object of version 1 ends in a byte with its highest bit set.
  uint32_t Magic = 0xD357534A;
};

enum class Destination {
  Executor, ///< Gets the names, sizes, lines and unwind data.
  OtherCopy,
};

/// Leaves out the code, which is at its address.
void encode(const CodeObject &Code, Destination To,
            llvm::SmallVectorImpl<char> &Out);

/// The strings of \p Code point into \p Data. Fails unless every index and
/// range in it is sound.
llvm::Error decode(llvm::StringRef Data, Destination To, CodeObject &Code);

} // namespace jitsight

#endif // JITSIGHT_LIB_FORMAT_WIRE_H
