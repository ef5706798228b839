//===- Protobuf.h - Writes a message in protobuf's wire format --*- C++ -*-===//

#ifndef JITSIGHT_TOOLS_JITSIGHT_EXPORT_PROTOBUF_H
#define JITSIGHT_TOOLS_JITSIGHT_EXPORT_PROTOBUF_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Support/LEB128.h"
#include "llvm/Support/raw_ostream.h"

namespace jitsight::tool {

/// \p Field is an enum of the message's field numbers.
template <typename Field> class ProtoMessage {
public:
  void addNumber(Field F, uint64_t Value) {
    addKey(F, Varint);
    llvm::encodeULEB128(Value, OS);
  }

  /// For a string, and for the bytes() of a message within this one.
  void addBytes(Field F, llvm::StringRef Value) {
    addKey(F, Delimited);
    llvm::encodeULEB128(Value.size(), OS);
    OS << Value;
  }

  void addPacked(Field F, llvm::ArrayRef<uint64_t> Values) {
    ProtoMessage Packed;
    for (uint64_t Value : Values)
      llvm::encodeULEB128(Value, Packed.OS);
    addBytes(F, Packed.bytes());
  }

  llvm::StringRef bytes() const { return Bytes; }

private:
  enum WireType { Varint = 0, Delimited = 2 };

  void addKey(Field F, WireType Type) {
    llvm::encodeULEB128(static_cast<uint64_t>(F) << 3 | Type, OS);
  }

  llvm::SmallString<64> Bytes;
  llvm::raw_svector_ostream OS{Bytes};
};

} // namespace jitsight::tool

#endif // JITSIGHT_TOOLS_JITSIGHT_EXPORT_PROTOBUF_H
