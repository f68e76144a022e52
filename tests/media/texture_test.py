"""Formats, mips and defaults of the texture builder."""

import os
import signal
import subprocess
import time
from pathlib import Path

import numpy as np
from PIL import Image

from project import ASSETC, ProjectTest, encode, filled, photo, psnr

RED, CLEAR_GREEN = (255, 0, 0, 255), (0, 255, 0, 0)


def checker(size, a, b):
    pixels = filled(size, size, a)
    pixels[::2, 1::2] = pixels[1::2, ::2] = b
    return pixels


def grey(pixels):
    return pixels[..., [0, 0, 0, 3]]


def normal_map(width, height):
    slopes = (photo(width, height)[..., :2] - 128.0) / 128
    normals = np.dstack([slopes, np.ones((height, width))])
    normals /= np.linalg.norm(normals, axis=2, keepdims=True)
    return np.dstack([np.round(normals * 127.5 + 127.5), np.full((height, width), 255)]).astype(np.uint8)


def pixel_art(colors, scale):
    random = np.random.default_rng(3)
    palette = random.integers(0, 256, (colors, 4), np.uint8)
    palette[:, 3], palette[0] = 255, 0
    return palette[random.integers(0, colors, (256 // scale,) * 2)].repeat(scale, 0).repeat(scale, 1)


class Presets(ProjectTest):
    def setUp(self):
        super().setUp()
        # No side is a multiple of any block.
        self.images = {
            "wall.png": photo(203, 149),
            "leaves.png": photo(203, 149, alpha=True),
            "wall_normal.png": normal_map(203, 149),
            "wall_roughness.png": grey(photo(203, 149)),
        }
        for path, pixels in self.images.items():
            self.write(path, pixels)

    def check(self, formats, levels, decibels):
        for (path, pixels), name in zip(self.images.items(), formats, strict=True):
            with self.subTest(path):
                texture = self.texture(path)
                self.assertEqual(
                    (texture.format, texture.size, len(texture.levels)), (name, (203, 149), levels)
                )
                channels = 2 if name == "bc5" else 4
                decoded, wanted = texture.pixels()[..., :channels], pixels[..., :channels]
                self.assertGreater(psnr(decoded, wanted), decibels)
                self.assertGreater(psnr(decoded[-1], wanted[-1]), decibels - 2)
                self.assertGreater(psnr(decoded[:, -1], wanted[:, -1]), decibels - 2)
                if levels > 1:
                    small = np.dstack(
                        [Image.fromarray(c).resize((50, 37), Image.BOX) for c in wanted.T.swapaxes(1, 2)]
                    )
                    self.assertGreater(psnr(texture.pixels(2)[..., :channels], small), 28)

    def test_desktop_gets_bc_formats_with_mips(self):
        self.build("desktop")
        self.check(["bc1 srgb", "bc3 srgb", "bc5", "bc4"], levels=8, decibels=38)
        self.assertEqual(self.listing()["wall.png"]["file"], "wall.png.ktx2")
        self.assertEqual(self.listing()["wall.png"]["type"], "Texture")

    def test_mobile_gets_astc_with_mips(self):
        self.build("mobile")
        self.check(["astc6x6 srgb", "astc4x4 srgb", "astc4x4", "astc4x4"], levels=8, decibels=38)

    def test_mcu_gets_16_bits_and_no_mips(self):
        self.build("mcu")
        self.check(["rgb565", "rgba4444", "rgb565", "rgb565"], levels=1, decibels=33)

    def test_generic_stays_lossless_under_a_rule_for_all_platforms(self):
        self.configure('[[rules]]\nmatch = "**"\ntexture = { format = "bc3", max_size = 16 }')
        self.build("generic")
        self.assertEqual(self.product("wall.png"), (self.root / "assets/wall.png").read_bytes())

    def test_rgba8_is_exact_on_every_preset(self):
        self.configure('[[rules]]\nmatch = "**"\ntexture = { format = "rgba8" }')
        self.write("holes.png", checker(6, RED, CLEAR_GREEN))
        for platform in ("generic", "desktop", "mobile", "mcu"):
            self.build(platform)
            self.assert_pixels(self.texture("leaves.png").pixels(), self.images["leaves.png"])
            self.assert_pixels(self.texture("holes.png").pixels(), checker(6, RED, CLEAR_GREEN))

    def test_dds_and_ktx2_pass_through(self):
        self.build("desktop")
        files = {"made.ktx2": self.product("wall.png"), "made.dds": encode(photo(8, 8), "DDS")}
        for path, content in files.items():
            self.write(path, content)
        self.build("mobile")
        self.assertEqual({path: self.product(path) for path in files}, files)

    def test_the_bytes_do_not_depend_on_the_number_of_threads(self):
        big = photo(701, 403, alpha=True)
        big[..., 3] *= big[..., 3] > 128
        self.write("big.png", big)
        for platform in ("desktop", "mobile"):
            products = []
            for threads in ("1", "5"):
                self.build(platform, "-j", threads, "--cache", f"cache-{threads}")
                products.append([self.product(path) for path in ("big.png", *self.images)])
            self.assertTrue(products[0] == products[1])


class Mips(ProjectTest):
    def test_color_is_averaged_in_linear_light_and_data_is_not(self):
        board = checker(256, (0, 0, 0, 255), (255, 255, 255, 255))
        self.write("board.png", board, texture={"format": "rgba8"})
        self.write("blocks.png", board)
        self.write("data.png", board, texture={"format": "rgba8", "usage": "data"})
        self.write("floor_ao.png", board)
        self.build("desktop")
        for level in range(1, 9):
            self.assertIn(set(self.texture("board.png").pixels(level)[..., :3].flat), ({187}, {188}))
            self.assertIn(set(self.texture("data.png").pixels(level)[..., :3].flat), ({127}, {128}))
        self.assert_pixels(self.texture("blocks.png").pixels(1)[..., :3], 188, within=1)
        self.assert_pixels(self.texture("floor_ao.png").pixels(1)[..., :3], 128, within=1)

    def test_every_value_survives_being_averaged_with_itself(self):
        ramp = filled(512, 2, RED)
        ramp[..., :3] = np.arange(256).repeat(2)[:, None]
        ramp[0, :, 3] = 253
        self.write("ramp.png", ramp)
        self.build("desktop")
        self.assert_pixels(self.texture("ramp.png").pixels(1)[0], [(v, v, v, 254) for v in range(256)])

    def test_normals_come_out_at_unit_length(self):
        self.write("ridges_n.png", checker(8, (218, 128, 218, 255), (37, 128, 218, 255)))
        self.write(
            "opposed.png", checker(8, (255, 128, 128, 255), (0, 127, 127, 255)), texture={"usage": "normal"}
        )
        self.write("rock_normal.png", normal_map(100, 75))
        self.build("desktop")
        for path in ("ridges_n.png", "opposed.png"):
            self.assertEqual(self.texture(path).format, "rgba8")
            self.assert_pixels(self.texture(path).pixels(1), (128, 128, 255, 255), within=1)
        lengths = np.linalg.norm(self.texture("rock_normal.png").pixels(5)[..., :3] / 127.5 - 1, axis=2)
        np.testing.assert_allclose(lengths, 1, atol=0.008)

    def test_hidden_color_does_not_bleed(self):
        for name in ("rgba8", "bc3", "astc4x4"):
            self.write(f"{name}.png", checker(16, RED, CLEAR_GREEN), texture={"format": name})
        self.build("desktop")
        for name in ("rgba8", "bc3", "astc4x4"):
            self.assert_pixels(self.texture(f"{name}.png").pixels(1), (255, 0, 0, 128), within=1)
        for name in ("bc3", "astc4x4"):
            self.assert_pixels(
                self.texture(f"{name}.png").pixels(0), checker(16, RED, (255, 0, 0, 0)), within=1
            )

    def test_transparent_pixels_beside_visible_ones_take_their_color(self):
        pixels = filled(64, 64, CLEAR_GREEN)
        pixels[:, :32] = RED
        self.write("edge.png", pixels, texture={"format": "bc3"})
        self.build("desktop")
        self.assert_pixels(self.texture("edge.png").pixels(0)[:, 32], (255, 0, 0, 0))
        self.assert_pixels(self.texture("edge.png").pixels(1)[:, 16], (255, 0, 0, 0))

    def test_the_alpha_of_data_hides_nothing(self):
        self.write("packed.png", checker(8, RED, CLEAR_GREEN), texture={"usage": "data"})
        self.build("desktop")
        self.assert_pixels(self.texture("packed.png").pixels(1), (128, 128, 0, 128))

    def test_odd_sizes_lose_no_row_or_column(self):
        sizes = [(1, 1), (1, 9), (9, 1), (3, 3), (5, 2), (2, 7), (31, 17)]
        random = np.random.default_rng(5)
        images = {f"{w}x{h}.png": random.integers(0, 256, (h, w, 4), np.uint8) for w, h in sizes}
        for path, pixels in images.items():
            pixels[-1, :], pixels[:, -1] = 255, 255
            self.write(path, pixels, texture={"usage": "data"})
        self.build("desktop")
        for path, pixels in images.items():
            texture = self.texture(path)
            self.assertEqual(len(texture.levels), max(texture.size).bit_length())
            self.assert_pixels(texture.pixels(-1)[0, 0], pixels.mean(axis=(0, 1)).round(), within=1)


class Defaults(ProjectTest):
    def test_pixel_art_and_small_images_keep_every_pixel(self):
        images = {
            "icon.png": photo(128, 128),
            "tiles.png": pixel_art(16, 1),
            "scaled.png": pixel_art(4000, 2),
        }
        for path, pixels in images.items():
            self.write(path, pixels)
        for platform in ("desktop", "mobile"):
            self.build(platform)
            for path, pixels in images.items():
                self.assert_pixels(self.texture(path).pixels(), pixels)

    def test_flat_and_smooth_images_are_not_pixel_art(self):
        ramp = filled(256, 256, RED)
        ramp[..., 1] = np.arange(256)
        self.write("ramp.png", ramp)
        self.write("flat.png", filled(256, 256, RED))
        self.write("clouds.png", grey(photo(256, 256)))
        self.build("desktop")
        self.assertEqual({self.texture(path).format for path in self.listing()}, {"bc1 srgb"})

    def test_a_black_and_white_mask_is_compressed_without_loss(self):
        mask = filled(256, 256, RED)
        mask[..., :3] = 255 * np.random.default_rng(2).integers(0, 2, (256, 256, 1))
        self.write("team.png", mask)
        for platform, name in (("desktop", "bc1 srgb"), ("mobile", "astc4x4 srgb")):
            self.build(platform)
            self.assertEqual(self.texture("team.png").format, name)
            self.assert_pixels(self.texture("team.png").pixels(), mask)

    def test_one_transparent_pixel_is_kept(self):
        images = {"wall.png": photo(301, 301), "wall_normal.png": normal_map(301, 301)}
        for path, pixels in images.items():
            pixels[300, 300, 3] = 0
            self.write(path, pixels)
        for platform in ("desktop", "mobile", "mcu"):
            self.build(platform)
            for path in images:
                self.assert_pixels(self.texture(path).pixels()[300, 299:, 3], (255, 0), within=8)

    def test_a_white_shape_becomes_a8_on_an_mcu(self):
        glow = photo(40, 30, alpha=True)
        glow[..., :3], glow[0, 0] = 255, CLEAR_GREEN
        self.write("glow.png", glow)
        self.build("mcu")
        self.assertEqual(self.texture("glow.png").format, "r8")
        self.assert_pixels(self.texture("glow.png").pixels()[..., 0], glow[..., 3])

    def test_a_16_bit_height_map_keeps_its_bits(self):
        heights = np.random.default_rng(4).integers(0, 65536, (160, 256), np.uint16)
        self.write("island.png", heights)
        self.write("fog.png", heights, texture={"usage": "color", "compress": True})
        self.write("widened.png", filled(2, 1, (0x12, 0, 0, 255)), texture={"format": "r16"})
        self.write("button.png", heights, nine_slice=[1, 1, 1, 1])
        self.build("mcu")
        self.assertEqual(self.texture("island.png").format, "rgb565")
        for platform in ("mobile", "desktop"):
            self.build(platform)
            self.assertEqual(self.texture("button.png").format, "rgba8 srgb")
            texture = self.texture("island.png")
            self.assertEqual((texture.format, texture.levels[0]), ("r16", heights.astype("<u2").tobytes()))
        halved = np.frombuffer(texture.levels[1], "<u2").reshape(80, 128)
        np.testing.assert_allclose(halved, heights.reshape(80, 2, 128, 2).mean(axis=(1, 3)), 0, 0.5)
        self.assertEqual(self.texture("fog.png").format, "bc1 srgb")
        self.assertEqual(self.texture("widened.png").levels, [b"\x12" * 4, b"\x12" * 2])

    def test_a_chroma_key_hides_pixels_of_16_bit_grey_too(self):
        shades = np.array([[0, 0x8080]], np.uint16)
        self.write("keyed.png", shades, texture={"chroma_key": {"enabled": True, "r": 0, "g": 0, "b": 0}})
        self.write("magenta.png", shades, texture={"chroma_key": {"enabled": True}})
        self.build("desktop")
        self.assert_pixels(self.texture("keyed.png").pixels(), [[(0, 0, 0, 0), (128, 128, 128, 255)]])
        self.assertEqual(self.texture("magenta.png").format, "r16")

    def test_a_name_alone_does_not_make_color_into_data(self):
        formats = {"walk_n.png": "bc1 srgb", "button_normal.png": "bc1 srgb", "sheet_metal.png": "bc1 srgb"}
        formats |= {"Box_metallicRoughness.png": "bc1", "BRICK_ORM_2K.PNG": "bc1"}
        for path in formats:
            self.write(path, photo(160, 160))
        self.write("brick_nor_gl_2k.png", normal_map(160, 160))
        self.build("desktop")
        self.assertEqual({path: self.texture(path).format for path in formats}, formats)
        self.assertEqual(self.texture("brick_nor_gl_2k.png").format, "bc5")

    def test_a_normal_map_is_known_by_its_pixels_alone_and_a_sky_is_not_one(self):
        x, y = np.meshgrid(*[0.5 * np.sin(np.linspace(0, 8 * np.pi, 160))] * 2)
        normals = np.dstack([x, y, np.sqrt(1 - x * x - y * y)])
        self.write("bumps.png", np.round(normals * 127.5 + 127.5).astype(np.uint8))
        self.write("sky.png", filled(160, 160, (135, 200, 232, 255)))
        self.write("lavender.png", filled(160, 160, (128, 128, 255, 255)))
        self.build("desktop")
        formats = {path: self.texture(path).format for path in self.listing()}
        self.assertEqual(formats, {"bumps.png": "bc5", "sky.png": "bc1 srgb", "lavender.png": "bc1 srgb"})


class Settings(ProjectTest):
    def test_each_format_can_be_asked_for(self):
        names = [
            "rgb8",
            "rgb565",
            "rgba4444",
            "rgba5551",
            "bc1",
            "bc3",
            "astc4x4",
            "astc5x5",
            "astc6x6",
            "astc8x8",
        ]
        for name in names:
            self.write(f"{name}.png", photo(67, 43), texture={"format": name, "quality": "medium"})
        self.build("mcu")
        for name in names:
            self.assertEqual(self.texture(f"{name}.png").format.split()[0], name)
            self.assertGreater(psnr(self.texture(f"{name}.png").pixels(), photo(67, 43)), 34, name)

    def test_compress_mips_and_max_size_override_the_defaults(self):
        self.write("small.png", photo(16, 16), texture={"compress": True, "mips": False})
        self.write("large.png", photo(400, 100), texture={"compress": False, "max_size": 128})
        self.build("desktop")
        small, large = self.texture("small.png"), self.texture("large.png")
        self.assertEqual((small.format, len(small.levels)), ("bc1 srgb", 1))
        self.assertEqual((large.format, large.size, len(large.levels)), ("rgba8 srgb", (100, 25), 7))

    def test_a_format_that_drops_alpha_warns(self):
        self.write("leaves.png", photo(8, 8, alpha=True), texture={"format": "bc1"})
        self.assert_says(self.messages("desktop", "warning"), {"leaves.png": "transparency"})

    def test_what_deki_writes_is_understood(self):
        self.configure('[platforms.esp32]\npreset = "mcu"')
        key = {"enabled": True, "r": 0, "g": 255, "b": 0}
        pixels = checker(8, RED, (0, 255, 0, 255))
        self.write(
            "keyed.png", pixels, texture={"format": "RGB565A8", "filter": "Nearest", "chroma_key": key}
        )
        targets = {"esp32": {"format": "ALPHA8", "maxSize": 4}, "other": "RGB888"}
        self.write(
            "mask.png", grey(pixels), texture={"format": "Automatic", "maxSize": 0, "targets": targets}
        )
        self.build("esp32")
        self.assert_pixels(self.texture("keyed.png").pixels(), checker(8, RED, CLEAR_GREEN))
        self.assertEqual((self.texture("mask.png").format, self.texture("mask.png").size), ("r8", (4, 4)))
        self.build("mcu")
        self.assertEqual((self.texture("mask.png").format, self.texture("mask.png").size), ("rgb565", (8, 8)))

    def test_a_wrong_setting_is_an_error_with_a_suggestion(self):
        self.write("key.png", photo(4, 4), texture={"mipz": False})
        self.write("value.png", photo(4, 4), texture={"format": "rgb556"})
        self.write("kind.png", photo(4, 4), texture={"mips": "no"})
        self.write("range.png", photo(4, 4), texture={"max_size": -1})
        expected = {
            "key.png": "texture.mipz is not a setting; did you mean 'mips'?",
            "value.png": "did you mean 'rgb565'?",
            "kind.png": "texture.mips must be true or false, not 'no'",
            "range.png": "from 0 to 16384",
        }
        for platform in ("generic", "desktop"):
            self.assert_says(self.messages(platform), expected)


class Interrupts(ProjectTest):
    def test_an_interrupt_stops_a_long_encoding(self):
        noise = np.random.default_rng(1).integers(0, 256, (2048, 2048, 3), np.uint8)
        self.write("noise.bmp", encode(noise, "BMP"), texture={"format": "astc8x8", "quality": "thorough"})
        with subprocess.Popen(
            [ASSETC, "build", "-p", "mobile"], cwd=self.root, stderr=subprocess.DEVNULL
        ) as build:
            stat, half_a_second = Path(f"/proc/{build.pid}/stat"), os.sysconf("SC_CLK_TCK") / 2
            while (
                build.poll() is None and int(stat.read_text().split()[13]) < half_a_second
            ):  # Of its CPU time.
                time.sleep(0.02)
            build.send_signal(signal.SIGINT)
        self.assertEqual(build.returncode, 130)
        self.assertFalse((self.root / "build/mobile/asset_table.bin").exists())
