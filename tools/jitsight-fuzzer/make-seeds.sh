#!/bin/sh
# Makes the first inputs of a fuzzer.
# usage: make-seeds.sh names FOLDER
#        make-seeds.sh objects CLANG FOLDER
set -eu
here=$(dirname "$0")

if [ "$1" = names ]; then
  mkdir "$2"
  count=0
  while read -r symbol; do
    count=$((count + 1))
    printf %s "$symbol" >"$2/$count"
  done <"$here/symbols.txt"
  exit
fi

clang=$2 folder=$3 inputs=$here/../../unittests/Object/Inputs
mkdir "$folder"
# compile NAME CPU FILE FLAG...
compile() {
  name=$1 cpu=$2 file=$3
  shift 3
  # The same bytes wherever the checkout is.
  "$clang" --driver-mode=gcc --target="$cpu-linux-gnu" -Qunused-arguments -O2 \
    -fdebug-compilation-dir=/src -ffile-prefix-map="$inputs=." "$@" \
    -c "$inputs/$file" -o "$folder/$name"
}
bare="-fno-asynchronous-unwind-tables -fno-unwind-tables"
compile rare x86_64 rare.s -gdwarf-3
compile dwarf5 x86_64 sample.c -gline-tables-only -fexceptions -fsanitize=kcfi
compile prefixes x86_64 sample.c -fsanitize=function -fsanitize-trap=function
# shellcheck disable=SC2086
{
  compile dwarf64 x86_64 sample.c -gdwarf-4 -gdwarf64 -gline-tables-only $bare
  compile compressed aarch64 sample.c -gline-tables-only -gz=zlib $bare \
    -fsanitize=kcfi
}
