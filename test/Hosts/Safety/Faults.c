//===- Faults.c - Makes JITSight's files go wrong -------------------------===//
//
// For LD_PRELOAD. The variable FAULT says how:
//
//     short      every write is interrupted once, and then takes half the bytes
//     full=<n>   the disk is full once a file has <n> bytes
//     limit=<f>  the file <f> is read in place of vm.max_map_count
//
//===----------------------------------------------------------------------===//

#include <errno.h>
#include <linux/fcntl.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

/// What follows \p Name in FAULT, or null if that is another fault.
static const char *fault(const char *Name) {
  const char *Chosen = getenv("FAULT");
  size_t Length = strlen(Name);
  return Chosen && !strncmp(Chosen, Name, Length) ? Chosen + Length : NULL;
}

int open(const char *Path, int Flags, ...) {
  va_list Rest;
  va_start(Rest, Flags);
  int Mode = Flags & O_CREAT ? va_arg(Rest, int) : 0;
  va_end(Rest);
  if (fault("limit=") && !strcmp(Path, "/proc/sys/vm/max_map_count"))
    Path = fault("limit=");
  return (int)syscall(SYS_openat, AT_FDCWD, Path, Flags, Mode);
}
int open64(const char *Path, int Flags, ...) __attribute__((alias("open")));

/// A host may set this, to make writes slow.
void (*BeforeFileWrite)(void);

ssize_t write(int FD, const void *Data, size_t Size) {
  static int WasInterrupted;
  struct stat File;
  // The host's own streams are pipes.
  if (fstat(FD, &File) || !S_ISREG(File.st_mode))
    return syscall(SYS_write, FD, Data, Size);

  if (BeforeFileWrite)
    BeforeFileWrite();
  if (fault("short")) {
    WasInterrupted = !WasInterrupted;
    if (WasInterrupted) {
      errno = EINTR;
      return -1;
    }
    Size = (Size + 1) / 2;
  } else if (fault("full=")) {
    // Bytes that a file has can be replaced.
    long At = syscall(SYS_fcntl, FD, F_GETFL) & O_APPEND
                  ? File.st_size
                  : lseek(FD, 0, SEEK_CUR);
    long Room = strtol(fault("full="), NULL, 10) - At;
    if (Room <= 0) {
      errno = ENOSPC;
      return -1;
    }
    Size = Size < (size_t)Room ? Size : (size_t)Room;
  }
  return syscall(SYS_write, FD, Data, Size);
}
