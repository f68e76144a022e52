"""A cold build of the generated project: time, memory and output size."""

from harness import Bench, size_of
from inputs import generated_project
from peers import mksquashfs, zip_size


def run(bench: Bench) -> None:
    project = generated_project(bench)
    ours, peer = bench.compare(bench.cold_build(project), mksquashfs(project, bench.scratch / "peer.sqfs"))
    work = f"Cold build, {bench.files:,} files"
    bench.report.faster(work, ours.seconds, "mksquashfs", peer.seconds, 2)
    bench.report.under(f"{work}: memory", ours.memory, 400e6, "B")
    bench.report.at_most(f"{work}: size", size_of(bench.output()), "zip", zip_size(bench, project), 0.6, "B")
