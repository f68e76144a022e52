"""Every command on awkward projects, and on a tenth of each. By default it takes 20 GB of disk."""

import json
from functools import partial
from pathlib import Path
from random import Random
from typing import Callable

from commands import report_growth, time_commands
from harness import Bench
from inputs import kept
from report import show

OPT_IN = True
LEAF = "leaf.bin"


def write_assets(folder: Path, count: int, target: Callable[[int], str | None]) -> None:
    for number in range(count):
        uses = {"uses": {"$asset": path}} if (path := target(number)) else {}
        (folder / f"a{number}.json").write_text(json.dumps({"number": number} | uses))


def one_folder(folder: Path, count: int) -> None:
    write_assets(folder, count, lambda number: None)


def chain(folder: Path, count: int) -> None:
    write_assets(folder, count, lambda number: f"a{number + 1}.json" if number + 1 < count else LEAF)


def hub(folder: Path, count: int) -> None:
    write_assets(folder, count, lambda number: LEAF)


def large_json(folder: Path, size: int) -> None:
    random = Random(1)
    with open(folder / "world.json", "w", encoding="ascii") as file:
        file.write("[")
        while file.tell() < size:
            cells = [
                {
                    "id": random.getrandbits(30),
                    "kind": f"kind{random.randrange(99)}",
                    "height": random.random(),
                }
                for _ in range(1000)
            ]
            file.write(json.dumps(cells) + ",\n")
        file.write("[]]")


def video(folder: Path, size: int) -> None:
    random, piece = Random(1), 1_000_000
    with open(folder / "film.mp4", "wb") as file:
        for _ in range(size // piece):
            file.write(random.randbytes(piece))


def make(write: Callable[[Path, int], None], size: int, folder: Path) -> None:
    folder.mkdir()
    (folder / LEAF).write_bytes(b"leaf")
    write(folder, size)


def run(bench: Bench) -> None:
    for title, write, full, unit in (
        ("One folder", one_folder, bench.files, "files"),
        ("A chain", chain, bench.files, "files"),
        ("One asset that all use", hub, bench.files, "files"),
        ("One JSON file", large_json, bench.files * 5000, "B"),
        ("One video", video, bench.files * 50_000, "B"),
    ):
        sizes = {}
        for size in (full // 10, full):
            project = kept(bench, f"shape-{write.__name__}-{size}", partial(make, write, size))
            sizes[show(size, unit)] = time_commands(bench, project, LEAF, LEAF)
        report_growth(bench, title, sizes)
