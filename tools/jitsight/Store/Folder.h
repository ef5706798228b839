//===- Folder.h - The folder that holds a recording -------------*- C++ -*-===//

#ifndef JITSIGHT_TOOLS_JITSIGHT_STORE_FOLDER_H
#define JITSIGHT_TOOLS_JITSIGHT_STORE_FOLDER_H

#include "Analysis/Analysis.h"
#include "Store/Run.h"
#include "Support/Files.h"
#include "Support/Process.h"

namespace jitsight::tool {

constexpr const char *DefaultRecording = "jitsight-recording";

/// The start of the name of a staging folder, and of the link that replaces it.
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
  /// For a recording that could not start. Also removes a folder that is new.
  llvm::Error abandon() const;

  /// What a sampler is to write. It lasts until the profile is saved.
  std::string samples() const;

  /// Creates and returns the folder for the plugin's files. It is a staging
  /// folder in /tmp if the recording's own is mounted noexec.
  llvm::Expected<std::string> openJITFolder();

  /// Moves staged files into the recording. A link takes their place, because
  /// perf.data names them by their old paths.
  llvm::Error closeJITFolder();

  llvm::Error saveRun(const Run &Of) const;

  struct Finished : Analysed {
    /// Why JIT code may have gone unseen, if that is known.
    std::string WhyNoCode;
    std::map<uint32_t, uint32_t> ProcessOfThread;
  };
  /// Turns the samples into a profile, and into the draft of a perf.data.
  llvm::Expected<Finished> analyse(const Run &Of);
  /// Puts both in the place of the samples and of the earlier recording. If it
  /// fails, those stay.
  llvm::Error save(const Profile &P, const Run &Of) const;

  /// Adds the jitdumps to perf.data, for other tools, if there is a perf to do
  /// it. A failure is a warning.
  void inject(size_t Functions) const;

private:
  RecordingFolder(std::string Folder, Descriptor Lock)
      : Folder(std::move(Folder)), Lock(std::move(Lock)) {}

  llvm::Error discardEarlier() const;

  std::string Folder, Staging;
  Descriptor Lock;
  bool IsNew = false;
};

/// \p Path is a recording, which is finished now if need be, or a perf.data.
/// \p Event is for analyseFile().
llvm::Expected<Profile> loadRecording(llvm::StringRef Path,
                                      llvm::StringRef Event = "");

} // namespace jitsight::tool

#endif // JITSIGHT_TOOLS_JITSIGHT_STORE_FOLDER_H
