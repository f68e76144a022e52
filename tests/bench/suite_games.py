"""Cold builds of Widelands and Cataclysm, from Debian's packages: time, memory and output size."""

from harness import Bench, size_of
from inputs import debian_data
from peers import mksquashfs


def measure(bench: Bench, title: str, package: str, faster: float, size: float, memory: float | None) -> None:
    game, image = debian_data(bench, package), bench.scratch / "peer.sqfs"
    ours, peer = bench.compare(bench.cold_build(game), mksquashfs(game, image))
    work = f"Cold build, {title}"
    bench.report.faster(work, ours.seconds, "mksquashfs", peer.seconds, faster)
    bench.report.at_most(f"{work}: size", size_of(bench.output()), "mksquashfs", size_of(image), size, "B")
    if memory:
        bench.report.under(f"{work}: memory", ours.memory, memory, "B")


def run(bench: Bench) -> None:
    measure(bench, "Widelands", "widelands-data", faster=2, size=1.05, memory=256e6)
    measure(bench, "Cataclysm", "cataclysm-dda-data", faster=1, size=1, memory=None)
