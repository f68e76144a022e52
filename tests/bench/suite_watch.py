"""From saving a file to the published build, under --watch."""

import json
import statistics
import subprocess
import time

from edits import editing
from harness import Bench, BenchError
from inputs import generated_project


def run(bench: Bench) -> None:
    project = generated_project(bench)
    (noop,) = bench.compare(bench.noop_build(project))
    command = bench.build_command(project, "--watch")
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as watcher, editing(project) as edit:
        try:
            assert watcher.stdout is not None
            watcher.stdout.readline()
            times = []
            for _ in range(2 * bench.runs + 1):
                time.sleep(0.5)
                start = time.perf_counter()
                edit()
                report = json.loads(watcher.stdout.readline())
                times.append(time.perf_counter() - start)
                if report["jobs"]["run"] != 1 or report["platforms"][0]["packs_written"] != 1:
                    raise BenchError(f"the watcher did other work: {report}")
        finally:
            watcher.terminate()
    work = f"Save to published under --watch, {bench.files:,} files"
    bench.report.at_most(work, statistics.median(times), "our no-op", noop.seconds, 0.5, "s")
