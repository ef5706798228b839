#!/bin/sh
# falls-back.sh COMMAND...: prints the command's output and status, the images
# that it left, and the perf map of its process, which is then removed.
rm -rf jitted-*
sh -c 'echo $$ > pid; rm -f /tmp/perf-$$.map; exec "$@"' sh "$@" > output 2> errors
echo "status $?" | cat errors output -
find . -name 'image-*.so'
map=/tmp/perf-$(cat pid).map
cat "$map" && rm "$map"
