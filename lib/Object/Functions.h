//===- Functions.h - The functions and sizes of an object -------*- C++ -*-===//

#ifndef JITSIGHT_LIB_OBJECT_FUNCTIONS_H
#define JITSIGHT_LIB_OBJECT_FUNCTIONS_H

#include "Model/CodeObject.h"
#include "Object/ELFObject.h"

namespace jitsight {

/// Adds the functions in the loaded sections of \p Object to those of \p Code,
/// sorts them all, and counts the padding. Their names are left to
/// the Namer.
///
/// Code that no sized symbol covers, such as a function with private linkage,
/// is a function too, named after its place if it has no label. Data among the
/// code, such as a function's prefix, counts as padding.
void readFunctions(const ELFObject &Object, CodeObject &Code);

/// Sorts the functions, and keeps the largest and first of any that overlap.
void sortFunctions(CodeObject &Code);

/// Counts the loaded sections of \p Object that are not code.
void readDataSizes(const ELFObject &Object, SectionSizes &Sizes);

/// Counts \p Size bytes of the section \p Name, which is not code.
void addDataSize(llvm::StringRef Name, bool IsWritable, uint64_t Size,
                 SectionSizes &Sizes);

} // namespace jitsight

#endif // JITSIGHT_LIB_OBJECT_FUNCTIONS_H
