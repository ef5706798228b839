#!/bin/bash
# describe.sh FILE: what an ELF file needs, where it looks, and what it exports.
set -euo pipefail
dynamic() { llvm-readelf -d "$1" | sed -nE "s/.*\(($2)\).*\[(.*)\]/\2/p"; }

echo "needs: $(dynamic "$1" NEEDED | grep -v ^ld-linux | LC_ALL=C sort | xargs)."
echo "looks in: $(dynamic "$1" 'RPATH|RUNPATH')."
echo "exports: $(llvm-nm -D --defined-only -j "$1" | LC_ALL=C sort | xargs)."
