"""What a suite works with: its settings, and a fair way to time programs against each other."""

import json
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Callable, Sequence

from report import Report, show

ROOT = Path(__file__).resolve().parents[2]
Command = Sequence[str | Path]


class BenchError(Exception):
    """A program failed or did other work than the row claims, so its time would mean nothing."""


@dataclass(frozen=True)
class Result:
    seconds: float
    stdout: str
    memory: float = 0  # Peak resident bytes, from run_for_memory and Bench.compare.


@dataclass(frozen=True)
class Contender:
    name: str
    command: Command
    prepare: Callable[[], object] = lambda: None  # Before each run, and not timed.
    check: Callable[[str], bool] = lambda stdout: True  # Whether the run did the work in question.
    cwd: Path | None = None


def run(command: Command, cwd: Path | None = None) -> Result:
    """Runs a program once, and raises BenchError unless it succeeds."""
    with tempfile.TemporaryFile() as out, tempfile.TemporaryFile() as err:
        start = time.perf_counter()
        process = subprocess.Popen(command, cwd=cwd, stdin=subprocess.DEVNULL, stdout=out, stderr=err)
        process.wait()
        seconds = time.perf_counter() - start
        out.seek(0)
        err.seek(0)
        if process.returncode:
            said = (out.read()[-1000:] + err.read()[-2000:]).decode(errors="replace")
            raise BenchError(f"{' '.join(map(str, command))} ended with {process.returncode}:\n{said}")
        return Result(seconds, out.read().decode(errors="replace"))


def run_for_memory(command: Command, cwd: Path | None = None) -> Result:
    """Goes through GNU time, since Linux would count this driver's own memory against a direct child."""
    with tempfile.NamedTemporaryFile() as kibibytes:
        result = run(["time", "--format=%M", "--output", kibibytes.name, *command], cwd)
        return replace(result, memory=int(kibibytes.read()) * 1024)


def remove(*paths: Path) -> None:
    for path in paths:
        if path.is_dir():
            shutil.rmtree(path)
        else:
            path.unlink(missing_ok=True)


def size_of(path: Path) -> int:
    """The bytes in a file, or in all the files under a folder."""
    return sum(file.stat().st_size for file in (path, *path.rglob("*")) if file.is_file())


def jobs(stdout: str) -> dict[str, int]:
    """The counts `run`, `cached` and `failed` that `assetc build --json` printed."""
    return json.loads(stdout)["jobs"]


def dev(*arguments: str) -> None:
    """dev("need", PACKAGE...) installs a suite's peers, and dev("build", TARGET...) compiles its programs."""
    subprocess.run([ROOT / "dev", *arguments], stdout=sys.stderr, check=True)


@dataclass(frozen=True)
class Bench:
    assetc: Path
    inputs: Path  # Kept between runs. See inputs.py.
    scratch: Path  # Empty at the start of each suite, and removed after it.
    files: int
    runs: int
    report: Report

    def compare(self, *contenders: Contender, runs: int | None = None) -> list[Result]:
        """Each contender's median time, peak memory and last output.

        They take turns, so that a busy moment of the machine hits all alike. An untimed first round warms
        the page cache and gives the memory.
        """
        samples: list[list[Result]] = [[] for _ in contenders]
        for runner in [run_for_memory] + [run] * (runs or self.runs):
            for contender, results in zip(contenders, samples):
                contender.prepare()
                os.sync()  # Or this run would pay for writing out the files of the last one.
                results.append(runner(contender.command, contender.cwd))
                if not contender.check(results[-1].stdout):
                    raise BenchError(f"{contender.name} did other work: {results[-1].stdout[:500]}")
        return [summarize(contender.name, results) for contender, results in zip(contenders, samples)]

    def build_command(self, project: Path, *arguments: str) -> Command:
        """Builds into the scratch folder, with the cache on."""
        places: Command = ["-o", self.scratch / "out", "--cache", self.scratch / "cache"]
        return [self.assetc, "build", project, *places, "--json", *arguments]

    def output(self, platform: str = "generic") -> Path:
        """The build that build_command writes."""
        return self.scratch / "out" / platform

    def forget_builds(self) -> None:
        remove(self.scratch / "out", self.scratch / "cache")

    def cold_build(self, project: Path, *arguments: str) -> Contender:
        command = self.build_command(project, *arguments)
        return Contender("assetc, cold", command, self.forget_builds, lambda out: jobs(out)["run"] > 0)

    def noop_build(self, project: Path, *arguments: str) -> Contender:
        """Builds the project now, and returns the build that then has nothing to do."""
        command = self.build_command(project, *arguments)
        run(command)
        return Contender("assetc, no-op", command, check=lambda out: jobs(out)["run"] == 0)


def summarize(name: str, results: list[Result]) -> Result:
    times = [result.seconds for result in results[1:]]
    summary = Result(statistics.median(times), results[-1].stdout, results[0].memory)
    spread = f"{show(min(times), 's')} to {show(max(times), 's')}"
    print(f"  {name}: {show(summary.seconds, 's')} ({spread}), {show(summary.memory, 'B')}", file=sys.stderr)
    return summary
