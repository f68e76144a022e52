"""Builds of a project of ten files, where starting up is all the work."""

from harness import Bench
from inputs import generated_project
from peers import mksquashfs, ninja_noop


def run(bench: Bench) -> None:
    project, runs = generated_project(bench, files=10), bench.runs * 5
    squash = mksquashfs(project, bench.scratch / "peer.sqfs")
    ours, peer = bench.compare(bench.cold_build(project), squash, runs=runs)
    bench.report.faster("Cold build, 10 files", ours.seconds, "mksquashfs", peer.seconds, None)
    ours, peer = bench.compare(bench.noop_build(project), ninja_noop(bench, project), runs=runs)
    bench.report.faster("Nothing changed, 10 files", ours.seconds, "ninja no-op", peer.seconds, None)
