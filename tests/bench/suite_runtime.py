"""The runtime beside libzip, LMDB, PhysFS and loose files: opening, lookups and small reads."""

import hashlib
import json
import os
from pathlib import Path

import harness
from harness import ROOT, Bench, dev
from inputs import generated_project, kept
from report import show


def peer_copies(bench: Bench) -> tuple[Path, Path]:
    """The build's assets as loose files and as a zip. They are made again only if a name or size changes."""
    assets = json.loads(harness.run([bench.assetc, "ls", bench.output(), "--json"]).stdout)
    listing = json.dumps([(asset["file"], asset["size"]) for asset in assets])

    def make(folder: Path) -> None:
        harness.run([bench.assetc, "extract", bench.output(), folder / "loose"])
        harness.run(["zip", "-qr", folder / "loose.zip", "."], cwd=folder / "loose")

    folder = kept(bench, f"extracted-{len(assets)}-{hashlib.sha256(listing.encode()).hexdigest()[:8]}", make)
    return folder / "loose", folder / "loose.zip"


def run(bench: Bench) -> None:
    dev("need", "zip", "libzip-dev", "liblmdb-dev", "libphysfs-dev")
    dev("build", "runtime_bench")
    harness.run(bench.build_command(generated_project(bench)))
    loose, archive = peer_copies(bench)
    lmdb = bench.scratch / "lmdb"
    lmdb.mkdir()
    os.sync()  # Or the first rows would share the machine with writing all this out.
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
