//===- Settings.h - The settings, and how they are spelled ------*- C++ -*-===//
//
// One table serves the environment, lli's flags and setOption().
//
//===----------------------------------------------------------------------===//

#ifndef JITSIGHT_LIB_CORE_SETTINGS_H
#define JITSIGHT_LIB_CORE_SETTINGS_H

#include "Model/CodeObject.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <optional>
#include <set>
#include <string>
#include <vector>

namespace jitsight {

enum class OutputKind {
#define JITSIGHT_OUTPUT(Id, Name) Id,
#include "Core/Outputs.def"
};

using OutputSet = std::set<OutputKind>;

enum class StackMode { Full, Plain, None };

struct Settings {
  std::optional<OutputSet> ChosenOutputs;
  OutputSet DefaultOutputs;
  std::string Directory = "/tmp"; ///< Absolute.
  std::string StatsFile;          ///< Absolute, or empty for stderr.
  std::string LabelVariable;
  std::vector<std::string> Include, Exclude;
  uint64_t MaxBytes = uint64_t(4) << 30;
  StackMode Stacks = StackMode::Full;
  bool TierPrefix = true;
  NeedSet Keep;
  AdditionSet Add;

  OutputSet outputs() const;

  bool hasFilter() const { return !Include.empty() || !Exclude.empty(); }
  bool passesFilter(llvm::StringRef Name, llvm::StringRef Symbol) const;

  /// A set-user-ID or set-group-ID program gets the defaults.
  static Settings
  fromEnvironment(llvm::function_ref<void(llvm::Error)> OnWrongValue);
};

struct Setting {
  const char *Name;
  const char *Variable;
  const char *Flag;
  const char *ValueName;
  const char *Help;
  llvm::Error (*Parse)(llvm::StringRef Value, Settings &Into);

  /// On error, what was valid of a list has been taken, and the message names
  /// the setting as \p Spelling.
  llvm::Error apply(llvm::StringRef Spelling, llvm::StringRef Value,
                    Settings &Into) const;
};

llvm::ArrayRef<Setting> allSettings();

llvm::Expected<const Setting &> findSetting(llvm::StringRef Name);

} // namespace jitsight

#endif // JITSIGHT_LIB_CORE_SETTINGS_H
