#!/usr/bin/env -S zsh -f
# usage: complete.zsh SHARE LINE. Prints what Tab makes of LINE, which zsh does only in a terminal.
zmodload zsh/zpty
export SHARE=$1 TERM=vt100
zpty shell zsh -fi
zpty -w shell 'fpath+=($SHARE/zsh/vendor-completions); autoload compinit; compinit -uD; bindkey -e; echo ready$?'
zpty -r shell output '*ready0*'
zpty -w shell "$2"$'\t\C-Aecho \C-E; echo done$?'
zpty -r shell output '*done0*'
print -r -- $output
zpty -d shell
