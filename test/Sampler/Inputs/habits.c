// Has the habits that a sampler could get in the way of. Each argument names
// one, which works for a while and prints what it has noticed.
#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier)
#include "work.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <threads.h>
#include <ucontext.h>
#include <unistd.h>

#define HABIT __attribute__((noinline, disable_tail_calls))
enum { Spell = 60000 };

static void *toil(void *Unused) { return work(Spell), Unused; }

static void inThread(void *(*Function)(void *), size_t StackSize) {
  pthread_attr_t Attributes;
  pthread_t Thread;
  pthread_attr_init(&Attributes);
  pthread_attr_setstacksize(&Attributes, StackSize);
  pthread_create(&Thread, &Attributes, Function, NULL);
  pthread_join(Thread, NULL);
}

HABIT void waits(void) {
  static char Large[8 << 20];
  int Zero = open("/dev/zero", O_RDONLY), Upsets = 0;
  for (long End = threadMicroseconds() + 2 * Spell;
       threadMicroseconds() < End;) {
    work(300);
    const struct timespec Short = {0, 20000};
    Upsets += ppoll(NULL, 0, &Short, NULL) != 0;
    Upsets += read(Zero, Large, sizeof(Large)) != sizeof(Large);
  }
  errno = EDOM;
  work(Spell);
  printf("%d calls were cut short, errno is %d\n", Upsets, errno);
}

HABIT void resets(void) {
  int Handled = 0;
  for (int Signal = 1; Signal < NSIG; ++Signal) {
    sighandler_t Old = signal(Signal, SIG_DFL);
    Handled += Old != SIG_DFL && Old != SIG_IGN && Old != SIG_ERR;
  }
  work(Spell);
  printf("%d signals had handlers\n", Handled);
}

HABIT void blocks(void) {
  sigset_t All, Before, Pending;
  sigfillset(&All);
  sigprocmask(SIG_SETMASK, &All, &Before);
  work(Spell);
  sigpending(&Pending);
  struct signalfd_siginfo Info;
  const struct timespec Short = {0, 1000000};
  printf("pending %d, waited for %d, read %zd\n", !sigisemptyset(&Pending),
         sigtimedwait(&All, NULL, &Short),
         read(signalfd(-1, &All, SFD_NONBLOCK), &Info, sizeof(Info)));
  sigprocmask(SIG_SETMASK, &Before, NULL);
}

HABIT void closes(void) {
  int Others = 0;
  for (long End = threadMicroseconds() + Spell; threadMicroseconds() < End;) {
    for (int FD = 3; FD < 1024; ++FD)
      close(FD);
    work(500);
    Others += open("/dev/null", O_RDONLY) != 3;
  }
  printf("%d times another descriptor was open\n", Others);
}

HABIT void fiber(void) { work(Spell); }

// Its stack is smaller than a signal's frame.
HABIT void switches(void) {
  enum { Size = 768, Guard = 1 << 16 };
  char *Room = mmap(NULL, 2 * Guard, PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(Room, Guard, PROT_NONE);
  static ucontext_t Home, Away;
  getcontext(&Away);
  Away.uc_stack = (stack_t){.ss_sp = Room + Guard, .ss_size = Size};
  Away.uc_link = &Home;
  makecontext(&Away, fiber, 0);
  work(1); // The dynamic loader needs more room than that.
  swapcontext(&Home, &Away);
  inThread(toil, PTHREAD_STACK_MIN);
  puts("back from small stacks");
}

static void onOwnStack(int Signal) {
  stack_t Now;
  sigaltstack(NULL, &Now);
  work(Spell / 2);
  printf("signal %d, flags %d, size %zu\n", Signal, Now.ss_flags, Now.ss_size);
}

HABIT void alternates(void) {
  stack_t Old, Sizes[] = {{.ss_size = 8192}, {.ss_size = 1 << 17}};
  sigaction(
      SIGUSR1,
      &(struct sigaction){.sa_handler = onOwnStack, .sa_flags = SA_ONSTACK},
      NULL);
  for (stack_t *New = Sizes; New != Sizes + 2; ++New) {
    New->ss_sp = malloc(New->ss_size);
    sigaltstack(New, &Old);
    printf("before: flags %d, size %zu\n", Old.ss_flags, Old.ss_size);
    raise(SIGUSR1);
  }
  printf("too small: %d\n", sigaltstack(&(stack_t){.ss_size = 1}, NULL));
  sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
  work(Spell);
}

static void forkInHandler(int Signal) {
  if (fork() == 0) {
    work(Spell);
    _exit(Signal);
  }
}

HABIT void forks(void) {
  struct sigaction Action = {.sa_handler = forkInHandler};
  sigfillset(&Action.sa_mask);
  sigaction(SIGUSR2, &Action, NULL);
  raise(SIGUSR2);
  int Status;
  wait(&Status);
  printf("the child ended with %d\n", Status);
}

static void *forever(void *Unused) {
  for (;; pthread_testcancel())
    work(1000);
  return Unused;
}

static int answer(void *Unused) { return toil(Unused), -42; }

// glibc changes the id of each thread by the signal that the sampler borrows.
HABIT void changes(void) {
  pthread_t Thread;
  pthread_create(&Thread, NULL, forever, NULL);
  int Failures = 0, Result = 0;
  for (int I = 0; I < 20; ++I) {
    work(Spell / 20);
    Failures += setuid(getuid()) != 0;
  }
  pthread_cancel(Thread);
  pthread_join(Thread, NULL);
  thrd_t Other;
  thrd_create(&Other, answer, NULL);
  thrd_join(Other, &Result);
  printf("%d failures, and the answer is %d\n", Failures, Result);
}

static _Atomic int IsOver;
HABIT void *stranger(void *Unused) {
  while (!IsOver)
    work(1000);
  work(Spell);
  return Unused;
}

// Starts a thread as a library does that was opened with RTLD_DEEPBIND.
HABIT void bypasses(void) {
  __typeof__(&pthread_create) Create =
      dlsym(dlopen("libc.so.6", RTLD_NOW), "pthread_create");
  pthread_t Thread;
  Create(&Thread, NULL, stranger, NULL);
  work(6 * Spell);
  IsOver = 1;
  pthread_join(Thread, NULL);
  puts("a thread came from libc itself");
}

HABIT void hides(void) {
  const long All = -1;
  work(Spell);
  syscall(SYS_rt_sigprocmask, SIG_BLOCK, &All, NULL, sizeof(All));
  work(5 * Spell);
}

static pid_t Busy;
static _Atomic int Ticks, Elsewhere;
static void onTick(int Signal) {
  Ticks += Signal == SIGPROF;
  Elsewhere += gettid() != Busy;
}
static void *idle(void *Unused) {
  for (;;)
    pause();
  return Unused;
}

HABIT void profiles(void) {
  pthread_t Thread;
  pthread_create(&Thread, NULL, idle, NULL);
  Busy = gettid();
  signal(SIGPROF, onTick);
  setitimer(ITIMER_PROF, &(struct itimerval){{0, 1000}, {0, 1000}}, NULL);
  while (Ticks < 100)
    work(1000);
  setitimer(ITIMER_PROF, &(struct itimerval){0}, NULL);
  printf("its own samples are %s\n", Elsewhere > 10 ? "elsewhere" : "right");
}

static void useMuchStack(int Signal) {
  volatile char Room[1 << 20];
  for (size_t I = sizeof(Room); I; I -= 512)
    Room[I - 1] = (char)Signal;
}

// With no alternate stack, the handler has all of the thread's.
HABIT static void sprawls(void) {
  sigaction(
      SIGUSR2,
      &(struct sigaction){.sa_handler = useMuchStack, .sa_flags = SA_ONSTACK},
      NULL);
  raise(SIGUSR2);
  puts("the handler had room");
}

int main(int Argc, char **Argv) {
#define ROW(Name)                                                              \
  {                                                                            \
    #Name, Name                                                                \
  }
  const struct {
    const char *Name;
    void (*Function)(void);
  } Habits[] = {ROW(waits),  ROW(resets),   ROW(blocks),
                ROW(closes), ROW(switches), ROW(alternates),
                ROW(forks),  ROW(changes),  ROW(profiles), ROW(bypasses), ROW(hides),
                ROW(sprawls)};
  setvbuf(stdout, NULL, _IOLBF, 0);
  for (int I = 1; I < Argc; ++I)
    for (size_t K = 0; K < sizeof(Habits) / sizeof(*Habits); ++K)
      if (strcmp(Argv[I], Habits[K].Name) == 0)
        Habits[K].Function();
  return 7;
}
