//===- MemoryProbe.cpp - Asking whether memory is there -------------------===//

#include "Support/MemoryProbe.h"
#include "Support/ProcFS.h"
#include "Support/System.h"

#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

namespace jitsight {

// Memory is probed by having the kernel use it as a futex that nobody waits
// for. Most sandboxes allow that, and Valgrind has nothing to say of it.
static void *futexAt(uint64_t Address) {
  return reinterpret_cast<void *>(Address & ~uint64_t(3));
}

/// For a sandbox that refuses the futex.
static bool hasProtection(uint64_t Address, int Protection) {
  std::optional<Mapping> M = findMappingInText(Address);
  return M && (M->Protection & Protection);
}

bool isReadable(uint64_t Address) {
  ErrnoKeeper Errno;
  uint32_t Unused = 0;
  if (!futexAt(Address))
    return false;
  if (syscall(SYS_futex, futexAt(Address), FUTEX_CMP_REQUEUE_PRIVATE, 0,
              nullptr, &Unused, 0) >= 0 ||
      errno == EAGAIN)
    return true;
  return errno != EFAULT && hasProtection(Address, PROT_READ);
}

bool isRangeReadable(uint64_t Address, uint64_t Size) {
  uint64_t End = Address + Size;
  for (; Address < End; Address = (Address | (pageSize() - 1)) + 1)
    if (!isReadable(Address))
      return false;
  return End >= Size;
}

bool isWritable(uint64_t Address) {
  ErrnoKeeper Errno;
  uint32_t Unused = 0;
  if (syscall(SYS_futex, &Unused, FUTEX_WAKE_OP_PRIVATE, 0, nullptr,
              futexAt(Address),
              FUTEX_OP(FUTEX_OP_OR, 0, FUTEX_OP_CMP_EQ, 0)) >= 0)
    return true;
  return errno != EFAULT && hasProtection(Address, PROT_WRITE);
}

bool copySafely(const void *From, void *To, size_t Size) {
  iovec Local = {To, Size}, Remote = {const_cast<void *>(From), Size};
  return process_vm_readv(getpid(), &Local, 1, &Remote, 1, 0) ==
         static_cast<ssize_t>(Size);
}

} // namespace jitsight
