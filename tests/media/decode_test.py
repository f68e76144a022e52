"""Each kind of image file comes out with the pixels that Pillow finds in it, or with an error."""

import io
import struct
import zlib

import numpy as np
from PIL import Image, ImageOps

from ktx2 import Texture
from project import ProjectTest, encode, photo


def pillow_pixels(file):
    return np.array(Image.open(io.BytesIO(file)).convert("RGBA"))


def png_pixels(file):
    """Pillow's conversion clips 16-bit grey, and misses the transparent value at some depths."""
    image, depth, kind = Image.open(io.BytesIO(file)), file[24], file[25]
    key = image.info.get("transparency")
    if kind == 0:
        values = np.array(image if depth == 16 else image.convert("L"))
        at = file.find(b"tRNS")
        key = -1 if at < 0 else int.from_bytes(file[at + 4 : at + 6], "big") * max(255 // (2**depth - 1), 1)
        return np.dstack([values >> 8 if depth == 16 else values] * 3 + [255 * (values != key)])
    if kind == 2 and depth == 16 and key:
        image.tile = [(*image.tile[0][:3], "RGB;16L")]
        low, high = np.array(image).astype(int), pillow_pixels(file)[..., :3].astype(int)
        return np.dstack([high, 255 * np.any(high * 256 + low != key, axis=2)])
    return pillow_pixels(file)


def png_chunk(kind, data):
    return struct.pack(">I", len(data)) + kind + data + struct.pack(">I", zlib.crc32(kind + data))


def patched(file, offset, new):
    return file[:offset] + new + file[offset + len(new) :]


class Decoding(ProjectTest):
    def setUp(self):
        super().setUp()
        self.configure('[[rules]]\nmatch = "**"\ntexture = { format = "rgba8" }')
        self.rgba = Image.fromarray(photo(37, 21, alpha=True))
        self.rgb = self.rgba.convert("RGB")

    def check(self, files, expected, within=0):
        for path, file in files.items():
            self.write(path, file)
        self.build("desktop")
        products = self.extract()
        for path, file in files.items():
            with self.subTest(path):
                texture = Texture((products / f"{path}.ktx2").read_bytes())
                self.assert_pixels(texture.pixels(), expected(file), within)

    def test_pngsuite_decodes_to_the_right_pixels(self):
        files = {file.name: file.read_bytes() for file in self.shared_data("pngsuite").glob("[!x]*.png")}
        self.assertGreater(len(files), 100)
        self.check(files, png_pixels)

    def test_palette_grey_and_16_bit_pngs(self):
        images = {mode: self.rgba.convert(mode) for mode in ("1", "L", "LA", "P", "RGB")}
        images["I16"] = Image.fromarray(np.array(images["L"]).astype(np.uint16) * 256 + 7)
        files = {f"{mode}.png": encode(image) for mode, image in images.items()}
        files["keyed.png"] = encode(self.rgb.quantize(4), bits=2, transparency=1)
        self.check(files, png_pixels)

    def test_the_paeth_filter_breaks_ties_as_the_specification_says(self):
        # Any bytes are a valid filtered row, and small ones give many ties.
        rows = np.random.default_rng(6).choice([0, 1, 2, 254, 255, 128], (64, 1 + 3 * 200)).astype(np.uint8)
        rows[:, 0] = 4
        header = png_chunk(b"IHDR", struct.pack(">2I5B", 200, 64, 8, 2, 0, 0, 0))
        pixels = png_chunk(b"IDAT", zlib.compress(rows.tobytes()))
        self.check(
            {"paeth.png": b"\x89PNG\r\n\x1a\n" + header + pixels + png_chunk(b"IEND", b"")}, png_pixels
        )

    def test_jpegs(self):
        files = {
            "plain.jpg": encode(self.rgb, "JPEG"),
            "progressive.JPEG": encode(self.rgb, "JPEG", progressive=True, subsampling=0),
            "grey.jpg": encode(self.rgb.convert("L"), "JPEG"),
            "print.jpg": encode(self.rgba.convert("CMYK"), "JPEG"),
            "long header.jpg": encode(self.rgb, "JPEG", icc_profile=bytes(200_000)),
            "misnamed.png": encode(self.rgb, "JPEG"),
        }
        self.check(files, pillow_pixels, within=1)

    def test_a_photo_is_turned_as_its_exif_orientation_says(self):
        files = {}
        for orientation in range(1, 9):
            for order, mark in (("<", b"II"), (">", b"MM")):
                entries = struct.pack(order + "HHI4sHHIHH", 0x10F, 2, 2, b"a", 0x112, 3, 1, orientation, 0)
                exif = b"Exif\0\0" + mark + struct.pack(order + "HIH", 42, 8, 2) + entries + bytes(4)
                path = f"{orientation}{mark.decode()}.jpg"
                self.write(path, files.setdefault(path, encode(self.rgb, "JPEG", exif=exif)))
        turned = {path: "EXIF orientation" for path in files if path[0] != "1"}
        self.assert_says(self.messages("desktop", "warning"), turned)
        for path, file in files.items():
            upright = ImageOps.exif_transpose(Image.open(io.BytesIO(file))).convert("RGBA")
            self.assert_pixels(self.texture(path).pixels(), np.array(upright), within=1)

    def test_bmps_and_tgas(self):
        files = {f"{mode}.bmp": encode(self.rgb.convert(mode), "BMP") for mode in ("1", "L", "P", "RGB")}
        for mode in ("L", "LA", "P", "RGB", "RGBA"):
            image = (self.rgb if mode == "P" else self.rgba).convert(mode)
            files[f"{mode}.tga"] = encode(image, "TGA")
            files[f"{mode} packed.tga"] = encode(image, "TGA", rle=True, orientation=1)
        files["mirrored.tga"] = patched(files["RGB.tga"], 17, b"\x10")
        self.check(files, pillow_pixels)

    def test_the_blank_fourth_byte_of_a_tga_is_not_alpha(self):
        self.rgba.putalpha(0)
        file = patched(encode(self.rgba, "TGA"), 17, b"\0")
        self.check({"padded.tga": file}, lambda _: np.array(self.rgb.convert("RGBA")))

    def test_a_valid_file_that_cannot_be_converted_is_copied_with_a_warning(self):
        files = {
            "moving.png": encode(self.rgb, save_all=True, append_images=[self.rgb.rotate(180)]),
            "runs.bmp": patched(encode(self.rgb.convert("P"), "BMP"), 30, b"\1"),
            "other.png": encode(self.rgb, "GIF"),
        }
        moving = files["moving.png"]
        files["late.png"] = moving[:33] + png_chunk(b"prVt", bytes(70_000)) + moving[33:]
        for path, file in files.items():
            self.write(path, file)
        causes = {
            "late.png": "an animated PNG",
            "moving.png": "an animated PNG",
            "runs.bmp": "a compressed BMP",
            "other.png": "a GIF file",
        }
        self.assert_says(self.messages("desktop", "warning"), causes)
        self.assertEqual({path: self.product(path) for path in files}, files)

    def test_a_damaged_file_is_an_error_that_names_the_cause(self):
        png = encode(self.rgb)
        huge = png[:8] + png_chunk(b"IHDR", struct.pack(">2I5B", 16385, 9, 8, 2, 0, 0, 0)) + png[33:]
        cases = {
            "empty.png": (b"", "empty"),
            "text.png": (b"<html>404</html>", "not an image"),
            "text.tga": (b"<html>404 Not Found</html>", "damaged TGA"),
            "line ends.png": (png.replace(b"\r\n", b"\n"), "line ends"),
            "flipped bit.png": (patched(png, 900, bytes([png[900] ^ 1])), "damaged PNG"),
            "checksum.png": (patched(png, len(png) - 13, bytes([png[-13] ^ 1])), "damaged PNG"),
            "huge.png": (huge, "16385x9, and the limit is 16,384"),
            "huge.tga": (patched(encode(self.rgb, "TGA"), 12, b"\xff\xff"), "the limit is 16,384"),
        }
        whole = {
            "png": png,
            "jpg": encode(self.rgb, "JPEG", quality=95),
            "bmp": encode(self.rgb, "BMP"),
            "tga": encode(self.rgb, "TGA"),
            "rle.tga": encode(self.rgb, "TGA", rle=True),
        }
        for extension, file in whole.items():
            for length in (10, len(file) // 2, len(file) - 60):
                cases[f"{length}.{extension}"] = (file[:length], "cut short")
        for path, (file, _) in cases.items():
            self.write(path, file)
        self.assert_says(self.messages("desktop"), {path: cause for path, (_, cause) in cases.items()})
