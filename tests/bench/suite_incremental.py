"""Builds with nothing changed and with one data file edited, with and without dependencies between sources."""

from edits import edit_build, editing
from harness import Bench
from inputs import generated_project
from peers import ninja_noop


def measure(bench: Bench, authoring: bool) -> None:
    project = generated_project(bench, authoring=authoring)
    ninja = ninja_noop(bench, project)
    size = f"{bench.files:,} files" + ", a tenth with $extends, includes or wildcards" * authoring
    bench.forget_builds()

    ours, peer = bench.compare(bench.noop_build(project), ninja)
    bench.report.faster(f"Nothing changed, {size}", ours.seconds, "ninja no-op", peer.seconds, 4)
    with editing(project) as edit:
        ours, peer = bench.compare(edit_build(bench, project, edit), ninja)
    bench.report.faster(f"One edit, {size}", ours.seconds, "ninja no-op", peer.seconds, 2)


def run(bench: Bench) -> None:
    measure(bench, authoring=False)
    measure(bench, authoring=True)
