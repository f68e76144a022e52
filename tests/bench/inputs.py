"""The inputs that suites share. Each is made or fetched once, and kept in the folder of --inputs."""

import hashlib
import sys
import tempfile
from pathlib import Path
from typing import Callable

from harness import Bench, dev, run

GENERATOR = Path(__file__).with_name("generate.py")


def kept(bench: Bench, name: str, make: Callable[[Path], object]) -> Path:
    """The input `name`. `make` fills a new folder, which takes that name only once it is whole."""
    folder = bench.inputs / name
    if not folder.exists():
        print(f"  making {folder}", file=sys.stderr)
        with tempfile.TemporaryDirectory(prefix="partial-", dir=bench.inputs) as partial:
            make(Path(partial, name))
            Path(partial, name).rename(folder)
    return folder.resolve()  # Given a link, mksquashfs would pack only the link.


def generated_project(bench: Bench, files: int | None = None, authoring: bool = False) -> Path:
    """A project of generate.py, by default of the size that --files gives."""
    files = files or bench.files
    version = hashlib.sha256(GENERATOR.read_bytes()).hexdigest()[:8]
    options = ["--files", str(files)] + ["--authoring"] * authoring
    name = f"project-{files}{'-authoring' * authoring}-{version}"
    return kept(bench, name, lambda folder: run([sys.executable, GENERATOR, folder, *options]))


def debian_data(bench: Bench, package: str) -> Path:
    """The files of a Debian package, such as a game's data."""
    return kept(bench, package, lambda folder: dev("fetch", package, str(folder)))
