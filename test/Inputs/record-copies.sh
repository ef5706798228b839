#!/bin/sh
# record-copies.sh PLUGIN COMMAND...: makes a jitsight-recording whose perf.data
# still has the copies of the stack, so that perf can unwind them too. Exits as
# the command does.
plugin=$1 inputs=$(cd "$(dirname "$0")" && pwd) folder=$PWD/jitsight-recording
shift
rm -rf "$folder" && mkdir -p "$folder/jit" || exit
echo '{"format": "jitsight-recording", "version": 2}' > "$folder/recording.json"
LD_PRELOAD=$plugin JITSIGHT=jitdump,image JITSIGHT_ADD=unwind JITSIGHT_DIR=$folder/jit \
  sh "$inputs/record.sh" -k 1 --call-graph dwarf,65528 "$@"
status=$?
mv perf.data "$folder" && jitsight report --top 3 || exit 99
exit $status
