"""Glyph atlases, metrics and kerning, against what Pillow draws and measures."""

import os
import struct
from pathlib import Path
from unittest import mock

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from project import ProjectTest

TRUETYPE = Path("/usr/share/fonts/truetype/dejavu/DejaVuSans.ttf")
# It kerns through GPOS only.
OPENTYPE = Path("/usr/share/fonts/opentype/league-spartan/LeagueSpartan-Regular.otf")


class Fonts(ProjectTest):
    def test_a_deki_sidecar_gives_deki_guids_on_every_preset(self):
        # A font's GUID, and those that Deki derives from it for size 10.
        font, size, atlas = (
            "bd65f66a-e783-4e7a-bbdf-d169b1cdd76e",
            "961400cc-49c3-1413-8afe-cc266271e56e",
            "cc33a1fe-0edd-2c47-34b9-14ac028bf85b",
        )
        settings = {
            "firstChar": 32,
            "lastChar": 126,
            "sizes": [10, 24],
            "oversample": 2,
            "decoration": "none",
        }
        self.write("body.ttf", TRUETYPE.read_bytes())
        self.write("body.ttf.data", {"guid": font, "fontSettings": settings, "variants": {}})
        for platform in ("generic", "desktop", "mobile", "mcu"):
            self.build(platform, "--root", "body.ttf")
            record = self.record(size)
            self.assertEqual((record["size"], record["texture"]), (10, atlas))
            self.assertEqual([glyph["code"] for glyph in record["glyphs"]], list(range(32, 127)))
            self.assertEqual(self.texture(atlas).size, (record["texture_width"], record["texture_height"]))
            self.assertEqual(self.texture("body.ttf#24:atlas").format, "r8")
            self.assertEqual(self.product(font), TRUETYPE.read_bytes())

    def test_glyphs_and_metrics_are_those_that_pillow_draws(self):
        for file in (TRUETYPE, OPENTYPE):
            self.write(
                file.name, file.read_bytes(), font={"sizes": [31], "chars": "éß\n€", "hinting": "normal"}
            )
        self.build("generic")
        for file in (TRUETYPE, OPENTYPE):
            record, page = (
                self.record(f"{file.name}#31"),
                self.texture(f"{file.name}#31:atlas").pixels()[..., 0],
            )
            font = ImageFont.truetype(str(file), 31, layout_engine=ImageFont.Layout.BASIC)
            self.assertEqual((record["ascent"], record["descent"]), font.getmetrics())
            self.assertEqual("".join(chr(glyph["code"]) for glyph in record["glyphs"][-4:]), "~ßé€")
            for glyph in record["glyphs"]:
                x, y, width, height = (glyph[key] for key in ("x", "y", "width", "height"))
                ours, theirs = np.zeros((100, 100)), Image.new("L", (100, 100))
                left, top = 30 + glyph["left"], 60 - glyph["top"]
                ours[top : top + height, left : left + width] = page[y : y + height, x : x + width]
                ImageDraw.Draw(theirs).text((30, 60), chr(glyph["code"]), 255, font, "ls")
                self.assert_pixels(ours, np.array(theirs))
                self.assertEqual(glyph["advance"], font.getlength(chr(glyph["code"])))
                if width:
                    self.assertEqual(page[y - 1 : y + height + 1, x - 1 : x + width + 1].sum(), ours.sum())

    def test_kerning_is_what_a_text_shaper_applies(self):
        for file in (TRUETYPE, OPENTYPE):
            self.write(file.name, file.read_bytes(), font={"sizes": 64})
        self.build("generic")
        for file in (TRUETYPE, OPENTYPE):
            kerning = {chr(a) + chr(b): shift for a, b, shift in self.record(f"{file.name}#64")["kerning"]}
            font = ImageFont.truetype(str(file), 64, layout_engine=ImageFont.Layout.RAQM)
            self.assertLess(kerning["AV"], -1)
            for pair in (a + b for a in "AFLTVfr." for b in "ATVaio,."):
                shift = font.getlength(pair, features=["-liga"]) - sum(map(font.getlength, pair))
                self.assertAlmostEqual(kerning.get(pair, 0), shift, delta=0.05, msg=pair)

    def test_a_collection_gives_its_first_font(self):
        font = bytearray(TRUETYPE.read_bytes())
        for entry in range(12, 12 + 16 * font[5], 16):  # Each table moves down by the collection's header.
            struct.pack_into(">I", font, entry + 8, struct.unpack_from(">I", font, entry + 8)[0] + 16)
        self.write("many.TTC", struct.pack(">4s3I", b"ttcf", 0x10000, 1, 16) + font, font={"sizes": 20})
        self.write("one.ttf", TRUETYPE.read_bytes(), font={"sizes": 20})
        self.build("generic")
        for key in ("glyphs", "kerning"):
            self.assertEqual(self.record("many.TTC#20")[key], self.record("one.ttf#20")[key])

    def test_mono_hinting_gives_only_black_and_white(self):
        self.write("body.ttf", TRUETYPE.read_bytes(), font={"sizes": [12], "hinting": "mono"})
        self.build("mcu")
        self.assertEqual(set(self.texture("body.ttf#12:atlas").levels[0]), {0, 255})

    def test_the_environment_does_not_change_the_glyphs(self):
        self.write("body.ttf", TRUETYPE.read_bytes(), font={"sizes": [13], "hinting": "normal"})
        self.build("generic")
        plain = self.product("body.ttf#13:atlas")
        with mock.patch.dict(os.environ, FREETYPE_PROPERTIES="truetype:interpreter-version=35"):
            self.build("generic", "--cache", "other")
        self.assertTrue(self.product("body.ttf#13:atlas") == plain)

    def test_a_font_without_sizes_is_copied(self):
        self.write("plain.ttf", TRUETYPE.read_bytes())
        self.write("unsized.ttf", TRUETYPE.read_bytes())
        self.write("unsized.ttf.data", {"fontSettings": {"firstChar": 32, "lastChar": 126}})
        self.build("mcu")
        self.assertEqual(
            {path: entry["type"] for path, entry in self.listing().items()},
            {"plain.ttf": "Font", "unsized.ttf": "Font"},
        )

    def test_what_cannot_be_drawn_as_asked_warns(self):
        self.write("gap.ttf", TRUETYPE.read_bytes(), font={"sizes": [9], "chars": "漢"})
        self.write("outline.ttf", TRUETYPE.read_bytes(), font={"sizes": [9], "decoration": "outline"})
        self.assert_says(
            self.messages("generic", "warning"), {"gap.ttf": "U+6F22", "outline.ttf": "drawn plain"}
        )

    def test_faults_name_the_cause(self):
        whole = TRUETYPE.read_bytes()
        cases = {
            "text.ttf": (b"<html>404 Not Found</html>", {"sizes": [9]}, "damaged font"),
            "half.ttf": (whole[:100_000], {"sizes": [9]}, "damaged font"),
            "typo.ttf": (whole, {"size": [9]}, "did you mean 'sizes'?"),
            "large.ttf": (whole, {"sizes": [9000]}, "from 1 to 1024"),
            "backwards.ttf": (whole, {"sizes": [9], "firstChar": 200}, "past lastChar"),
            "absent.ttf": (
                whole,
                {"sizes": [9], "firstChar": 0x6F00, "lastChar": 0x6FFF},
                "has no character",
            ),
        }
        for path, (file, settings, _) in cases.items():
            self.write(path, file, font=settings)
        self.assert_says(self.messages("generic"), {path: cause for path, (_, _, cause) in cases.items()})
