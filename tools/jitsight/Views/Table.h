//===- Table.h - A profile as a table ---------------------------*- C++ -*-===//

#ifndef JITSIGHT_TOOLS_JITSIGHT_VIEWS_TABLE_H
#define JITSIGHT_TOOLS_JITSIGHT_VIEWS_TABLE_H

#include "Profile/Profile.h"

#include "llvm/Support/Error.h"
#include "llvm/Support/raw_ostream.h"

namespace jitsight::tool {

enum class Grouping { Function, Line, Tier, Label, Object, Thread, Phase };

/// From what a user typed. The error lists the choices.
llvm::Expected<Grouping> parseGrouping(llvm::StringRef Text);

/// Whether its rows are parts of the JIT code, which took time to compile.
inline bool hasCompileTime(Grouping By) {
  return By == Grouping::Tier || By == Grouping::Label ||
         By == Grouping::Object;
}

enum class RowOrder { Usual, Self, Total, Compile };

llvm::Expected<RowOrder> parseRowOrder(llvm::StringRef Text);

/// Weights are in the unit of the profile, which must outlive the table.
struct Table {
  /// Where a part of the time of the user's code went.
  struct Callee {
    Service Does = Service::None;
    /// For a service, the one that did most of it.
    Profile::Index Function = Profile::None;
    uint64_t Weight = 0;
  };

  /// A tier, label, object, thread or phase is described as a function is, by
  /// its name and what its code has in common. Size counts code bytes.
  struct Row : FunctionEntry {
    /// The name, with what tells the row from others beside its tier.
    std::string Text;
    /// By function and by line, the first of the functions that are alike.
    Profile::Index Function = Profile::None;
    Profile::Index Place = 0;              ///< By line.
    Profile::Index Thread = Profile::None; ///< By thread.
    /// By object, the function that its name ends with, if any.
    Profile::Index Largest = Profile::None;
    uint64_t Samples = 0, Self = 0;
    /// With callees. Where there is a compile time, JIT code's leaves out the
    /// compiling that it set off.
    uint64_t Total = 0;
    uint64_t Compile = 0; ///< See hasCompileTime().
    uint64_t InJIT = 0;   ///< The part of Self that is JIT code.
    /// By line, the part of Self whose code has no line, but is nearest to it.
    uint64_t Nearest = 0;
    std::vector<Callee> Callees; ///< In the user's code. The largest is first.
  };

  using CodeKey =
      std::tuple<size_t, llvm::StringRef, llvm::StringRef, SourcePlace>;

  Grouping By = Grouping::Function;
  std::vector<Row> Rows;
  /// Of all stacks, of those that end in JIT code, and of those that were cut.
  uint64_t Whole = 0, InJIT = 0, Cut = 0;
};

/// Sorts the functions of profiles into tiers, labels or objects.
class PartList {
public:
  explicit PartList(Grouping By) : By(By) {}

  /// Returns the row of each function. Profiles share the rows that are alike.
  std::vector<size_t> add(const Profile &P);

  std::vector<Table::Row> Rows; ///< They have no figures.

private:
  Grouping By;
  std::map<std::tuple<bool, llvm::StringRef, llvm::StringRef, llvm::StringRef>,
           size_t>
      Known;
};

/// \p Where without the folder of its file. Each process keeps its IR in a
/// folder of its own, and two builds often have two checkouts.
SourcePlace withoutFolder(SourcePlace Where);

/// What the frames of one row by function or by line have in common. \p Number
/// stands for \p F. In the user's own code, a line is one row wherever it was
/// compiled, and an inlined function has a row of its own.
Table::CodeKey codeKey(const Profile &P, Grouping By, const FunctionEntry &F,
                       size_t Number, SourcePlace Where);

/// The usual order is by self weight, by total weight with native code last if
/// there is a compile time, and for phases that of Phase.
Table makeTable(const Profile &P, Grouping By,
                RowOrder Order = RowOrder::Usual);

/// Prints the first \p Top rows, or all of them if \p Top is 0.
void printTable(const Profile &P, const Table &T, unsigned Top,
                llvm::raw_ostream &OS);
/// Prints the few lines of the user's own code that caused most time, if any.
void printMyLines(const Profile &P, llvm::raw_ostream &OS);
/// The keys are public: docs/reference.md lists them.
void printTableJSON(const Profile &P, const Table &T, unsigned Top,
                    llvm::raw_ostream &OS);

/// "12.5%".
std::string formatShare(uint64_t Weight, uint64_t Whole);
/// "12.5", with no unit.
std::string formatMilliseconds(uint64_t Nanoseconds);

} // namespace jitsight::tool

#endif // JITSIGHT_TOOLS_JITSIGHT_VIEWS_TABLE_H
