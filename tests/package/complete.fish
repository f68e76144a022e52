#!/usr/bin/env -S fish --no-config
# usage: complete.fish SHARE LINE. Prints what Tab offers at the end of LINE.
source $argv[1]/fish/vendor_completions.d/assetc.fish
complete --do-complete $argv[2]
true
