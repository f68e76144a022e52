"""Runs clang-tidy on the C++ files whose names come on stdin.

clang-tidy spends most of its time in system headers, so BUILD is a unity build, where a target reads them
once. A file that no target compiles is checked alone, with the flags of its nearest neighbour.
"""

import argparse
import json
import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
# One line of ours around the whole of Catch2's implementation.
SKIPPED = {ROOT / "tests/support/main.cpp"}


def members(unit: Path) -> set[Path]:
    """The source files that a translation unit stands for."""
    if unit.parent.name != "Unity":
        return {unit}
    return {Path(name).resolve() for name in re.findall(r'#include "(.*)"', unit.read_text())}


def choose_units(build: Path, wanted: set[Path]) -> dict[Path, set[Path]]:
    commands = json.loads((build / "compile_commands.json").read_text())
    known = {unit: members(unit) for unit in (Path(command["file"]).resolve() for command in commands)}
    units, left = {}, set(wanted)
    for unit, sources in sorted(known.items(), key=lambda item: -len(item[1])):
        if sources & left:
            units[unit] = sources
            left -= sources
    return units | {source: {source} for source in left}


def check(build: Path, unit: Path, sources: set[Path]) -> bool:
    # To clang-tidy the members of a unity file are headers, which it reports only if this pattern says so.
    ours = re.sub(r"([][.+*?(){}|^$\\])", r"\\\1", str(ROOT)) + "/(examples|include|runtime|src|tests)/"
    command = ["clang-tidy", "--quiet", f"-p={build}", f"--config-file={ROOT}/.clang-tidy"]
    command += [f"--header-filter={ours}", "--extra-arg=-Wno-unknown-warning-option"]
    # For the files that no target compiles, whose neighbour may be any file at all.
    command += [f"--extra-arg=-I{ROOT / folder}" for folder in ("include", "runtime", "src")]
    command += ["--extra-arg=-std=gnu++20"]
    start = time.monotonic()
    result = subprocess.run([*command, unit], capture_output=True, text=True, errors="replace")
    more = f" and {len(sources) - 1} more" if len(sources) > 1 else ""
    report = f"clang-tidy {time.monotonic() - start:3.0f} s  {min(sources).relative_to(ROOT)}{more}\n"
    print(report + (result.stdout + result.stderr if result.returncode else ""), end="", flush=True)
    return result.returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, metavar="BUILD")
    parser.add_argument("--jobs", type=int, default=1)
    args = parser.parse_args()

    wanted = {Path(name).resolve() for name in sys.stdin.read().splitlines() if name.endswith(".cpp")}
    units = choose_units(args.build, wanted - SKIPPED)
    if not units:
        parser.error("no .cpp file was named")
    largest_first = sorted(units, key=lambda unit: -sum(path.stat().st_size for path in units[unit]))
    with ThreadPoolExecutor(args.jobs) as pool:
        passed = list(pool.map(lambda unit: check(args.build, unit, units[unit]), largest_first))
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
