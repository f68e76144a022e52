"""Measures assetc beside its peers, and prints each ratio against its target as a Markdown table.

A suite is a file suite_NAME.py in this folder with a docstring and a function run(bench). One that sets
OPT_IN = True runs only when it is named. A missed target is reported, and does not change the exit code.
"""

import argparse
import importlib
import os
import platform
import subprocess
import sys
import tempfile
from pathlib import Path
from types import ModuleType

from harness import ROOT, Bench, BenchError
from report import Report


def find_suites() -> dict[str, ModuleType]:
    paths = sorted(Path(__file__).parent.glob("suite_*.py"))
    return {path.stem.removeprefix("suite_"): importlib.import_module(path.stem) for path in paths}


def is_opt_in(suite: ModuleType) -> bool:
    return getattr(suite, "OPT_IN", False)


def parse_arguments(suites: dict[str, ModuleType]) -> argparse.Namespace:
    listing = "".join(
        f"\n  {name:12} {(suite.__doc__ or name).splitlines()[0]}{' Only when named.' * is_opt_in(suite)}"
        for name, suite in suites.items()
    )
    parser = argparse.ArgumentParser(
        prog="./dev bench",
        description=__doc__,
        epilog="suites:" + listing,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = parser.add_argument
    add("suites", nargs="*", metavar="SUITE")
    add("--runs", type=int, default=5, metavar="N", help="timed runs of each program (default: 5)")
    add("--files", type=int, default=100_000, metavar="N", help="generated files (default: 100000)")
    add("--inputs", type=Path, default=ROOT / "build/bench", metavar="DIR", help="keeps inputs between runs")
    add("--assetc", type=Path, default=ROOT / "build/release/assetc", metavar="FILE", help="the binary")
    args = parser.parse_args()
    for name in args.suites:
        if name not in suites:
            parser.error(f"there is no suite '{name}'; there are {', '.join(suites)}")
    if args.runs < 1 or args.files < 10:
        parser.error("--runs must be at least 1, and --files at least 10")
    return args


def main() -> int:
    suites = find_suites()
    args = parse_arguments(suites)
    args.inputs.mkdir(parents=True, exist_ok=True)
    report, failed = Report(), False
    for name in args.suites or [name for name, suite in suites.items() if not is_opt_in(suite)]:
        print(f"== {name}", file=sys.stderr)
        with tempfile.TemporaryDirectory(prefix="bench-", dir=args.inputs.resolve()) as scratch:
            inputs, assetc = args.inputs.resolve(), args.assetc.resolve()
            try:
                suites[name].run(Bench(assetc, inputs, Path(scratch), args.files, args.runs, report))
            except (BenchError, OSError, subprocess.CalledProcessError) as error:
                print(f"bench: error: suite {name}: {error}", file=sys.stderr)
                failed = True
    cores = len(os.sched_getaffinity(0))
    print(
        f"\n{cores} cores, {platform.machine()}, warm page cache, medians of {args.runs} interleaved runs\n"
    )
    print(report.table())
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
