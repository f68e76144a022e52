#!/usr/bin/env bash
# usage: run.sh PACKAGE.deb [full]
# Uses assetc as another project would, in a temporary folder: from the unpacked package, and through
# FetchContent of a git URL. With `full`, FetchContent compiles the tool too.
set -euo pipefail
deb=$(realpath "$1")
checkout=$(realpath "$(dirname "$0")/../..")
scratch=$(mktemp -d -t 'assetc package.XXXXXX') # With a blank, as people's folders have.
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

fail() {
  cat log
  echo "FAILED: $*"
  exit 1
}
quietly() { "$@" >log 2>&1 || fail "$*"; }
refused() { ! "$@" >log 2>&1 || fail "this should not have worked: $*"; }
said() { grep -qF -- "$1" log || fail "expected to see: $1"; }
never_said() { ! grep -qF -- "$1" log || fail "did not expect to see: $1"; }

walks_the_village() {
  quietly "$1/village" "$1/village_assets/generic"
  said 'Textures/thatch.png'
  said 'Tin lantern, worth 12 coins'
}

echo "The package holds the tool, the SDK and a sound man page"
dpkg-deb -x "$deb" root
prefix=$scratch/root/usr
quietly dpkg-deb --field "$deb" Depends
said libzstd1
quietly "$prefix/bin/assetc" --version
quietly c++ -std=c++20 -fsyntax-only -I "$prefix/include" -x c++ - <<<'#include <assetc/builder.h>'
quietly mandoc -T lint -W error "$prefix/share/man/man1/assetc.1"
quietly mandoc -T html "$prefix/share/man/man1/assetc.1"
said '--namespace'

echo "Each shell completes commands, options and choices"
press_tab() { quietly timeout 60 "$checkout/tests/package/complete.$shell" "$prefix/share" "assetc $1"; }
for shell in bash zsh fish; do
  press_tab 'hea'
  said header
  press_tab 'header --emb'
  said --embed
  press_tab 'build --emb'
  never_said --embed
  press_tab 'completions fis'
  said fish
done

echo "The example builds from find_package, with Make, and loads its assets"
cp -r "$checkout/examples/village" .
quietly cmake -S village -B found -G 'Unix Makefiles' -DCMAKE_PREFIX_PATH="$prefix"
quietly cmake --build found --parallel
walks_the_village found

echo "A custom builder compiles against the package, and the stock tool loads it"
cp -r "$checkout/examples/custom_builder" .
quietly cmake -S custom_builder -B custom_builder/build/plugin -DCMAKE_PREFIX_PATH="$prefix"
quietly cmake --build custom_builder/build/plugin
quietly "$prefix/bin/assetc" build custom_builder --strict
quietly "$prefix/bin/assetc" cat custom_builder/build/generic Dialogue/ferryman.dialogue
said 'Evening to you.'
quietly "$prefix/bin/assetc" ls custom_builder/build/generic
said Voices/evening.wav
never_said Voices/unused.wav

# A repository of the working tree, so that changes are tested before they are committed.
git init -q --bare assetc.git
snapshot=(git -C "$checkout" --git-dir "$scratch/assetc.git" --work-tree . -c user.name=test -c user.email=test@invalid)
quietly "${snapshot[@]}" add --all
quietly "${snapshot[@]}" -c commit.gpgsign=false commit -m Snapshot
mkdir game
cat >game/CMakeLists.txt <<END
cmake_minimum_required(VERSION 3.22)
project(game LANGUAGES CXX)
include(FetchContent)
FetchContent_Declare(assetc GIT_REPOSITORY "file://$scratch/assetc.git" GIT_TAG HEAD)
FetchContent_MakeAvailable(assetc)
add_subdirectory(../village village)

add_executable(firmware firmware.cpp)
target_compile_options(firmware PRIVATE -Wall -Wextra -Wpedantic -Werror)
target_link_libraries(firmware PRIVATE assetc::archive)
assetc_add_assets(firmware PROJECT ../village PLATFORM handheld HEADER ids.h EMBED NAMESPACE game::art)
END
cat >game/firmware.cpp <<'END'
#include <cstdio>
#include "ids.h"
int main() {
  assetc::Archive archive;
  assetc::Entry entry;
  static char bytes[4096];
  return game::art::OpenEmbedded(&archive) != assetc::Status::kOk ||
         archive.Find(game::art::kItemsBreadJson, &entry) != assetc::Status::kOk ||
         archive.Read(entry, bytes, sizeof bytes) != assetc::Status::kOk ||
         std::fwrite(bytes, 1, entry.size, stdout) != entry.size;
}
END

echo "A cross build fetches the runtime, and runs the assetc on the PATH"
PATH=$prefix/bin:$PATH quietly cmake -S game -B cross -G Ninja -DCMAKE_SYSTEM_NAME=Linux
quietly cmake --build cross
never_said assetc_cli
walks_the_village cross/village
quietly cross/firmware
said 'Rye loaf'

echo "Nothing is compiled again until an asset changes, and then only the embedded build"
quietly cmake --build cross
never_said 'Building CXX'
sed -i 's/Rye loaf/Oat cake/' village/assets/Items/bread.json
quietly cmake --build cross
never_said firmware.cpp
quietly cross/firmware
said 'Oat cake'

echo "Code that names a renamed asset stops compiling"
mv village/assets/Items/{bread,cake}.json
refused cmake --build cross
said Items/bread.json
sed -i 's/bread.json/cake.json/' village/assets/Scenes/cellar.scene
refused cmake --build cross
said kItemsBreadJson

echo "ASSETC_EXECUTABLE spares a native build the tool"
quietly cmake -S game -B native -G Ninja -DASSETC_EXECUTABLE="$prefix/bin/assetc"
quietly cmake --build native --target village_assets
never_said 'Building CXX'
quietly "$prefix/bin/assetc" verify native/village/village_assets/generic

if [[ ${2:-} == full ]]; then
  echo "With no assetc at hand, FetchContent compiles one"
  quietly cmake -S game -B whole -G Ninja
  quietly cmake --build whole --target village
  walks_the_village whole/village
fi
