"""Time and memory at ten times the files, which by default takes 5 GB of disk."""

from dataclasses import replace

from harness import Bench, Contender
from inputs import generated_project

OPT_IN = True


def run(bench: Bench) -> None:
    # Each size has its own output and cache, so that the two can take turns.
    sizes = [replace(bench, files=n, scratch=bench.scratch / str(n)) for n in (bench.files * 10, bench.files)]

    def measure(title: str, contenders: list[Contender]) -> None:
        large, small = bench.compare(*contenders)
        work, peer = f"{title}, {sizes[0].files:,} files", f"{sizes[1].files:,} files"
        bench.report.at_most(work, large.seconds, peer, small.seconds, 12, "s")
        bench.report.at_most(f"{work}: memory", large.memory, peer, small.memory, 12, "B")

    measure("Cold build", [size.cold_build(generated_project(size)) for size in sizes])
    measure("Nothing changed", [size.noop_build(generated_project(size)) for size in sizes])
