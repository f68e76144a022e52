"""ktx-parse reads the container of each format. It comes from npm, so only `./dev media` runs this."""

import json
import math
import struct
import subprocess
from pathlib import Path

from ktx2 import Texture
from project import ROOT, ProjectTest, photo

RED, GREEN, BLUE, ALPHA, LINEAR = 0, 1, 2, 15, 0x10
# Vulkan's name, the side and bytes of a block, the colour model, and each sample's channel and bits.
FORMATS = {
    "rgba8": ("R8G8B8A8_SRGB", 1, 4, 1, [(RED, 8), (GREEN, 8), (BLUE, 8), (ALPHA | LINEAR, 8)]),
    "rgb8": ("R8G8B8_SRGB", 1, 3, 1, [(RED, 8), (GREEN, 8), (BLUE, 8)]),
    "rgb565": ("R5G6B5_UNORM_PACK16", 1, 2, 1, [(BLUE, 5), (GREEN, 6), (RED, 5)]),
    "rgba4444": ("R4G4B4A4_UNORM_PACK16", 1, 2, 1, [(ALPHA, 4), (BLUE, 4), (GREEN, 4), (RED, 4)]),
    "rgba5551": ("R5G5B5A1_UNORM_PACK16", 1, 2, 1, [(ALPHA, 1), (BLUE, 5), (GREEN, 5), (RED, 5)]),
    "a8": ("R8_UNORM", 1, 1, 1, [(RED, 8)]),
    "r16": ("R16_UNORM", 1, 2, 1, [(RED, 16)]),
    "bc1": ("BC1_RGB_SRGB_BLOCK", 4, 8, 128, [(0, 64)]),
    "bc3": ("BC3_SRGB_BLOCK", 4, 16, 130, [(ALPHA | LINEAR, 64), (0, 64)]),
    "bc4": ("BC4_UNORM_BLOCK", 4, 8, 131, [(0, 64)]),
    "bc5": ("BC5_UNORM_BLOCK", 4, 16, 132, [(RED, 64), (GREEN, 64)]),
    **{f"astc{n}x{n}": (f"ASTC_{n}x{n}_SRGB_BLOCK", n, 16, 162, [(0, 128)]) for n in (4, 5, 6, 8)},
}


class Containers(ProjectTest):
    def test_every_format_is_described_as_the_specification_says(self):
        for name in FORMATS:
            self.write(f"{name}.png", photo(37, 10), texture={"format": name})
        self.build("desktop")
        products = self.extract()
        files = [products / f"{name}.png.ktx2" for name in FORMATS]
        reader = [Path(__file__).with_name("ktx_parse.mjs"), ROOT / "build/tools/node_modules/ktx-parse"]
        found = json.loads(subprocess.check_output(["node", *reader, *files]))
        for name, file, container in zip(FORMATS, files, found, strict=True):
            with self.subTest(name):
                self.check(name, file.read_bytes(), container)

    def check(self, name, file, container):
        vulkan, side, block_bytes, model, samples = FORMATS[name]
        self.assertEqual(container["format"], "VK_FORMAT_" + vulkan)
        keys = ("typeSize", "pixelWidth", "pixelHeight", "pixelDepth", "layerCount", "faceCount")
        self.assertEqual([container[key] for key in keys], [2 if "16" in vulkan else 1, 37, 10, 0, 0, 1])

        sizes = [(37, 10), (18, 5), (9, 2), (4, 1), (2, 1), (1, 1)]
        lengths = [
            math.ceil(width / side) * math.ceil(height / side) * block_bytes for width, height in sizes
        ]
        self.assertEqual([level["length"] for level in container["levels"]], lengths)
        self.assertEqual(
            [bytes.fromhex(level["bytes"]) for level in container["levels"]], Texture(file).levels
        )
        offsets = [struct.unpack_from("<Q", file, 80 + 24 * level)[0] for level in range(len(sizes))]
        self.assertEqual(offsets, sorted(offsets, reverse=True))
        self.assertEqual({offset % math.lcm(block_bytes, 4) for offset in offsets}, {0})
        self.assertEqual(offsets[0] + lengths[0], len(file))

        (descriptor,) = container["dataFormatDescriptor"]
        self.assertEqual(descriptor["colorModel"], model)
        self.assertEqual(descriptor["transferFunction"], 1 if name in ("a8", "r16", "bc4", "bc5") else 2)
        self.assertEqual(descriptor["texelBlockDimension"], [side - 1, side - 1, 0, 0])
        self.assertEqual(descriptor["bytesPlane"], [block_bytes] + [0] * 7)
        offset = 0
        for sample, (channel, bits) in zip(descriptor["samples"], samples, strict=True):
            fields = ("bitOffset", "bitLength", "channelType", "sampleLower", "sampleUpper")
            self.assertEqual(
                [sample[key] for key in fields], [offset, bits - 1, channel, 0, 2 ** min(bits, 32) - 1]
            )
            offset += bits

        order = {"a8": "111r", "r16": "rrr1", "bc4": "rrr1"}.get(name)
        swizzle = {"KTXswizzle": order} if order else {}
        self.assertEqual(container["keyValue"], {"KTXorientation": "rd", "KTXwriter": "assetc"} | swizzle)
