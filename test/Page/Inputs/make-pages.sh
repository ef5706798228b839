#!/bin/sh
# Writes the recordings and the pages that test_figures.py and test_use.py open.
set -eu
tests=$(dirname "$0")/../..
for run in engine new gaps namesakes; do
  "$1" "$tests/Inputs/make-engine-recording.py" $run $run
done
jitsight report engine --html report.html
jitsight report namesakes --html namesakes.html
jitsight report --diff engine new --html diff.html
jitsight report --diff engine gaps --html removed.html
jitsight report gaps --jit-only --html gaps.html
jitsight report "$tests/Tool/Inputs/recording" --html "première version.html"
jitsight report engine --time 100- --html empty.html
"$1" "$tests/Inputs/stacks-to-recording.py" "$tests/Views/Inputs/julia.txt" julia
jitsight report julia --html julia.html
jitsight report julia --my-code --html mine.html
