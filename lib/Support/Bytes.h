//===- Bytes.h - Appending to a buffer --------------------------*- C++ -*-===//

#ifndef JITSIGHT_LIB_SUPPORT_BYTES_H
#define JITSIGHT_LIB_SUPPORT_BYTES_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/MathExtras.h"

#include <cstring>
#include <type_traits>

namespace jitsight {

using Buffer = llvm::SmallVectorImpl<char>;

inline void appendBytes(Buffer &Out, const void *Data, size_t Size) {
  if (!Size)
    return;
  size_t Start = Out.size();
  Out.resize_for_overwrite(Start + Size);
  std::memcpy(Out.data() + Start, Data, Size);
}

inline void appendBytes(Buffer &Out, llvm::ArrayRef<uint8_t> Bytes) {
  appendBytes(Out, Bytes.data(), Bytes.size());
}

inline void appendCString(Buffer &Out, llvm::StringRef Text) {
  appendBytes(Out, Text.data(), Text.size());
  Out.push_back(0);
}

/// In the host's byte order, which is that of every format we write.
template <typename T> void appendValue(Buffer &Out, const T &Value) {
  static_assert(std::has_unique_object_representations_v<T>);
  appendBytes(Out, &Value, sizeof(T));
}

template <typename T> void storeValue(Buffer &Out, size_t At, const T &Value) {
  std::memcpy(Out.data() + At, &Value, sizeof(T));
}

template <typename T> T loadValue(const void *From) {
  T Value;
  std::memcpy(&Value, From, sizeof(T));
  return Value;
}

/// Fills bytes that have been appended to a buffer all at once, which is much
/// less work than appending each value.
class ByteWriter {
public:
  ByteWriter(Buffer &Out, size_t Size) {
    size_t Start = Out.size();
    Out.resize_for_overwrite(Start + Size);
    At = Out.data() + Start;
  }

  template <typename T> void value(const T &Value) {
    static_assert(std::has_unique_object_representations_v<T>);
    std::memcpy(At, &Value, sizeof(T));
    At += sizeof(T);
  }
  void bytes(const void *Data, size_t Size) {
    if (Size)
      std::memcpy(At, Data, Size);
    At += Size;
  }
  void bytes(llvm::ArrayRef<uint8_t> Bytes) {
    bytes(Bytes.data(), Bytes.size());
  }
  void cString(llvm::StringRef Text) {
    bytes(Text.data(), Text.size());
    value('\0');
  }

private:
  char *At;
};

/// Appends zeros until the bytes from \p Start on are a multiple of \p Align.
inline void padFrom(Buffer &Out, size_t Start, size_t Align) {
  Out.resize(Start + llvm::alignTo(Out.size() - Start, Align));
}

} // namespace jitsight

#endif // JITSIGHT_LIB_SUPPORT_BYTES_H
