//===- CrashCopy.cpp - Finishing the outputs after a crash ----------------===//
//
// Printing the statistics allocates, and a crashed process may hold the
// allocator's lock or have wrecked its heap. So a copy of the process prints,
// and is given a few seconds. The process itself is left as it was.
//
//===----------------------------------------------------------------------===//

#include "Runtime/Instance.h"
#include "Runtime/Recorder.h"
#include "Runtime/Runtime.h"
#include "Support/Wait.h"

#include <csignal>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

namespace jitsight::runtime {

void finishInCopy(Recorder &R, Callback<> Afterwards) {
  constexpr int LockSeconds = 2;
  if (!waitUpTo(LockSeconds, [&] { return R.mutex().try_lock(); }))
    return;
  // A bare clone runs no fork handlers, and sends the host no SIGCHLD.
  long Copy = R.mayFinish() ? syscall(SYS_clone, 0, 0, 0, 0, 0) : -1;
  if (Copy == 0) {
    sigset_t None;
    sigemptyset(&None);
    for (int Signal : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP})
      signal(Signal, _exit);
    sigprocmask(SIG_SETMASK, &None, nullptr);
    R.finishOutputs();
    Afterwards();
    _exit(0);
  }
  if (Copy > 0 && !waitUpTo(MaxCrashSeconds - LockSeconds, [&] {
        return waitpid(Copy, nullptr, WNOHANG | __WALL) != 0;
      }))
    kill(Copy, SIGKILL);
  R.mutex().unlock();
}

} // namespace jitsight::runtime
