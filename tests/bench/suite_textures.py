"""Textures from Widelands, beside nvcompress and astcenc: time and PSNR."""

import os
import shutil
import sys
from pathlib import Path
from typing import Callable

from harness import ROOT, Bench, Contender, dev, remove, run as run_once
from inputs import debian_data, kept


def paintings(bench: Bench, step: int = 1) -> Path:
    """One in `step` of 24 opaque paintings and screenshots, as PNG."""
    from PIL import Image

    def make(folder: Path) -> None:
        folder.mkdir()
        for number, file in enumerate(sorted(debian_data(bench, "widelands-data").rglob("*.jpg"))[-24::step]):
            Image.open(file).convert("RGB").save(folder / f"{number}.png")

    return kept(bench, f"texture-paintings-{step}", make)


def sprites(bench: Bench) -> Path:
    """Every 20th sheet of the workers and buildings, with alpha, as the game has them."""

    def make(folder: Path) -> None:
        folder.mkdir()
        files = sorted(debian_data(bench, "widelands-data").glob("**/tribes/**/*_[24].png"))
        for number, file in enumerate(files[::20]):
            shutil.copy(file, folder / f"{number}.png")

    return kept(bench, "texture-sprites", make)


def one_per_core(bench: Bench, name: str, images: Path, command: list[str]) -> Contender:
    """Runs `command`, where {} is an image's name without its extension, on each image. Large ones go first."""
    names, output = bench.scratch / "names", bench.scratch / "peer"
    files = sorted(images.glob("*.png"), key=lambda file: -file.stat().st_size)
    names.write_text("".join(f"{file.stem}\n" for file in files))

    def prepare() -> None:
        remove(output)
        output.mkdir()

    cores = str(len(os.sched_getaffinity(0)))
    return Contender(name, ["xargs", "-a", names, "-P", cores, "-I", "{}", *command], prepare, cwd=output)


def mean_psnr(images: Path, decode: Callable[[Path], object]) -> float:
    """Of the first level, with colour weighted by alpha."""
    import numpy as np
    from PIL import Image

    def visible(image: object) -> np.ndarray:
        pixels = np.array(image, np.float32)
        pixels[..., :3] *= pixels[..., 3:] / 255
        return pixels

    def psnr(file: Path) -> float:
        source = visible(Image.open(file).convert("RGBA"))
        channels = 3 if source[..., 3].min() == 255 else 4
        return 10 * np.log10(255**2 / np.mean((source - visible(decode(file)))[..., :channels] ** 2))

    return float(np.mean([psnr(file) for file in images.glob("*.png")]))


def measure(bench: Bench, title: str, images: Path, name: str, mips: bool, times: float) -> None:
    from PIL import Image

    from ktx2 import Texture, decode_astc

    project, products, theirs = bench.scratch / "project", bench.scratch / "products", bench.scratch / "peer"
    remove(project, products)
    shutil.copytree(images, project / "assets")
    texture = f'{{ format = "{name}", mips = {str(mips).lower()} }}'
    (project / "assetc.toml").write_text(f'[[rules]]\nmatch = "**"\ntexture = {texture}\n')

    source, side = f"{images}/{{}}.png", name.removeprefix("astc")
    if name.startswith("bc"):
        peer_name, command = "nvcompress -fast", ["nvcompress", "-fast", f"-{name}", source, "{}.dds"]
    else:
        peer_name, command = "astcenc -fast", ["astcenc", "-cs", source, "{}.astc", side, "-fast", "-j", "1"]

    def peer_pixels(file: Path) -> object:
        if name.startswith("bc"):
            return Image.open(theirs / f"{file.stem}.dds").convert("RGBA")
        blocks = (theirs / f"{file.stem}.astc").read_bytes()[16:]
        return decode_astc(blocks, Image.open(file).size, int(side[0]), srgb=True)

    contenders = bench.cold_build(project, "-p", "desktop"), one_per_core(bench, peer_name, images, command)
    ours, peer = bench.compare(*contenders)
    bench.report.faster(title, ours.seconds, peer_name, peer.seconds, times)

    run_once([bench.assetc, "extract", bench.output("desktop"), products])
    our_psnr = mean_psnr(images, lambda file: Texture((products / f"{file.name}.ktx2").read_bytes()).pixels())
    peer_psnr = mean_psnr(images, peer_pixels)
    shown = f"{our_psnr:.2f} dB", f"{peer_name}: {peer_psnr:.2f} dB", f"{our_psnr - peer_psnr:+.2f} dB"
    bench.report.add(f"{title}: PSNR", *shown, "no lower", our_psnr >= peer_psnr)


def run(bench: Bench) -> None:
    dev("need", "astcenc", "libnvtt-bin", "python3-numpy", "python3-pil")
    sys.path.append(str(ROOT / "tests/media"))
    measure(bench, "Paintings, PNG to BC1 with mips", paintings(bench), "bc1", mips=True, times=2)
    measure(bench, "Sprites, PNG to BC3 with mips", sprites(bench), "bc3", mips=True, times=1)
    # astcenc makes no mips.
    measure(bench, "Paintings, PNG to ASTC 6x6", paintings(bench, 4), "astc6x6", mips=False, times=1)
    measure(bench, "Sprites, PNG to ASTC 4x4", sprites(bench), "astc4x4", mips=False, times=1)
