#!/usr/bin/env bash
# usage: complete.bash SHARE LINE. Prints what Tab offers at the end of LINE.
# shellcheck source=/dev/null
source "$1/bash-completion/completions/assetc"
read -ra COMP_WORDS <<<"$2"
COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
_assetc assetc "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
echo "${COMPREPLY[@]}"
