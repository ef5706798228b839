//===- TimerRecords.h - The timer's messages, as records -------*- C++ -*-===//
//
// Nothing tells the timer of mappings. They are read from /proc, here and not
// in the host, where that would take a descriptor. A mapping is dated back to
// the reading before, so it may be found some time after its first sample.
//
//===----------------------------------------------------------------------===//

#ifndef JITSIGHT_TOOLS_JITSIGHT_LAUNCH_TIMERRECORDS_H
#define JITSIGHT_TOOLS_JITSIGHT_LAUNCH_TIMERRECORDS_H

#include "Perf/Writer.h"

#include "Sampler/Mailbox.h"

#include <map>
#include <set>

namespace jitsight::tool {

class TimerRecords {
public:
  TimerRecords(perf::StreamWriter &Out, const perf::Event &Of,
               uint64_t Interval);

  /// Takes each thread's messages in their order.
  void add(const sampler::Message &M);
  /// Reads the mappings that are due.
  void endBatch(bool IsLast);
  /// For Mailbox::Strangers, from the processes that have new samples.
  std::vector<uint64_t> findStrangers();

  /// Whether reading the mappings of some process was not permitted.
  bool hasHiddenProcess() const { return HasHiddenProcess; }

private:
  struct Thread {
    uint64_t CPUTime = 0; ///< What its samples account for.
    std::string Name;
    /// Its last sample is held back, to take the time up to the thread's end.
    /// The words are the registers and the stack, and empty if there is none.
    uint64_t HeldTime = 0, HeldPeriod = 0;
    std::vector<uint64_t> HeldWords;
    /// As much of its next sample's stack as has come.
    std::vector<uint64_t> Stack;
  };
  struct Code {
    uint64_t End, Offset, Inode;
  };
  struct Process {
    uint64_t MailboxAddress = 0;
    std::map<uint32_t, Thread> Threads;
    std::map<uint64_t, Code> Executable; ///< By start.
    /// When its mappings were last read, and the CPU time that this took.
    uint64_t ReadAt = 0, ReadingCost = 0;
    /// Since then: the time of its samples, and whether one was in new code.
    uint64_t Sampled = 0;
    bool IsInNewCode = false;
    bool HasEnded = false; ///< So it has said.
    bool IsMissed = false; ///< It was gone at the end of the last round.
    /// Whether it has had a sample since findStrangers(), and what that saw.
    bool IsBusy = false;
    std::set<uint32_t> Unknown;
  };

  Thread &senderOf(const sampler::Message &M, uint64_t Time);
  void addExec(const sampler::Message &M, uint64_t Time);
  void addFork(const sampler::Message &M, uint64_t Time);
  void addSample(const sampler::Message &M, uint64_t Time);
  void addEnd(const sampler::Message &M, uint64_t Time);
  void release(uint32_t Pid, uint32_t Tid, Thread &T);
  void releaseAll(uint32_t Pid, Process &P);
  /// What is new is dated before \p Latest.
  void readMappings(uint32_t Pid, Process &P, uint64_t Latest = UINT64_MAX);
  uint64_t now() const;

  perf::StreamWriter &Out;
  const perf::Event &Of;
  /// A thread that runs for so many nanoseconds gets a sample.
  const uint64_t Interval;
  const int64_t ClockOffset;
  std::map<uint32_t, Process> Processes;
  /// The time of threads that ended without a sample. It goes to the next
  /// that is as short and has one by chance, so they are sampled as one long
  /// thread.
  uint64_t Leftover = 0;
  uint64_t RoundStart = 0;
  bool HasHiddenProcess = false;
};

} // namespace jitsight::tool

#endif // JITSIGHT_TOOLS_JITSIGHT_LAUNCH_TIMERRECORDS_H
