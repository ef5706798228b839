//===- Relocated.h - Recognising a section once it is linked ----*- C++ -*-===//

#ifndef JITSIGHT_LIB_OBJECT_RELOCATED_H
#define JITSIGHT_LIB_OBJECT_RELOCATED_H

#include "Object/ELFObject.h"

namespace jitsight {

/// Whether \p Linked equals the section \p S in every byte that a linker has no
/// relocation to change.
bool isRelocatedCopy(const ELFObject &Object, const ELFObject::Section &S,
                     llvm::ArrayRef<uint8_t> Linked);

} // namespace jitsight

#endif // JITSIGHT_LIB_OBJECT_RELOCATED_H
