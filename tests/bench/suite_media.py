"""Models, shaders and sounds from Debian's packages, beside gltfpack, glslc and oggenc."""

import os
import shutil
import zipfile
from pathlib import Path
from typing import Callable, Iterable

from harness import Bench, BenchError, Contender, dev, remove, run as run_once, size_of
from inputs import debian_data, kept

# Like assetc, it then quantizes nothing and keeps nodes and materials.
GLTFPACK = "gltfpack -noq -kn -km"


def unzipped(bench: Bench, name: str, package: str, archive: str, wanted: Callable[[str], bool]) -> Path:
    def make(folder: Path) -> None:
        with zipfile.ZipFile(next(debian_data(bench, package).rglob(archive))) as file:
            file.extractall(folder, [member for member in file.namelist() if wanted(member)])

    return kept(bench, name, make)


def furniture(bench: Bench) -> Path:
    """90 OBJ models of Sweet Home 3D. Their images are copied, which the peer does not have to do."""
    folder = unzipped(
        bench, "media-obj", "sweethome3d-furniture", "KatorLegaz.sh3f", lambda name: name.count("/") > 1
    )
    (folder / "assetc.toml").write_text('[[rules]]\nmatch = "*.{jpg,png}"\nbuilder = "copy"\n')
    return folder


def furniture_as_glb(bench: Bench) -> Path:
    """The same models as GLB, with their images inside."""

    def make(folder: Path) -> None:
        models = furniture(bench)
        shutil.copytree(models, folder, ignore=shutil.ignore_patterns("*.obj", "*.mtl", "*.jpg", "*.png"))
        for file in models.rglob("*.obj"):
            glb = folder / file.relative_to(models).with_suffix(".glb")
            run_once([*GLTFPACK.split(), "-i", file, "-o", glb])

    return kept(bench, "media-glb", make)


def shaders(bench: Bench) -> Path:
    """The Vulkan shaders of Warzone 2100."""

    def wanted(name: str) -> bool:
        return name.startswith("shaders/vk/") and name.endswith((".vert", ".frag"))

    return unzipped(bench, "media-shaders", "warzone2100-data", "base.wz", wanted)


def sounds(bench: Bench) -> Path:
    """Every third of Sonic Pi's samples, from clicks to long loops."""

    def make(folder: Path) -> None:
        folder.mkdir()
        for file in sorted(debian_data(bench, "sonic-pi-samples").rglob("*.flac"))[::3]:
            shutil.copy(file, folder)

    return kept(bench, "media-sounds", make)


def measure(bench: Bench, work: str, sources: Path, name: str, calls: Iterable[str]) -> None:
    """Each call is a line of arguments for the peer, which runs on every core and writes to its own folder."""
    lines, output = bench.scratch / "calls", bench.scratch / "peer"
    lines.write_text("".join(f"{call}\n" for call in calls))

    def prepare() -> None:
        remove(output)
        output.mkdir()

    command = ["xargs", "-a", str(lines), "-P", str(len(os.sched_getaffinity(0))), "-L", "1", *name.split()]
    peer = Contender(name, command, prepare, cwd=output)
    ours, theirs = bench.compare(bench.cold_build(sources, "-p", "desktop"), peer)
    if '"copied as it is' in ours.stdout:
        raise BenchError(f"assetc did not convert every file: {ours.stdout[:500]}")
    bench.report.faster(work, ours.seconds, name, theirs.seconds, 1)


def largest_first(folder: Path, pattern: str) -> list[Path]:
    return sorted(folder.rglob(pattern), key=lambda file: -size_of(file))


def run(bench: Bench) -> None:
    dev("need", "gltfpack", "glslc", "vorbis-tools")
    for kind, folder in {"obj": furniture(bench), "glb": furniture_as_glb(bench)}.items():
        files = largest_first(folder, f"*.{kind}")
        calls = [f'-i "{file}" -o "{file.stem}.gltf"' for file in files]
        measure(bench, f"{len(files)} {kind.upper()} models", folder, GLTFPACK, calls)

    files, cores = largest_first(shaders(bench), "*.*"), len(os.sched_getaffinity(0))
    calls, work = [f'"{file}"' for file in files], f"{len(files)} shaders to SPIR-V"
    measure(bench, work, shaders(bench), "glslc -c", calls)
    # glslang takes long to start, so the peer's best case is many files in each call.
    batches = [" ".join(calls[core::cores]) for core in range(min(cores, len(calls)))]
    measure(bench, f"{work}, the peer started once for each core", shaders(bench), "glslc -c", batches)

    files = largest_first(sounds(bench), "*.flac")
    calls = [f'"{file}" -o "{file.stem}.ogg"' for file in files]
    measure(bench, f"{len(files)} FLAC sounds to Vorbis", sounds(bench), "oggenc -Q -q 5", calls)
