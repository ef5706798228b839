#!/bin/sh
# Runs a fuzzer so that one build always tries the same inputs.
# usage: run.sh FUZZER FOLDER FLAG...
#
# FOLDER has the seeds. The last line is a checksum of the inputs that were
# kept, by which two runs can be compared.
set -eu
fuzzer=$1 folder=$2
shift 2

# A folder's order depends on the file system. -reload goes by the clock, and
# -use_cmp would copy addresses into the inputs.
seeds=$(find "$folder" -type f | LC_ALL=C sort | paste -sd,)
mkdir "$folder/kept"
"$fuzzer" -seed=1 -reload=0 -use_cmp=0 ${seeds:+"-seed_inputs=$seeds"} \
  -timeout=10 -malloc_limit_mb=16 -verbosity=0 -print_funcs=0 \
  -print_final_stats=1 "$@" "$folder/kept"
find "$folder/kept" -type f | LC_ALL=C sort | cksum
