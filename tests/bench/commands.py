"""Each command of assetc on one project, and the table of how they grow from size to size."""

from contextlib import contextmanager
from pathlib import Path
from typing import Callable, Iterator

from harness import Bench, Contender, Result, jobs, remove
from report import show

Timings = dict[str, Result]


@contextmanager
def appending(path: Path) -> Iterator[Callable[[], None]]:
    """Gives a function that adds a blank to a file, which changes its hash and is undone afterwards."""
    size = path.stat().st_size

    def edit() -> None:
        with open(path, "ab") as file:
            file.write(b" ")

    try:
        yield edit
    finally:
        with open(path, "ab") as file:
            file.truncate(size)


def time_commands(bench: Bench, project: Path, edited: str, asked: str, extract: bool = True) -> Timings:
    """`edited` is a copied file, whose product an edit changes. `asked` is the asset for `deps` and `cat`."""
    new, old, made = bench.output(), bench.scratch / "old", bench.scratch / "made"
    timings: Timings = {}

    def measure(name: str, contender: Contender) -> None:
        (timings[name],) = bench.compare(contender)

    def command(name: str, *arguments: str | Path) -> None:
        measure(name, Contender(name, [bench.assetc, *arguments], lambda: remove(made)))

    measure("build, cold", bench.cold_build(project))
    measure("build, nothing changed", bench.noop_build(project))
    places = ["--project", str(project), "--cache", str(bench.scratch / "cache")]
    command("deps", "deps", *places)
    command("deps --why", "deps", *places, asked, "--why")
    command("deps --reverse", "deps", *places, asked, "--reverse")
    command("deps, the whole graph", "deps", *places, "--depth", "1000000", "--json")
    remove(old)
    old.mkdir()
    for file in new.iterdir():
        (old / file.name).hardlink_to(file)
    with appending(project / edited) as edit:
        build = bench.build_command(project)
        measure("build, one edit", Contender("one edit", build, edit, lambda out: jobs(out)["run"] == 1))
    command("ls --json", "ls", new, "--json")
    command("cat", "cat", new, asked)
    command("verify", "verify", new)
    command("diff", "diff", old, new)
    command("patch", "patch", old, new, "-o", made)
    command("report", "report", new, "-o", made)
    command("header", "header", new)
    if extract:
        command("extract", "extract", new, made)
    command("cache stats", "cache", "stats", "--cache", bench.scratch / "cache")
    command("cache gc", "cache", "gc", "--cache", bench.scratch / "cache")
    remove(old, made)
    bench.forget_builds()
    return timings


def report_growth(bench: Bench, title: str, sizes: dict[str, Timings]) -> None:
    """A row for each command. The last size is ten times the one before it."""
    for name in next(iter(sizes.values())):
        results = {size: timings[name] for size, timings in sizes.items() if name in timings}
        small, large = list(results.values())[-2:]
        time, memory = large.seconds / small.seconds, large.memory / small.memory
        bench.report.add(
            f"{title}: {name}",
            "; ".join(
                f"{size}: {show(at.seconds, 's')}, {show(at.memory, 'B')}" for size, at in results.items()
            ),
            ratio=f"time {time:.1f}x, memory {memory:.1f}x",
            target="at most 12x",
            met=max(time, memory) <= 12,
        )
