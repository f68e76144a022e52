"""Widelands for mobile: a second checkout with a warm nginx, and the balance of 2, 8 and 64 shards."""

import filecmp
import json
import sys
from collections import defaultdict
from pathlib import Path

from harness import ROOT, Bench, BenchError, Contender, dev, remove, run as run_once
from inputs import debian_data
from report import show

sys.path.append(str(ROOT / "tests/sharing"))

from nginx_server import nginx

PLATFORM = ("-p", "mobile")


def job_seconds(trace: Path) -> dict[str, float]:
    """By source, the time that its jobs took."""
    seconds: dict[str, float] = defaultdict(float)
    for event in json.loads(trace.read_text())["traceEvents"]:
        if event["cat"] == "ProcessJob":
            seconds[event["name"]] += event["dur"] / 1e6
    return seconds


def report_balance(bench: Bench, game: Path, seconds: dict[str, float], count: int) -> None:
    """Each shard says which jobs are its own, and the cold build has timed them."""
    loads = []
    for index in range(count):
        command = bench.build_command(game, *PLATFORM, "--dry-run", "--shard", f"{index}/{count}")
        share = json.loads(run_once(command).stdout)["platforms"][0]["explain"]
        loads.append(sum(seconds.get(line["job"], 0) for line in share))
    mean = sum(loads) / count
    work = f"{count} shards: job time of the fullest"
    bench.report.add(
        work, show(max(loads), "s"), f"their mean: {show(mean, 's')}", f"{max(loads) / mean:.2f}x"
    )


def run(bench: Bench) -> None:
    dev("unpack", "nginx")
    game, trace, first = (
        debian_data(bench, "widelands-data"),
        bench.scratch / "trace.json",
        bench.scratch / "first",
    )
    # Once, since it takes long enough to even out noise.
    cold = run_once(bench.build_command(game, *PLATFORM, "--trace", str(trace)))
    bench.output("mobile").rename(first)
    with nginx(bench.scratch / "served") as url:
        sent = json.loads(
            run_once(bench.build_command(game, *PLATFORM, "--remote", url, "--remote-write")).stdout
        )["remote"]["sent"]
        command = bench.build_command(game, *PLATFORM, "--remote", url)
        fetches_all = Contender(
            "assetc, second checkout",
            command,
            bench.forget_builds,
            lambda out: json.loads(out)["remote"]["fetched"] == sent,
        )
        (second,) = bench.compare(fetches_all)
    names = sorted(path.name for path in first.iterdir())
    if filecmp.cmpfiles(first, bench.output("mobile"), names, shallow=False)[0] != names:
        raise BenchError("the second checkout got other bytes")
    bench.report.faster("Second checkout, Widelands for mobile", second.seconds, "cold", cold.seconds, 10)
    # The build that assembles the shards' work is that same build.
    share = f"{second.seconds / cold.seconds:.1%}"
    bench.report.add(
        "Shards: the serial remainder", show(second.seconds, "s"), f"cold: {show(cold.seconds, 's')}", share
    )

    remove(bench.scratch / "served", first)
    bench.forget_builds()
    # A shard with no jobs caches the plans, which each dry run would otherwise make anew.
    unused = (bench.scratch / "served").as_uri()
    run_once(bench.build_command(game, *PLATFORM, "--remote", unused, "--shard", "65535/65536"))
    for count in (2, 8, 64):
        report_balance(bench, game, job_seconds(trace), count)
