//===- MemoryProbe.h - Asking whether memory is there -----------*- C++ -*-===//

#ifndef JITSIGHT_LIB_SUPPORT_MEMORYPROBE_H
#define JITSIGHT_LIB_SUPPORT_MEMORYPROBE_H

#include <cstddef>
#include <cstdint>

namespace jitsight {

/// Whether the byte at \p Address can be read, without reading it here. False
/// if there is no way to find out.
bool isReadable(uint64_t Address);
/// The same for each of \p Size bytes.
bool isRangeReadable(uint64_t Address, uint64_t Size);
bool isWritable(uint64_t Address);

/// For memory that another thread may free: the kernel copies it, or fails.
bool copySafely(const void *From, void *To, size_t Size);
template <typename T>
bool readSafely(const void *From, T *To, size_t Count = 1) {
  return copySafely(From, static_cast<void *>(To), Count * sizeof(T));
}

} // namespace jitsight

#endif // JITSIGHT_LIB_SUPPORT_MEMORYPROBE_H
