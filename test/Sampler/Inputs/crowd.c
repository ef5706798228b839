// crowd threads|processes|mixed ROUNDS WIDTH MICROSECONDS: in each round, so
// many work at once for so long. Mixed threads work one after the other, and a
// long one follows them. Without arguments, one thread works three times as
// long as another. Prints the milliseconds of CPU time that all of it took.
#include "work.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static void *run(void *Length) {
  prctl(PR_SET_NAME, (long)Length > 200000 ? "long" : "short");
  work((long)Length);
  return NULL;
}

static long used(int Who) {
  struct rusage Used;
  getrusage(Who, &Used);
  return (Used.ru_utime.tv_sec + Used.ru_stime.tv_sec) * 1000 +
         (Used.ru_utime.tv_usec + Used.ru_stime.tv_usec) / 1000;
}

int main(int Argc, char **Argv) {
  pthread_t Threads[64];
  if (Argc < 5) {
    pthread_create(&Threads[0], NULL, run, (void *)150000);
    pthread_create(&Threads[1], NULL, run, (void *)450000);
    pthread_join(Threads[0], NULL);
    pthread_join(Threads[1], NULL);
  }
  for (long Round = Argc < 5 ? 0 : strtol(Argv[2], NULL, 10); Round; --Round) {
    long Width = strtol(Argv[3], NULL, 10), Length = strtol(Argv[4], NULL, 10);
    if (Argv[1][0] == 'm') {
      for (int I = 0; I <= Width; ++I) {
        pthread_create(Threads, NULL, run, (void *)(I < Width ? Length : 210000));
        pthread_join(Threads[0], NULL);
      }
      continue;
    }
    for (int I = 0; I < Width; ++I)
      if (Argv[1][0] == 't')
        pthread_create(&Threads[I], NULL, run, (void *)Length);
      else if (fork() == 0)
        _exit(run((void *)Length) != NULL);
    for (int I = 0; I < Width; ++I)
      Argv[1][0] == 't' ? pthread_join(Threads[I], NULL) : wait(NULL);
  }
  printf("%ld\n", used(RUSAGE_SELF) + used(RUSAGE_CHILDREN));
  return 0;
}
