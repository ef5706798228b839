// Dies of SIGSEGV, after it has logged what a kernel would.
// doomed main|thread|child|native: where the fault is said to be.
#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier)
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#line 100
__attribute__((noinline)) int fetch(const int *From) { return *From; }

static void *logFault(void *Address) {
  FILE *Log = fopen("log", "a");
  fprintf(Log, "6,1,1,-;lli[%d]: segfault at 0 ip %016lx sp 0 error 4\n",
          gettid(), (unsigned long)Address);
  fclose(Log);
  return NULL;
}

int main(int Argc, char **Argv) {
  const char *Where = Argv[Argc - 1];
  pthread_t Thread;
  if (strcmp(Where, "thread") == 0) {
    pthread_create(&Thread, NULL, logFault, fetch);
    pthread_join(Thread, NULL);
  } else if (strcmp(Where, "child") == 0) {
    if (fork() == 0)
      _exit(logFault(fetch) != NULL);
    wait(NULL);
  } else {
    logFault(strcmp(Where, "native") == 0 ? (void *)abort : (void *)fetch);
  }
  signal(SIGSEGV, SIG_DFL);
  return raise(SIGSEGV);
}
