//===- DebugSections.h - An object's DWARF, as if linked --------*- C++ -*-===//

#ifndef JITSIGHT_LIB_OBJECT_DEBUGSECTIONS_H
#define JITSIGHT_LIB_OBJECT_DEBUGSECTIONS_H

#include "Model/CodeObject.h"
#include "Object/ELFObject.h"

namespace jitsight {

/// Does for the debug sections what a static linker would: joins those of one
/// name, and applies their relocations.
llvm::Expected<std::vector<DebugSection>> linkDebugSections(ELFObject Object);

} // namespace jitsight

#endif // JITSIGHT_LIB_OBJECT_DEBUGSECTIONS_H
