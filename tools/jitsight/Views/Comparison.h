//===- Comparison.h - An old profile against a new one ----------*- C++ -*-===//
//
// Weights are compared as they are. Shares would show a function as slower when
// only the others have become faster.
//
//===----------------------------------------------------------------------===//

#ifndef JITSIGHT_TOOLS_JITSIGHT_VIEWS_COMPARISON_H
#define JITSIGHT_TOOLS_JITSIGHT_VIEWS_COMPARISON_H

#include "Support/Pairing.h"
#include "Views/Table.h"

namespace jitsight::tool {

/// Fails unless the weights of both are in one unit.
llvm::Error checkComparable(const Profile &Old, const Profile &New);

/// Gives the functions of both the source names by which they are compared.
/// Those that only a counter tells apart get one name, such as "q_*".
void nameForComparison(Profile &Old, Profile &New);

/// Numbers the functions of both, sampled or not.
Pairing pairFunctions(const Profile &Old, const Profile &New);

struct Comparison {
  using Measure = uint64_t Table::Row::*;

  struct Row {
    /// Empty on the side that has no such row. Several that match are summed.
    std::optional<Table::Row> Old, New;

    const Table::Row &latest() const { return New ? *New : *Old; }
    /// Empty unless a counter in the name has changed.
    llvm::StringRef oldName() const;
    llvm::StringRef oldSourceName() const;
    int64_t change(Measure Of) const;
  };

  Grouping By = Grouping::Function;
  /// The rows with the largest change of this, either way, come first.
  Measure Key = &Table::Row::Self;
  std::vector<Row> Rows;
  uint64_t OldWhole = 0, NewWhole = 0;
};

Comparison compare(const Profile &Old, const Profile &New, Grouping By,
                   RowOrder Order);

/// Prints the first \p Top rows, or all of them if \p Top is 0.
void printComparison(const Profile &Old, const Profile &New,
                     const Comparison &C, unsigned Top, llvm::raw_ostream &OS);
void printComparisonJSON(const Profile &Old, const Profile &New,
                         const Comparison &C, unsigned Top,
                         llvm::raw_ostream &OS);

} // namespace jitsight::tool

#endif // JITSIGHT_TOOLS_JITSIGHT_VIEWS_COMPARISON_H
