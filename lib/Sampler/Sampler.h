//===- Sampler.h - Samples from CPU timers, inside the host -----*- C++ -*-===//
//
// Each thread has a timer on its own CPU clock. Such a timer fires only while
// its thread runs, and Linux sends the signal on the way back to user code, so
// no system call is interrupted. The handler posts registers and stack, and
// `jitsight record` does all the rest from outside.
//
// Everything declared here is async-signal-safe.
//
//===----------------------------------------------------------------------===//

#ifndef JITSIGHT_LIB_SAMPLER_SAMPLER_H
#define JITSIGHT_LIB_SAMPLER_SAMPLER_H

#include "Sampler/Kernel.h"
#include "Sampler/Mailbox.h"

#include <csignal>

namespace jitsight::sampler {

struct Thread {
  uint32_t Tid; ///< 0 unless it is being sampled.
  int Timer;
  bool IsThinned;
  /// The CPU time before which it takes no further sample.
  uint64_t RestsUntil;
  /// The stack that it started on.
  uint64_t StackTop, StackSize;
  /// Where frame pointers last led beyond a copy of a fiber's stack. It also
  /// serves later samples in code without them, such as libc.
  uint64_t DeepFrame;
  /// Our stack for signals, and the one that the host has asked for.
  char *SignalStack;
  size_t SignalStackSize;
  stack_t HostsSignalStack;
};

/// Initial-exec, since the other models may allocate.
extern __thread Thread Self __attribute__((tls_model("initial-exec")));

// Post.cpp

/// Null in a process that is not sampled.
extern Mailbox *Box;

/// Sets Box from \p Address, which is the value of MailboxVariable.
void openMailbox(const char *Address);
/// Called in each new process. Clears Box if this one cannot be sampled.
void checkNamespaces();

/// Returns a message whose sender and times are filled in, or null if there is
/// no room. It must be passed to post().
Message *beginMessage(Message::KindType Kind, const Thread &T);
void post(Message &M, bool AwaitsReading);
/// Whether there is room for a message after \p M that no one must wait for.
bool hasSpareRoom(const Message &M);

// Stacks.cpp

/// Fills in the stack of \p M, from its registers and its WordsBefore.
void readStack(Message &M, const Thread &T);
/// Whether the copy in \p M should go on in another message.
bool isMoreStackWanted(const Message &M, Thread &T);

// Signal.cpp

/// Installs the handler, unless it is in place.
void takeSignal();
void unblockSignal();
/// If a timer's signal cannot reach this thread, has the profile say so.
bool checkSignal();
bool startTimer(Thread &T);
void stopTimer(const Thread &T);
/// Posts the time before the first timer, which profiles show under this name.
void loadingTheProgram(Thread &T);
/// Whether this process has posted a sample, and has started a thread.
extern std::atomic<bool> HasSamples, HasThreads;
/// Whether it has posted a sample since it last closed a library.
extern std::atomic<bool> HasNewSamples;

// Strangers.cpp

/// Starts the timers of this process's threads in Mailbox::Strangers.
void adoptStrangers();
/// For the child of a fork.
void forgetStrangers();

// SignalStack.cpp

bool addSignalStack(Thread &T);
void removeSignalStack(Thread &T);

} // namespace jitsight::sampler

#endif // JITSIGHT_LIB_SAMPLER_SAMPLER_H
