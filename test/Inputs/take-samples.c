// Preloaded, this takes a sample at each __builtin_debugtrap(), and appends it
// to ./perf.data as the kernel would, with a weight of 1 ms. So a test has real
// code and real stacks, and yet knows its samples.
//
// SAMPLE_BYTES limits the copy of the stack. With SAMPLE_MALLOC=N, every Nth
// call of malloc() is sampled too.
#define _GNU_SOURCE
#include <fcntl.h>
#include <linux/perf_event.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/uio.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

#ifdef __x86_64__
// In the order of perf's numbers.
static const int Order[] = {REG_RBX, REG_RBP, REG_RSP, REG_RIP,
                            REG_R12, REG_R13, REG_R14, REG_R15};
enum { NumRegisters = 8, SP = 2, PC = 3 };
#define MASK 0xf001c2
#define REGISTER(Context, I) (Context)->uc_mcontext.gregs[Order[I]]
#define TRAP_SIZE 0
#else
enum { NumRegisters = 33, SP = 31, PC = 32 };
#define MASK 0x1ffffffff
#define REGISTER(Context, I) ((uint64_t *)(Context)->uc_mcontext.regs)[I]
#define TRAP_SIZE 4
#endif

static pthread_mutex_t Lock = PTHREAD_MUTEX_INITIALIZER;
static char Record[1 << 16], Maps[1 << 20], OldMaps[1 << 20];
static size_t Size, StackBytes = 65528;
static int File, MallocPeriod;

static void add(const void *Bytes, size_t Count) {
  memcpy(Record + Size, Bytes, Count);
  Size += Count;
}

static void addWord(uint64_t Word) { add(&Word, 8); }

static void addTask(void) { addWord(getpid() | (uint64_t)gettid() << 32); }

static void addText(const char *Text) {
  add(Text, strlen(Text));
  add("\0\0\0\0\0\0\0", 8 - Size % 8);
}

static void addTaskAndTime(void) {
  struct timespec Now;
  clock_gettime(CLOCK_MONOTONIC, &Now);
  addTask();
  addWord(Now.tv_sec * 1000000000ull + Now.tv_nsec);
}

static void finish(uint32_t Type) {
  if (Type < 64 && Type != PERF_RECORD_SAMPLE)
    addTaskAndTime();
  *(struct perf_event_header *)Record =
      (struct perf_event_header){Type, PERF_RECORD_MISC_USER, Size};
  if (write(File, Record, Size) != (ssize_t)Size)
    abort();
  Size = 8;
}

// Returns the end of the mapping that holds Address.
static uint64_t writeMappings(uint64_t Address) {
  int In = open("/proc/self/maps", O_RDONLY);
  size_t Length = 0;
  for (ssize_t Got; (Got = read(In, Maps + Length, 4096)) > 0;)
    Length += Got;
  close(In);
  Maps[Length] = 0;

  static char Path[4096], Line[4200];
  uint64_t Top = 0;
  for (char *At = Maps, *Next; (Next = strchr(At, '\n')); At = Next + 1) {
    uint64_t Start, End, Offset, Inode;
    char Rights[5];
    memcpy(Line, At, Next + 1 - At);
    Line[Next + 1 - At] = 0;
    strcpy(Path, "//anon");
    sscanf(Line, "%lx-%lx %4s %lx %*s %lu %[^\n]", &Start, &End, Rights,
           &Offset, &Inode, Path);
    if (Start <= Address && Address < End)
      Top = End;
    if (Rights[2] != 'x' || strstr(OldMaps, Line))
      continue;
    addTask();
    add((uint64_t[]){Start, End - Start, Offset, 0, Inode, 0, 0}, 56);
    addText(Path);
    finish(PERF_RECORD_MMAP2);
  }
  strcpy(OldMaps, Maps);
  return Top;
}

static void takeSample(int Signal, siginfo_t *Info, void *Opaque) {
  ucontext_t *Context = Opaque;
  REGISTER(Context, PC) += TRAP_SIZE;
  uint64_t Stack = REGISTER(Context, SP);
  pthread_mutex_lock(&Lock);
  char Name[16];
  prctl(PR_GET_NAME, Name);
  addTask();
  addText(Name);
  finish(PERF_RECORD_COMM);
  uint64_t There = writeMappings(Stack) - Stack;

  addWord(REGISTER(Context, PC));
  addTaskAndTime();
  addWord(PERF_SAMPLE_REGS_ABI_64);
  for (int I = 0; I < NumRegisters; ++I)
    addWord(REGISTER(Context, I));
  size_t Room = UINT16_MAX / 8 * 8 - Size - 16;
  Room = Room < StackBytes ? Room : StackBytes;
  There = There < Room ? There : Room;
  addWord(Room);
  // From glibc 2.42 on, one mapping may hold several stacks and their guards.
  ssize_t Got =
      process_vm_readv(gettid(), &(struct iovec){Record + Size, There}, 1,
                       &(struct iovec){(void *)Stack, There}, 1, 0);
  if (Got < 0)
    abort();
  Size += Room;
  addWord(Got);
  finish(PERF_RECORD_SAMPLE);
  pthread_mutex_unlock(&Lock);
}

void *malloc(size_t Bytes) {
  void *__libc_malloc(size_t);
  static _Atomic int Calls;
  if (MallocPeriod && ++Calls % MallocPeriod == 0)
    __builtin_debugtrap();
  return __libc_malloc(Bytes);
}

// LLVM would put its crash handler in the place of ours.
int sigaction(int Signal, const struct sigaction *New, struct sigaction *Old) {
  int __sigaction(int, const struct sigaction *, struct sigaction *);
  int IsOthers = Signal == SIGTRAP && New && New->sa_sigaction != takeSample;
  return __sigaction(Signal, IsOthers ? NULL : New, Old);
}

static void writeFork(void) {
  addWord(getpid() | (uint64_t)getppid() << 32);
  addWord(getpid() | (uint64_t)getppid() << 32);
  addWord(0);
  finish(PERF_RECORD_FORK);
}

__attribute__((constructor)) static void start(void) {
  if (getenv("SAMPLE_BYTES"))
    StackBytes = atoi(getenv("SAMPLE_BYTES"));
  File = open("perf.data", O_WRONLY | O_CREAT | O_TRUNC | O_APPEND, 0600);
  if (write(File, "PERFILE2\20\0\0\0\0\0\0", 16) != 16)
    abort();
  struct perf_event_attr Event = {
      .type = PERF_TYPE_SOFTWARE,
      .size = sizeof(Event),
      .config = PERF_COUNT_SW_CPU_CLOCK,
      .sample_period = 1000000,
      .sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME |
                     PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER,
      .sample_id_all = 1,
      .use_clockid = 1,
      .clockid = CLOCK_MONOTONIC,
      .sample_regs_user = MASK,
      .sample_stack_user = StackBytes};
  Size = 8;
  add(&Event, sizeof(Event));
  finish(64);

  pthread_atfork(NULL, NULL, writeFork);
  sigaction(SIGTRAP,
            &(struct sigaction){.sa_sigaction = takeSample,
                                .sa_flags = SA_SIGINFO | SA_RESTART},
            NULL);
  if (getenv("SAMPLE_MALLOC"))
    MallocPeriod = atoi(getenv("SAMPLE_MALLOC"));
}
