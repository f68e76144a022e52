"""Uses the page of `assetc report` as a person would."""

import json
import random
import tempfile
import unittest
from pathlib import Path

from browser import resize, start_chromium, write_report
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

AWKWARD = [
    "Odd/</script><script>document.title='ran'</script>.bin",
    "Odd/<!--<script>.bin",
    "Odd/<img src=x onerror=document.title='ran'>.bin",
    'Odd/&amp; "two  blanks" ${x}.bin',
    "Odd/line\nbreak\u2028\u202eright to left.bin",
    "Odd/é 木 🌲.bin",
    "__proto__/constructor",
]
TITLE = "</title><b>R&D</b>"


def needing(*paths, **fields):
    return json.dumps({**fields, "needs": [{"$asset": path} for path in paths]}).encode()


def game_files():
    noise = random.Random(1).randbytes
    twin = noise(10_000)
    return {
        "Scenes/town.scene": needing("Scenes/inn.scene", "Art/sky.png"),
        "Scenes/inn.scene": needing("Scenes/town.scene", "Items/mug.json"),
        "Items/mug.json": needing("Art/Props/mug.png", type="<i>Item</i>"),
        "Art/sky.png": noise(60_000),
        "Art/Props/mug.png": noise(20_000),
        "Sounds/door.wav": twin,
        "Sounds/gate.wav": twin,
        "empty.txt": b"",
        "odd.json": needing(*AWKWARD),
        **{name: noise(2000) for name in AWKWARD},
    }


class ReportTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.driver = start_chromium()
        cls.addClassCleanup(cls.driver.quit)
        cls.game = cls.report_of(game_files())

    @classmethod
    def report_of(cls, files):
        folder = tempfile.TemporaryDirectory()
        cls.addClassCleanup(folder.cleanup)
        scratch = Path(folder.name)
        (scratch / "assets").mkdir()
        for path, content in files.items():
            (scratch / "assets" / path).parent.mkdir(parents=True, exist_ok=True)
            (scratch / "assets" / path).write_bytes(content)
        return write_report(scratch, scratch, TITLE).as_uri()

    def setUp(self):
        self.driver.get("about:blank")
        self.driver.get(self.game)

    def tearDown(self):
        # Script errors show here, and so does any request that the page's policy refuses.
        self.assertEqual(self.driver.get_log("browser"), [])

    def find(self, selector):
        return self.driver.find_elements(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        script = "return [...document.querySelectorAll(arguments[0])].map((found) => found.textContent)"
        return self.driver.execute_script(script, selector)

    def tiles(self):
        return {
            tile.get_attribute("aria-label").split("\n")[0]: tile for tile in self.find("#treemap > button")
        }

    def press(self, *keys):
        ActionChains(self.driver).send_keys(*keys).perform()

    def until(self, condition):
        WebDriverWait(self.driver, 30, 0.02).until(lambda _: condition())

    def expect_chosen(self, path):
        self.until(lambda: self.texts("#details h2") == [path])

    def choose(self, path):
        self.find("#list button")[self.texts("#list .path").index(path)].click()
        self.expect_chosen(path)

    def test_areas_are_in_proportion_to_sizes_and_shared_bytes_count_once(self):
        def ratio():
            art, sounds = (self.tiles()[name].rect for name in ("Art/", "Sounds/"))
            return art["width"] * art["height"] / (sounds["width"] * sounds["height"])

        self.assertAlmostEqual(ratio(), 8, delta=0.2)
        self.find("[value=size]")[0].click()
        self.assertAlmostEqual(ratio(), 4, delta=0.1)

    def test_the_treemap_groups_by_folder_type_and_pack(self):
        self.tiles()["Art/"].click()
        self.assertEqual(list(self.tiles()), ["sky.png", "Props/"])
        self.assertEqual(self.texts("#list .path"), ["Art/sky.png", "Art/Props/mug.png"])
        self.find("[value=type]")[0].click()
        self.assertEqual(set(self.tiles()), {"Texture", "File", "Sound", "Data", "Scene", "<i>Item</i>"})
        self.find("[value=pack]")[0].click()
        self.assertRegex(" ".join(self.tiles()), r"^main-\S+\.pack$")

    def test_an_asset_shows_what_it_needs_what_uses_it_and_why_it_ships(self):
        self.choose("Art/Props/mug.png")
        self.assertEqual(
            self.texts("#why .path"), ["Scenes/inn.scene", "Items/mug.json", "Art/Props/mug.png"]
        )
        self.assertIn("cycle", self.texts("#why p")[0])
        self.find("#users button")[0].click()
        self.expect_chosen("Items/mug.json")
        self.assertEqual(self.texts("#needs .path"), ["Art/Props/mug.png"])
        self.assertEqual(self.texts("#users .path"), ["Scenes/inn.scene"])
        self.driver.back()
        self.expect_chosen("Art/Props/mug.png")
        self.driver.refresh()
        self.expect_chosen("Art/Props/mug.png")

    def test_duplicates_are_listed_with_what_they_save(self):
        self.find("[value=duplicates]")[0].click()
        self.assertEqual(self.texts("#list button"), ["Sounds/door.wav2 × 9.8 KiB, saves9.8 KiB"])
        self.choose("Sounds/door.wav")
        self.assertEqual(self.texts("#twins .path"), ["Sounds/gate.wav"])

    def test_names_are_text_whatever_they_hold(self):
        for name in AWKWARD:
            self.choose(name)
            self.assertEqual(self.texts("#why .path"), ["odd.json", name])
        self.tiles()["Odd/"].click()
        self.assertEqual(self.driver.title, TITLE + " - assetc report")
        self.assertEqual(self.texts("h1"), [TITLE])
        self.assertEqual(self.find("img, b, i"), [])
        self.assertEqual(len(self.find("script")), 2)

    def test_the_keyboard_alone_can_search_choose_and_zoom(self):
        self.press("/", "PNG art\\")
        self.assertEqual(self.texts("#list .path"), ["Art/sky.png", "Art/Props/mug.png"])
        self.press(Keys.DOWN, Keys.DOWN, Keys.ENTER)
        self.expect_chosen("Art/Props/mug.png")
        self.press(Keys.TAB, Keys.ENTER)
        self.expect_chosen("Scenes/inn.scene")
        self.press("/", "no such thing")
        self.assertEqual(self.texts("#treemap"), ["No asset matches."])

        self.press(Keys.ESCAPE, Keys.TAB * 4, Keys.ENTER, Keys.RIGHT, Keys.ENTER)
        self.assertEqual(self.texts("#trail button"), ["All assets", "Art/", "Props/"])
        self.press(Keys.ESCAPE, Keys.ENTER)
        self.expect_chosen("Art/sky.png")

    def test_the_theme_follows_the_system_and_the_button(self):
        def is_dark():
            colour = self.find("body")[0].value_of_css_property("background-color")
            return int(colour.split("(")[1].split(",")[0]) < 128

        for scheme in ("dark", "light"):
            features = [{"name": "prefers-color-scheme", "value": scheme}]
            self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})
            self.until(lambda: is_dark() == (scheme == "dark"))
        self.find("#theme")[0].click()
        self.assertTrue(is_dark())

    def test_a_narrow_window_needs_no_sideways_scrolling(self):
        self.addCleanup(resize, self.driver, 1280, 800)
        resize(self.driver, 400, 700)
        self.choose(AWKWARD[0])
        self.assertLessEqual(self.driver.execute_script("return document.documentElement.scrollWidth"), 400)

    def test_a_large_build_makes_few_elements_and_every_asset_stays_in_reach(self):
        count = 3000
        files = {f"Chain/{i}.json": needing(f"Chain/{i + 1}.json", "all.bin") for i in range(count)}
        self.driver.get(self.report_of({**files, f"Chain/{count}.json": b"{}", "all.bin": b"x"}))
        self.tiles()["Chain/"].click()
        self.tiles()["2,882 smaller"].click()
        self.assertTrue(self.texts("#count")[0].startswith("2,882 assets"))
        self.find("#list .more")[0].click()
        self.assertEqual(len(self.find("#list .path")), 200)
        self.press("/", f"/{count}.", Keys.ENTER, Keys.ENTER)
        self.expect_chosen(f"Chain/{count}.json")
        self.assertEqual(self.texts("#why .more"), ["Show more (2,901 left)"])
        self.press("/", "all.bin", Keys.ENTER, Keys.ENTER)
        self.expect_chosen("all.bin")
        self.assertEqual(self.texts("#users h3"), ["Used by (3,000)"])
        self.assertLess(len(self.find("*")), 3000)

    def test_an_empty_build_has_a_report_too(self):
        self.driver.get(self.report_of({}))
        self.assertEqual(self.texts("#count"), ["0 assets, 0 B"])
