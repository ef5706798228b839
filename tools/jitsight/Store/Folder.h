//===- Folder.h - The folder that holds a recording -------------*- C++ -*-===//

#ifndef JITSIGHT_TOOLS_JITSIGHT_STORE_FOLDER_H
#define JITSIGHT_TOOLS_JITSIGHT_STORE_FOLDER_H

#include "Launch/PerfTool.h"
#include "Profile/Profile.h"
#include "Support/Files.h"
#include "Support/Process.h"

namespace jitsight::tool {

constexpr const char *DefaultRecording = "jitsight-recording";

/// The start of the name of a staging folder, and of the link that replaces it.
/// perf's libdw unwinder finds JIT code only in files named /tmp/jitted-*.
constexpr llvm::StringLiteral StagingPrefix = "jitted-record-";

/// A recording that is being made.
class RecordingFolder {
public:
  /// Fails unless \p Path is missing, empty or a recording. Changes nothing.
  static llvm::Error checkReplaceable(llvm::StringRef Path);

  /// Creates the folder, or sets an earlier recording aside within it. The new
  /// one cannot be made elsewhere, since perf.data holds absolute paths.
  static llvm::Expected<RecordingFolder> create(llvm::StringRef Path);

  /// For a recording that has its samples, but no profile yet. Returns nothing
  /// while it is being recorded.
  static std::optional<RecordingFolder> reopen(llvm::StringRef Path);

  /// Puts the earlier recording, if there is one, in the place of this one.
  llvm::Error restoreEarlier() const;
  llvm::Error discardEarlier() const;

  std::string perfData() const { return Folder + "/perf.data"; }

  /// Creates and returns the folder for the plugin's files. It is a staging
  /// folder in /tmp if \p NeedsTmp, or if the recording's own will not do.
  llvm::Expected<std::string> openJITFolder(bool NeedsTmp);

  /// Moves staged files into the recording. A link takes their place, because
  /// perf.data names them by their old paths.
  llvm::Error closeJITFolder();

  /// Kept apart from the profile, for whoever finishes the recording.
  llvm::Error saveCommandLine(llvm::StringRef Text) const;
  /// Leaves either the whole profile or none.
  llvm::Error save(const Profile &P) const;

  /// Adds the jitdumps to perf.data, for other tools. A failure is a warning.
  void inject(const PerfTool &Tool, size_t Functions) const;

private:
  RecordingFolder(std::string Folder, Descriptor Lock)
      : Folder(std::move(Folder)), Lock(std::move(Lock)) {}

  std::string Folder, Staging;
  Descriptor Lock;
};

/// \p Path is a recording, which is finished now if need be, or a perf.data.
/// \p Event is for analyseFile().
llvm::Expected<Profile> loadRecording(llvm::StringRef Path,
                                      llvm::StringRef Event = "");

} // namespace jitsight::tool

#endif // JITSIGHT_TOOLS_JITSIGHT_STORE_FOLDER_H
