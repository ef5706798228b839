// The text of a host's variable labels each object, whatever it points to.
//
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %clang -shared -fPIC %s -o statement.so
// RUN: %clang -O1 -fPIC -c %inputs/small.c
// DEFINE: %{run} = env LD_PRELOAD="%plugin ./statement.so" JITSIGHT_STATS_FILE=stats.json \
// DEFINE:   JITSIGHT=stats llvm-jitlink small.o > out 2>&1 && cat out stats.json \
// DEFINE:   | FileCheck %s --implicit-check-not=warning --check-prefix
// RUN: export JITSIGHT_LABEL_FROM=' Statement'
//
// RUN: TEXT=$'select "größe"\r\n\t from t ' %{run} PLAIN
// PLAIN: "label": "select \"größe\" from t",
//
// RUN: TEXT=$(printf 'é%%.0s' {1..2000}) %{run} LONG
// LONG: "label": "{{(é)+}}... #{{[0-9a-f]{8}"}},
// RUN: grep -m1 -o '"label": "[^"]*"' stats.json | wc -c | grep -x 1035
//
// RUN: TEXT=edge %{run} EDGE
// EDGE: "label": "edge",
// RUN: for text in null wild endless; do TEXT=$text %{run} NONE || exit; done
// NONE: "label": "",
//
// RUN: JITSIGHT_LABEL_FROM=Missing %{run} MISSING
// MISSING: warning: label-from: no program or library exports 'Missing'; code gets no label from it
// RUN: for name in Count PerThread puts; do JITSIGHT_LABEL_FROM=$name %{run} OTHER || exit; done
// OTHER: warning: label-from: '{{.*}}' is not a global variable of type char *

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

const char *Statement;
int Count;
__thread const char *PerThread;

__attribute__((constructor)) static void setStatement(void) {
  const char *Text = getenv("TEXT") ? getenv("TEXT") : "null";
  char *Hole = mmap(NULL, 2 * getpagesize(), PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  Hole += getpagesize();
  mprotect(Hole, getpagesize(), PROT_NONE);
  Statement = !strcmp(Text, "null")      ? NULL
              : !strcmp(Text, "wild")    ? Hole
              : !strcmp(Text, "edge")    ? memcpy(Hole - 5, Text, 5)
              : !strcmp(Text, "endless") ? memcpy(Hole - 7, Text, 7)
                                         : Text;
}
