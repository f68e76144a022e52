"""Sprite sheets and atlases."""

import numpy as np

from project import ProjectTest, encode, filled, photo

GRID = {"mode": "grid", "frameWidth": 8, "frameHeight": 6}
GUID = "7a963cfa-e272-4073-82f6-d2b88ec4049a"
FIRST_FRAME_GUID = "54e46a05-e05a-ef41-f276-fd7c7df2c34f"  # As Deki derives it.


def rect(record):
    return record["x"], record["y"], record["width"], record["height"]


def cut(pixels, record, margin=0):
    x, y, width, height = rect(record)
    return pixels[y - margin : y + height + margin, x - margin : x + width + margin]


class Sheets(ProjectTest):
    def test_a_deki_grid_has_deki_guids_on_every_preset(self):
        self.write("hero.png", photo(26, 13))
        self.write("hero.png.data", {"formatVersion": 1, "guid": GUID, "settings": {"sprite": GRID}})
        self.write("walk.anim", {"frames": [{"frameGuid": FIRST_FRAME_GUID}]})
        for platform in ("generic", "desktop", "mobile", "mcu"):
            self.build(platform, "--root", "walk.anim")
            first = self.record(FIRST_FRAME_GUID)
            self.assertEqual((rect(first), first["texture"]), ((0, 0, 8, 6), GUID))
            frames = self.record("hero.png#sheet")["frames"]
            self.assertEqual(
                [rect(frame) for frame in frames], [(x, y, 8, 6) for y in (0, 6) for x in (0, 8, 16)]
            )
            self.assertEqual(
                [frame["guid"] for frame in frames],
                [self.listing()[f"hero.png#{i}"]["guid"] for i in range(6)],
            )

    def test_the_image_of_a_sheet_is_lossless_unless_asked(self):
        self.write("hero.png", photo(256, 192), sprite=GRID | {"frameWidth": 64, "frameHeight": 64})
        self.write("boss.png", photo(256, 192), nine_slice=[1, 1, 1, 1], texture={"compress": True})
        self.build("generic")
        self.assertEqual(self.product("hero.png"), (self.root / "assets/hero.png").read_bytes())
        self.build("desktop")
        self.assert_pixels(self.texture("hero.png").pixels(), photo(256, 192))
        self.assertEqual(len(self.texture("hero.png").levels), 1)
        self.assertEqual(self.texture("boss.png").format, "bc1 srgb")

    def test_listed_frames_are_keyed_by_id_and_found_by_name(self):
        frames = [
            {"x": 1, "y": 2, "width": 9, "height": 8, "name": "idle", "id": 7},
            {"x": 10, "y": 0, "width": 6, "height": 16, "name": "jump"},
        ]
        sprite = {"mode": "atlas", "frames": frames, "nextFrameId": 8, "frameWidth": 4}
        self.write(
            "ui/hero.png", photo(16, 16), sprite=sprite, frame_nine_slice={"7": [1, 2, 3, 4], "5": [0] * 4}
        )
        self.build("generic")
        self.assertEqual(set(self.listing()), {"ui/hero.png" + key for key in ("", "#7", "#1", "#sheet")})
        idle = self.record("ui/hero.png#7")
        self.assertEqual((rect(idle), idle["name"], idle["nine_slice"]), ((1, 2, 9, 8), "idle", [1, 2, 3, 4]))
        self.assertEqual(rect(self.record("ui/hero#jump")), (10, 0, 6, 16))

    def test_a_grid_may_have_margins_ids_and_whole_sides(self):
        self.write("tiles.png", photo(23, 10), sprite=GRID | {"margin": 2, "spacing": 3, "frameIds": [4, 2]})
        self.write("strip.png", photo(16, 5), sprite={"frameWidth": 8})
        self.write("unsliced.png", photo(4, 4), sprite={})
        self.build("generic")
        self.assertEqual([rect(self.record(f"tiles.png#{i}")) for i in (4, 2)], [(2, 2, 8, 6), (13, 2, 8, 6)])
        self.assertEqual(rect(self.record("strip.png#1")), (8, 0, 8, 5))
        self.assertNotIn("unsliced.png#sheet", self.listing())

    def test_nine_slice_borders_ship_with_the_image(self):
        self.write("panel.png", photo(20, 12), nine_slice=[1, 2, 3, 4])
        self.build("mcu", "--root", "panel.png")
        sheet = self.record("panel.png#sheet")
        self.assertEqual(
            (sheet["nine_slice"], sheet["texture_width"], sheet["frames"]), ([1, 2, 3, 4], 20, [])
        )

    def test_frames_that_make_no_sense_are_errors(self):
        frame = {"x": 0, "y": 0, "width": 4, "height": 4}
        cases = {
            "outside.png": (
                {"sprite": {"mode": "atlas", "frames": [frame | {"x": 297}]}},
                "leaves the 300x300 image",
            ),
            "twins.png": (
                {"sprite": {"mode": "atlas", "frames": [frame | {"id": 1}, frame]}},
                "have the id 1",
            ),
            "typo.png": ({"sprite": {"frameWidht": 4}}, "did you mean 'frameWidth'?"),
            "wide.png": ({"sprite": GRID | {"frameWidth": 301}}, "into 0 frames"),
            "dust.png": ({"sprite": {"frameWidth": 1, "frameHeight": 1}}, "the limit is 65,536"),
            "short.png": ({"nine_slice": [1, 2]}, "[top, right, bottom, left]"),
            "overlap.png": ({"nine_slice": [0, 200, 0, 101]}, "overlap"),
        }
        for path, (settings, _) in cases.items():
            self.write(path, filled(300, 300, (0, 0, 0, 0)))
            self.write(path + ".assetinfo", {"settings": settings})
        self.assert_says(self.messages("generic"), {path: cause for path, (_, cause) in cases.items()})


class Atlases(ProjectTest):
    def setUp(self):
        super().setUp()
        sizes = np.random.default_rng(4).integers(1, 40, (30, 2))
        self.icons = {f"ui/icons/{i}.png": photo(w, h, seed=i, alpha=True) for i, (w, h) in enumerate(sizes)}
        for path, pixels in self.icons.items():
            self.write(path, pixels)
        self.write("ui/icons/credits.txt", b"not an image")
        self.write("ui/hud.atlas", {"images": ["./icons/*"]})

    def test_the_key_color_of_an_image_is_transparent_and_trimmed(self):
        pixels = filled(8, 8, (255, 0, 255, 255))
        pixels[2, 3:6:2] = 255
        self.write("keyed/a.png", pixels, texture={"chroma_key": {"enabled": True}})
        self.write("keyed.atlas", {"images": "keyed/*", "trim": True, "padding": 0})
        self.build("generic", "--root", "keyed.atlas")
        sprite = self.record("keyed.atlas#keyed/a.png")
        self.assertEqual([sprite[key] for key in ("offset_x", "offset_y", "width", "height")], [3, 2, 3, 1])
        self.assert_pixels(self.texture("keyed.atlas#texture").pixels()[0, :3, 3], (255, 0, 255))

    def test_each_image_lies_in_the_atlas_with_its_edge_repeated_around_it(self):
        for platform in ("generic", "desktop"):
            self.build(platform)
            table = self.record("ui/hud.atlas")
            page = self.texture(table["texture"]).pixels()
            self.assertEqual(page.shape[:2], (table["texture_height"], table["texture_width"]))
            self.assertEqual([frame["name"] for frame in table["frames"]], sorted(self.icons))
            for frame in table["frames"]:
                padded = np.pad(self.icons[frame["name"]], ((2, 2), (2, 2), (0, 0)), "edge")
                self.assert_pixels(cut(page, frame, margin=2), padded)
            used = sum((frame["width"] + 4) * (frame["height"] + 4) for frame in table["frames"])
            self.assertGreater(used / (page.size / 4), 0.7)

    def test_a_sprite_keeps_its_guid_and_the_atlas_follows_its_images(self):
        sprite = "ui/hud.atlas#ui/icons/7.png"
        self.build("generic")
        guid = self.listing()[sprite]["guid"]
        self.assertEqual(self.build("generic")["jobs"]["run"], 0)
        self.write("ui/icons/00.png", photo(50, 50))
        self.write("ui/icons/7.png", filled(3, 2, (1, 2, 3, 4)), nine_slice=[1, 0, 0, 1])
        (self.root / "assets/ui/icons/8.png").unlink()
        self.build("generic")
        self.assertEqual(
            (self.listing()[sprite]["guid"], self.record(sprite)["nine_slice"]), (guid, [1, 0, 0, 1])
        )
        self.assert_pixels(
            cut(self.texture("ui/hud.atlas#texture").pixels(), self.record(sprite)), (1, 2, 3, 4)
        )
        names = {frame["name"] for frame in self.record("ui/hud.atlas")["frames"]}
        self.assertEqual(names ^ set(self.icons), {"ui/icons/00.png", "ui/icons/8.png"})

    def test_images_that_do_not_ship_still_fill_the_atlas(self):
        self.configure('[[rules]]\nmatch = "ui/icons/*"\nship = false')
        self.write("menu.json", {"icon": {"$asset": "ui/hud.atlas#ui/icons/3.png"}})
        self.build("mcu")
        self.assertEqual([path for path in self.listing() if path.startswith("ui/icons")], [])
        self.build("mcu", "--root", "menu.json")
        self.assertEqual(
            set(self.listing()), {"menu.json", "ui/hud.atlas#ui/icons/3.png", "ui/hud.atlas#texture"}
        )
        self.assertEqual(self.texture("ui/hud.atlas#texture").format, "rgba4444")

    def test_trimming_records_what_it_cut(self):
        pixels = filled(20, 10, (0, 0, 0, 0))
        pixels[3:5, 6:11] = 200
        self.write("fx/spark.png", pixels)
        self.write("fx/blank.png", filled(9, 9, (0, 0, 0, 0)))
        self.write("fx/old.png", pixels)
        self.write("fx.atlas", {"images": "fx/*.png", "exclude": "fx/old*", "padding": 0})
        self.configure('[[rules]]\nmatch = "fx.atlas"\natlas = { trim = true }')
        self.build("generic")
        blank, spark = self.record("fx.atlas")["frames"]
        keys = ("width", "height", "offset_x", "offset_y", "source_width", "source_height")
        self.assertEqual([spark[key] for key in keys], [5, 2, 6, 3, 20, 10])
        self.assertEqual(rect(blank)[2:], (1, 1))
        self.assert_pixels(cut(self.texture("fx.atlas#texture").pixels(), spark), 200)

    def test_the_atlas_files_of_other_tools_are_copied(self):
        files = {"spine.atlas": b"\nhero.png\nsize: 64,64\n", "packed.atlas": b'{"frames": {}, "meta": {}}'}
        for path, content in files.items():
            self.write(path, content)
        self.build("desktop")
        self.assertEqual({path: self.product(path) for path in files}, files)

    def test_an_empty_file_warns(self):
        self.write("new.atlas", b"")
        self.assert_says(self.messages("generic", "warning"), {"new.atlas": "empty"})

    def test_faults_name_the_file_and_the_cause(self):
        self.write("none.atlas", {"images": ["icons/*.png"]})
        self.write("typo.atlas", {"images": "ui/icons/*.png", "paddin": 1})
        self.write("comma.atlas", b'{"images": ["ui/icons/*.png",]}')
        self.write("tight.atlas", {"images": "ui/icons/*.png", "max_size": 64})
        self.write("bad/half.png", encode(photo(30, 30))[:200])
        self.write("bad.atlas", {"images": "bad/*"})
        self.write("empty.atlas", {"images": []})
        self.write("all.atlas", {"images": "ui/icons/*", "exclude": "**"})
        expected = {
            "empty.atlas": "atlas.images is empty",
            "all.atlas": "leaves out every image",
            "none.atlas": "no image matches 'icons/*.png'",
            "typo.atlas": "did you mean 'padding'?",
            "comma.atlas": "trailing comma",
            "tight.atlas": "do not fit in 64x64",
            "half.png": "cut short",
        }
        self.assert_says(self.messages("generic"), expected)
