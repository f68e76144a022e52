"""The runtime beside libzip, LMDB, PhysFS and loose files: opening, lookups and small reads."""

import json

import harness
from harness import ROOT, Bench, dev
from inputs import generated_project
from report import show


def run(bench: Bench) -> None:
    dev("need", "zip", "libzip-dev", "liblmdb-dev", "libphysfs-dev")
    dev("build", "runtime_bench")
    loose, archive, lmdb = (bench.scratch / name for name in ("loose", "loose.zip", "lmdb"))
    harness.run(bench.build_command(generated_project(bench)))
    harness.run([bench.assetc, "extract", bench.output(), loose])
    harness.run(["zip", "-qr", archive, "."], cwd=loose)
    lmdb.mkdir()
    program = ROOT / "build/release/tests/runtime_bench"
    times = json.loads(harness.run([program, str(bench.runs), bench.output(), loose, archive, lmdb]).stdout)

    def rows(work: str, key: str, targets: dict[str, float | None]) -> None:
        for peer, target in targets.items():
            bench.report.faster(work, times[f"{key} assetc"], peer, times[f"{key} {peer}"], target)

    rows(f"Runtime open, {times['assets']:,} assets", "open", {"libzip": 100, "PhysFS": None})
    allocations = times["open allocations"]
    bench.report.add("Runtime open: heap", f"{allocations} allocations", target="none", met=allocations == 0)
    rows("Lookup by path, random order", "find", {"libzip": 2, "LMDB": 2, "PhysFS": 2})
    peers = {"loose files": 2.0, "libzip": None, "PhysFS": None, "LMDB": None}
    rows("Find, check and decode up to 4 KiB", "read", peers)
    for work in ("Load and free", "Load, cached", "AssetRef::Get"):
        bench.report.add(f"AssetManager: {work}", show(times[work], "s"))
