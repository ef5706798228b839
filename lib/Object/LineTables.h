//===- LineTables.h - Source lines from .debug_line -------------*- C++ -*-===//

#ifndef JITSIGHT_LIB_OBJECT_LINETABLES_H
#define JITSIGHT_LIB_OBJECT_LINETABLES_H

#include "Model/CodeObject.h"
#include "Object/ELFObject.h"

namespace jitsight {

/// Gives the functions of \p Code the files and lines that llvm-symbolizer
/// would. A table with a fault gives none.
llvm::Error readLineTables(const ELFObject &Object, CodeObject &Code);

} // namespace jitsight

#endif // JITSIGHT_LIB_OBJECT_LINETABLES_H
