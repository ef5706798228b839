//===- TableJSON.h - Tables and comparisons for programs --------*- C++ -*-===//

#ifndef JITSIGHT_TOOLS_JITSIGHT_VIEWS_TABLEJSON_H
#define JITSIGHT_TOOLS_JITSIGHT_VIEWS_TABLEJSON_H

#include "Views/Comparison.h"

namespace jitsight::tool {

/// Each prints the first \p Top rows, or all of them if \p Top is 0. The keys
/// are public: docs/report.md lists them.
void printTableJSON(const Profile &P, const Table &T, unsigned Top,
                    llvm::raw_ostream &OS);
void printComparisonJSON(const Profile &Old, const Profile &New,
                         const Comparison &C, unsigned Top,
                         llvm::raw_ostream &OS);

} // namespace jitsight::tool

#endif // JITSIGHT_TOOLS_JITSIGHT_VIEWS_TABLEJSON_H
