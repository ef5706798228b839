#!/bin/bash
# complete.sh SCRIPT WORD...: what Tab offers for the last of jitsight's words.
# shellcheck source=/dev/null
source "$1"
COMP_WORDS=(jitsight "${@:2}")
COMP_CWORD=$(($# - 1))
_jitsight jitsight "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
for word in "${COMPREPLY[@]}"; do printf '%s\n' "$word"; done
