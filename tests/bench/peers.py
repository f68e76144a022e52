"""The programs that a build is measured against, each set up for its best case."""

import os
from pathlib import Path

from harness import Bench, Contender, dev, remove, run
from inputs import kept


def mksquashfs(sources: Path, image: Path) -> Contender:
    dev("need", "squashfs-tools")
    options = ["-comp", "zstd", "-Xcompression-level", "3", "-quiet", "-no-progress"]
    return Contender("mksquashfs", ["mksquashfs", sources, image, *options], lambda: remove(image))


def zip_size(bench: Bench, sources: Path) -> int:
    dev("need", "zip")
    archive = bench.scratch / "peer.zip"
    remove(archive)
    run(["zip", "-qr", archive, "."], cwd=sources)
    return archive.stat().st_size


def ninja_noop(bench: Bench, project: Path) -> Contender:
    """Ninja with one edge for each source file, and nothing to do.

    The outputs are dated far ahead, so it stays that way while a suite edits the sources.
    """
    year_2100 = 4_102_444_800

    def make(folder: Path) -> None:
        folder.mkdir()
        with open(folder / "build.ninja", "w", encoding="utf-8") as manifest:
            # As a generator, the rule needs no build log, so ninja has none to load.
            manifest.write("rule copy\n  command = cp $in $out\n  generator = 1\n")
            for parent, _, names in os.walk(project):
                relative = Path(parent).relative_to(project)
                (folder / "o" / relative).mkdir(exist_ok=True)
                for path in (relative / name for name in sorted(names)):
                    manifest.write(f"build o/{path}: copy ../{project.name}/{path}\n")
                    (folder / "o" / path).touch()
                    os.utime(folder / "o" / path, (year_2100, year_2100))

    folder = kept(bench, project.name + "-ninja", make)
    return Contender("ninja, no-op", ["ninja", "-C", folder], check=lambda out: "no work to do" in out)
