"""Every command on 10 files, and on a tenth, one and ten times --files. By default it takes 10 GB of disk."""

from commands import Timings, report_growth, time_commands
from harness import Bench
from inputs import generated_project

OPT_IN = True


def run(bench: Bench) -> None:
    sizes: dict[str, Timings] = {}
    for files in (10, bench.files // 10, bench.files, bench.files * 10):
        project = generated_project(bench, files)
        texture = str(min((project / "Textures/d00000").iterdir()).relative_to(project))
        # Making and deleting a million files takes minutes, nearly all of them the file system's.
        sizes[f"{files:,}"] = time_commands(bench, project, texture, texture, extract=files <= bench.files)
    report_growth(bench, "Files", sizes)
