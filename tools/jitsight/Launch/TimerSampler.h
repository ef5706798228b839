//===- TimerSampler.h - Samples without perf --------------------*- C++ -*-===//
//
// The command's side of lib/Sampler/: it empties the mailbox into a file.
//
//===----------------------------------------------------------------------===//

#ifndef JITSIGHT_TOOLS_JITSIGHT_LAUNCH_TIMERSAMPLER_H
#define JITSIGHT_TOOLS_JITSIGHT_LAUNCH_TIMERSAMPLER_H

#include "Launch/Sampler.h"
#include "Launch/TimerRecords.h"

#include <thread>

namespace jitsight::tool {

class TimerSampler : public Sampler {
public:
  /// Whether CPU time is what \p Event counts.
  static bool canSample(llvm::StringRef Event);
  /// How the timer can disturb a command on this kernel. Empty if it cannot.
  static std::string caveat();

  static llvm::Expected<std::unique_ptr<TimerSampler>>
  create(const SamplingOptions &Options);
  ~TimerSampler() override;

  /// A command is sampled if it preloads this library, and has address() as the
  /// value of sampler::MailboxVariable.
  const std::string &library() const { return Library; }
  std::string address() const;

  /// Starts a thread, so the command must have been forked by now.
  llvm::Error start(std::string File);
  std::vector<std::string> stop() override;

private:
  TimerSampler() = default;
  void collect();
  void readMailbox();

  std::string Library;
  int Segment = -1;
  uint32_t NumSlots = 0;
  sampler::Mailbox *Box = nullptr;
  perf::Session Session;
  uint64_t Interval = 0; ///< Between two samples of a thread.
  uint64_t CrowdedUntil = 0;
  std::optional<perf::StreamWriter> Out;
  std::optional<TimerRecords> Records;
  std::atomic<bool> IsStopping{false};
  std::thread Collector;
};

} // namespace jitsight::tool

#endif // JITSIGHT_TOOLS_JITSIGHT_LAUNCH_TIMERSAMPLER_H
