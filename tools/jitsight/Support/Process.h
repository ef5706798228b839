//===- Process.h - A child process that waits for its cue -------*- C++ -*-===//
//
// LLVM's ExecuteNoWait cannot hold a child back until perf has attached to it,
// pass descriptors on, or tell which signal ended it.
//
//===----------------------------------------------------------------------===//

#ifndef JITSIGHT_TOOLS_JITSIGHT_SUPPORT_PROCESS_H
#define JITSIGHT_TOOLS_JITSIGHT_SUPPORT_PROCESS_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"

#include <chrono>
#include <csignal>
#include <optional>
#include <string>
#include <sys/types.h>
#include <utility>
#include <vector>

namespace jitsight::tool {

/// Owns a file descriptor.
class Descriptor {
public:
  explicit Descriptor(int FD = -1) : FD(FD) {}
  Descriptor(Descriptor &&Other) noexcept : FD(std::exchange(Other.FD, -1)) {}
  Descriptor &operator=(Descriptor &&Other) noexcept {
    std::swap(FD, Other.FD);
    return *this;
  }
  ~Descriptor() { close(); }

  int get() const { return FD; }
  void close();

private:
  int FD;
};

/// The two ends of a close-on-exec socket pair. Unlike a pipe, it can be
/// written without the risk of SIGPIPE.
struct Channel {
  Descriptor Ours, Theirs;

  static llvm::Expected<Channel> create();
  bool send(llvm::StringRef Text) const;
  /// Waits for data. Returns an empty string once the other end is closed.
  std::string receive() const;
};

class Process {
public:
  /// Forks a child that calls \p Prepare and then waits for release().
  static llvm::Expected<Process> hold(
      const std::vector<std::string> &Arguments,
      llvm::function_ref<void()> Prepare = [] {});

  Process(Process &&Other) noexcept
      : Pid(std::exchange(Other.Pid, 0)), Cue(std::move(Other.Cue)) {}
  /// Kills the child unless it has been waited for.
  ~Process();

  pid_t pid() const { return Pid; }

  /// Lets the child execute its program, which is looked up in PATH.
  std::error_code release();

  /// Returns the child's wait status.
  int wait();

  /// Returns when the child has ended, \p Limit has passed, or a signal asks
  /// this process to end. wait() is still to be called.
  void awaitEnd(std::optional<std::chrono::duration<double>> Limit) const;

  /// Does release() and wait(), and meanwhile passes on the signals that ask
  /// this process to end or to act.
  llvm::ErrorOr<int> runInForeground();

private:
  Process(pid_t Pid, Channel Cue) : Pid(Pid), Cue(std::move(Cue)) {}

  pid_t Pid;
  Channel Cue;
};

/// While it lives, the signals that ask this process to end or to act wait,
/// also in the threads that start meanwhile.
class SignalBlock {
public:
  SignalBlock();
  SignalBlock(const SignalBlock &) = delete;
  ~SignalBlock();

  const sigset_t &signals() const { return Blocked; }

private:
  sigset_t Blocked, Before;
};

/// From now on, a closed or broken stream or a limit on the size of files gives
/// this process only failed writes. Its children start as it did itself.
void surviveFailedWrites();

/// The user and the system time of the children that have been waited for.
std::pair<std::chrono::nanoseconds, std::chrono::nanoseconds> childrensTimes();

/// "died of signal 9 (Killed)" or "exited with status 3".
std::string describeEnd(int WaitStatus);

/// Returns the exit status in \p WaitStatus. If it tells of a signal, this
/// process dies of the same one, as shells expect of a wrapper.
int passOnStatus(int WaitStatus);

/// Joins \p Arguments so that a shell would split them as they are.
std::string quoteForShell(llvm::ArrayRef<std::string> Arguments);

} // namespace jitsight::tool

#endif // JITSIGHT_TOOLS_JITSIGHT_SUPPORT_PROCESS_H
