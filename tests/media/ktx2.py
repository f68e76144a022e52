"""Reads a KTX2 file's level index, and has Pillow and astcenc decode the levels."""

import struct
import subprocess
import tempfile
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

Pixels = NDArray[np.uint8]  # Rows of RGBA.

# By VkFormat.
FORMATS = {
    2: "rgba4444",
    4: "rgb565",
    6: "rgba5551",
    9: "r8",
    23: "rgb8",
    29: "rgb8 srgb",
    37: "rgba8",
    43: "rgba8 srgb",
    70: "r16",
    131: "bc1",
    132: "bc1 srgb",
    137: "bc3",
    138: "bc3 srgb",
    139: "bc4",
    141: "bc5",
    157: "astc4x4",
    158: "astc4x4 srgb",
    161: "astc5x5",
    162: "astc5x5 srgb",
    165: "astc6x6",
    166: "astc6x6 srgb",
    171: "astc8x8",
    172: "astc8x8 srgb",
}


def decode_astc(blocks: bytes, size: tuple[int, int], side: int, srgb: bool) -> Image.Image:
    sides = b"".join(length.to_bytes(3, "little") for length in (*size, 1))
    with tempfile.TemporaryDirectory() as folder:
        packed, plain = Path(folder, "in.astc"), Path(folder, "out.tga")
        packed.write_bytes(struct.pack("<I3B", 0x5CA1AB13, side, side, 1) + sides + blocks)
        command = ["astcenc", "-ds" if srgb else "-dl", str(packed), str(plain), "-j", "1", "-silent"]
        subprocess.run(command, check=True)
        return Image.open(plain).convert("RGBA")


def decode(name: str, size: tuple[int, int], data: bytes) -> Image.Image:
    kind = name.split()[0]
    if kind.startswith("astc"):
        return decode_astc(data, size, int(kind[-1]), name.endswith("srgb"))
    if kind.startswith("bc"):
        number = int(kind[2])
        return Image.frombytes({4: "L", 5: "RGB"}.get(number, "RGBA"), size, data, "bcn", number)
    if kind == "rgba4444":  # Pillow counts its channels from the low bits, and Vulkan from the high.
        return Image.merge("RGBA", Image.frombytes("RGBA", size, data, "raw", "RGBA;4B").split()[::-1])
    if kind == "rgba5551":  # Pillow has alpha in the highest bit.
        words = np.frombuffer(data, "<u2")
        return Image.frombytes("RGBA", size, (words >> 1 | words << 15).tobytes(), "raw", "BGRA;15")
    modes = {"rgb565": ("RGB", "BGR;16"), "r8": ("L", "L"), "rgb8": ("RGB", "RGB"), "rgba8": ("RGBA", "RGBA")}
    return Image.frombytes(modes[kind][0], size, data, "raw", modes[kind][1])


class Texture:
    def __init__(self, file: bytes) -> None:
        if not file.startswith(b"\xabKTX 20\xbb\r\n\x1a\n"):
            raise ValueError(f"not KTX2: {file[:16]!r}")
        vk_format, _, width, height, _, _, _, count = struct.unpack_from("<8I", file, 12)
        self.format, self.size = FORMATS[vk_format], (width, height)
        index = [struct.unpack_from("<2Q", file, 80 + 24 * level) for level in range(count)]
        self.levels = [file[offset : offset + length] for offset, length in index]

    def pixels(self, level: int = 0) -> Pixels:
        """A format of one channel comes out grey."""
        level %= len(self.levels)
        size = (max(self.size[0] >> level, 1), max(self.size[1] >> level, 1))
        return np.array(decode(self.format, size, self.levels[level]).convert("RGBA"))
