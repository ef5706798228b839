//===- GraphReader.h - From a LinkGraph to a CodeObject ---------*- C++ -*-===//

#ifndef JITSIGHT_LIB_CAPTURE_JITLINK_GRAPHREADER_H
#define JITSIGHT_LIB_CAPTURE_JITLINK_GRAPHREADER_H

#include "Model/CodeObject.h"
#include "Object/ELFObject.h"

#include "llvm/ADT/DenseMap.h"

namespace llvm::jitlink {
class Block;
class LinkGraph;
} // namespace llvm::jitlink

namespace jitsight {

/// Only reads the graph. A block that is a section of the input object is read
/// from that object, since pruning drops local symbols and debug sections while
/// their code lives on. Any other block is read from the graph.
class GraphReader {
public:
  /// Before any pass has run. \p Input may be empty, and must outlive this.
  /// Data sections get their addresses in object() only \p WithData.
  GraphReader(llvm::jitlink::LinkGraph &G, llvm::StringRef Input, bool WithData,
              CodeObject &Code);

  /// After fixups: fills in the name, the functions and the sizes.
  void read(llvm::jitlink::LinkGraph &G);

  /// With the sections' addresses, after read(). Null if the input is not ELF.
  const ELFObject *object() const { return Object ? &*Object : nullptr; }

  /// Whether the linker wrote the code at the address where it will run.
  bool isLinkedInPlace() const { return IsLinkedInPlace; }

private:
  struct NotedSymbol {
    const llvm::jitlink::Block *Home;
    uint64_t Offset, Size;
    llvm::StringRef Name;
  };

  void matchBlocksToSections(llvm::jitlink::LinkGraph &G, llvm::StringRef Input,
                             bool WithData);

  CodeObject &Code;
  std::optional<ELFObject> Object;
  llvm::SmallDenseMap<const llvm::jitlink::Block *, const ELFObject::Section *>
      Sections;
  std::vector<NotedSymbol> Noted;
  bool IsLinkedInPlace = true;
};

} // namespace jitsight

#endif // JITSIGHT_LIB_CAPTURE_JITLINK_GRAPHREADER_H
