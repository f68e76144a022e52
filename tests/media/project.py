"""A temporary project that a test fills with files, builds with the real assetc, and reads products from."""

import io
import json
import os
import subprocess
import tempfile
import unittest
from pathlib import Path
from typing import Any

import msgpack
import numpy as np
from PIL import Image

from ktx2 import Pixels, Texture

ROOT = Path(__file__).resolve().parents[2]
ASSETC = os.environ.get("ASSETC", str(ROOT / "build/release/assetc"))


def encode(pixels: Pixels | Image.Image, kind: str = "PNG", **options: Any) -> bytes:
    image = pixels if isinstance(pixels, Image.Image) else Image.fromarray(pixels)
    file = io.BytesIO()
    image.save(file, kind, **options)
    return file.getvalue()


def filled(width: int, height: int, color: tuple[int, int, int, int]) -> Pixels:
    return np.full((height, width, 4), color, np.uint8)


def photo(width: int, height: int, seed: int = 1, alpha: bool = False) -> Pixels:
    """Soft shapes with grain, as in a painted texture."""
    random = np.random.default_rng(seed)
    coarse = random.integers(20, 236, (height // 48 + 2, width // 48 + 2, 4), np.uint8)
    channels = [Image.fromarray(coarse[..., i]).resize((width, height), Image.BILINEAR) for i in range(4)]
    pixels = (np.dstack(channels) + random.integers(-2, 3, (height, width, 1))).astype(np.uint8)
    if not alpha:
        pixels[..., 3] = 255
    return pixels


def psnr(a: Pixels, b: Pixels) -> float:
    return float(10 * np.log10(255**2 / max(np.mean((a.astype(float) - b) ** 2), 1e-9)))


class ProjectTest(unittest.TestCase):
    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.root = Path(folder.name)
        self.platform = "generic"  # Of the last build.

    def shared_data(self, name: str) -> Path:
        folder = ROOT.parent / "shared/data" / name
        if not folder.is_dir():
            self.skipTest(f"{folder} is absent")
        return folder

    def write(self, path: str, content: bytes | dict[str, Any] | Pixels, **settings: Any) -> None:
        """Writes a source: bytes as they are, a dict as JSON, pixels as a PNG. `settings` go in its sidecar."""
        if isinstance(content, dict):
            content = json.dumps(content).encode()
        file = self.root / "assets" / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content if isinstance(content, bytes) else encode(content, compress_level=1))
        if settings:
            self.write(path + ".assetinfo", {"settings": settings})

    def configure(self, toml: str) -> None:
        (self.root / "assetc.toml").write_text(toml)

    def assetc(self, *arguments: str, code: int = 0) -> bytes:
        result = subprocess.run([ASSETC, *arguments], cwd=self.root, capture_output=True)
        self.assertEqual(
            result.returncode, code, (result.stdout[-2000:] + result.stderr).decode(errors="replace")
        )
        return result.stdout

    def report(self, platform: str, *arguments: str, code: int = 0) -> dict[str, Any]:
        self.platform = platform
        return json.loads(self.assetc("build", "--json", "-p", platform, *arguments, code=code))

    def build(self, platform: str, *arguments: str) -> dict[str, Any]:
        """A build that has nothing to complain of."""
        return self.report(platform, "--strict", *arguments)

    def messages(self, platform: str, severity: str = "error") -> dict[str, str]:
        """What a build says of each file, by the file's name."""
        said: dict[str, str] = {}
        for entry in self.report(platform, code=int(severity == "error"))["diagnostics"]:
            self.assertEqual(entry["severity"], severity, entry)
            name = Path(entry["file"]).name
            said[name] = said.get(name, "") + entry["message"] + "\n"
        return said

    def assert_says(self, said: dict[str, str], expected: dict[str, str]) -> None:
        self.assertEqual(set(said), set(expected), said)
        for name, part in expected.items():
            self.assertIn(part, said[name], name)

    def listing(self) -> dict[str, dict[str, Any]]:
        return {
            entry["path"]: entry
            for entry in json.loads(self.assetc("ls", f"build/{self.platform}", "--json"))
        }

    def product(self, asset: str) -> bytes:
        return self.assetc("cat", f"build/{self.platform}", asset)

    def texture(self, asset: str) -> Texture:
        return Texture(self.product(asset))

    def record(self, asset: str) -> Any:
        return msgpack.unpackb(self.product(asset))

    def extract(self) -> Path:
        folder = Path(tempfile.mkdtemp(dir=self.root)) / "files"
        self.assetc("extract", f"build/{self.platform}", str(folder))
        return folder

    def assert_pixels(self, actual: Any, expected: Any, within: int = 0) -> None:
        np.testing.assert_allclose(
            np.asarray(actual, int), np.broadcast_to(expected, np.shape(actual)), 0, within
        )
