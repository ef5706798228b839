//===- ByteReader.h - Reading numbers and strings ---------------*- C++ -*-===//
//
// llvm::DataExtractor takes two calls into libLLVM and an Error for each value,
// and a link reads hundreds.
//
//===----------------------------------------------------------------------===//

#ifndef JITSIGHT_LIB_SUPPORT_BYTEREADER_H
#define JITSIGHT_LIB_SUPPORT_BYTEREADER_H

#include "Support/Bytes.h"

#include "llvm/ADT/bit.h"
#include "llvm/Support/LEB128.h"

namespace jitsight {

/// From the first read past the end on, all reads give 0 or nothing.
class ByteReader {
public:
  ByteReader(llvm::ArrayRef<uint8_t> Bytes, uint64_t Offset,
             bool IsLittleEndian = true)
      : Start(Bytes.begin()), At(Start), End(Bytes.end()),
        IsLittleEndian(IsLittleEndian) {
    bytes(Offset);
  }

  bool ok() const { return !HasFailed; }
  uint64_t tell() const { return At - Start; }
  uint64_t end() const { return End - Start; }
  uint64_t left() const { return End - At; }
  llvm::ArrayRef<uint8_t> rest() const { return {At, End}; }

  /// Makes it end \p Size bytes from here, which must be left.
  void limit(uint64_t Size) { End = At + Size; }

  /// Returns what the reads then give.
  int fail() {
    HasFailed = true;
    At = End;
    return 0;
  }

  template <typename T> T read() {
    if (left() < sizeof(T))
      return fail();
    auto Value = loadValue<T>(At);
    At += sizeof(T);
    return IsLittleEndian ? Value : llvm::byteswap(Value);
  }
  uint8_t u8() { return read<uint8_t>(); }
  uint16_t u16() { return read<uint16_t>(); }
  uint32_t u32() { return read<uint32_t>(); }
  uint64_t u64() { return read<uint64_t>(); }
  /// \p Size is 1, 2, 4 or 8.
  uint64_t number(unsigned Size) {
    return Size == 4 ? u32() : Size == 8 ? u64() : Size == 2 ? u16() : u8();
  }

  uint64_t uleb() {
    return At != End && *At < 0x80 ? *At++ : longLEB(llvm::decodeULEB128);
  }
  int64_t sleb() {
    return At != End && *At < 0x80 ? llvm::SignExtend64<7>(*At++)
                                   : longLEB(llvm::decodeSLEB128);
  }

  llvm::StringRef bytes(uint64_t Size) {
    if (Size > left())
      Size = fail();
    At += Size;
    return {reinterpret_cast<const char *>(At - Size), Size};
  }

  /// Without its NUL, which it must have.
  llvm::StringRef string() {
    size_t Size =
        At == End ? 0 : strnlen(reinterpret_cast<const char *>(At), left());
    return bytes(Size + 1).take_front(Size);
  }

private:
  template <typename T>
  [[gnu::noinline]] T longLEB(T (*Decode)(const uint8_t *, unsigned *,
                                          const uint8_t *, const char **)) {
    unsigned Size = 0;
    const char *Fault = nullptr;
    T Value = At == End ? 0 : Decode(At, &Size, End, &Fault);
    if (Fault || !Size)
      return fail();
    At += Size;
    return Value;
  }

  const uint8_t *Start, *At, *End;
  bool IsLittleEndian, HasFailed = false;
};

} // namespace jitsight

#endif // JITSIGHT_LIB_SUPPORT_BYTEREADER_H
