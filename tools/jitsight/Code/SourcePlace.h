//===- SourcePlace.h - Lines and inline chains ------------------*- C++ -*-===//

#ifndef JITSIGHT_TOOLS_JITSIGHT_CODE_SOURCEPLACE_H
#define JITSIGHT_TOOLS_JITSIGHT_CODE_SOURCEPLACE_H

#include "llvm/ADT/SmallVector.h"

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <tuple>

namespace jitsight::tool {

/// One step of an inline chain. Its strings are printable().
struct SourcePlace {
  std::string Inlined; ///< The function, unless it is the outermost.
  std::string File;
  uint64_t Line = 0; ///< If that is 0, it is not known, and nor is the file.
  /// The code has no line, and this is that of the nearest code that has one.
  bool IsNearest = false;

  auto key() const { return std::tie(Line, Inlined, File, IsNearest); }
  bool operator==(const SourcePlace &Other) const {
    return key() == Other.key();
  }
  bool operator<(const SourcePlace &Other) const { return key() < Other.key(); }
};

/// Debug info has 0 for no line, and Julia's also -1.
inline SourcePlace placeAt(const std::string &File, uint64_t Line) {
  return Line && Line < UINT32_MAX ? SourcePlace{"", File, Line}
                                   : SourcePlace();
}

/// The MD5 of a file's text, by its path.
using Checksums = std::map<std::string, std::array<uint8_t, 16>, std::less<>>;

/// Where a function's code comes from, from Offset up to the next span.
struct SourceSpan {
  uint32_t Offset = 0;
  llvm::SmallVector<SourcePlace, 1> Chain; ///< Outermost first.
};

} // namespace jitsight::tool

#endif // JITSIGHT_TOOLS_JITSIGHT_CODE_SOURCEPLACE_H
