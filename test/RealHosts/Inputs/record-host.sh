#!/bin/sh
# record-host.sh PYTHON INPUTS FUNCTION COMMAND...: runs the command alone, and
# then under `jitsight record`. Fails unless its output and exit status are the
# same, and its JIT code has names and whole stacks. FUNCTION is a pattern for
# one of those names.
python=$1 inputs=$2 function=$3
shift 3
"$@" > without.txt
echo "status $?" >> without.txt
jitsight record -- "$@" > with.txt 2> table.txt
echo "status $?" >> with.txt
diff without.txt with.txt >&2 || exit
grep 'not recorded' table.txt >&2 && exit 1
cat with.txt
jitsight report --folded | "$python" "$inputs/whole-and-named.py" "$function"
