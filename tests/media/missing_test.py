"""An assetc that was compiled without the media builders. CTest names it in ASSETC."""

from project import ProjectTest, photo


class MissingBuilders(ProjectTest):
    def test_a_preset_that_needs_one_names_its_option(self):
        self.write("rock.png", photo(4, 4))
        self.write("rock.obj", b"v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
        self.write("rock.frag", b"#version 450\nvoid main() {}\n")
        self.write("rock.wav", b"RIFF")
        self.write("plain.ttf", b"\0\1\0\0")
        self.build("generic")
        self.assertEqual(self.product("rock.png"), (self.root / "assets/rock.png").read_bytes())
        options = {"rock.png": "TEXTURE", "rock.obj": "MESH", "rock.frag": "SHADER", "rock.wav": "AUDIO"}
        said = self.messages("desktop")
        self.assert_says(said, {path: f"-DASSETC_BUILDER_{name}=ON" for path, name in options.items()})
        self.assertIn("the desktop preset needs the texture builder", said["rock.png"])

        self.configure('[[rules]]\nmatch = "rock.*"\nbuilder = "copy"')
        self.build("desktop")

    def test_sub_assets_are_never_left_out_in_silence(self):
        self.configure('[[rules]]\nmatch = "panel.png"\nnine_slice = [1, 1, 1, 1]')
        self.write("panel.png", photo(4, 4))
        self.write("hud.atlas", {"images": "*.png"})
        self.write("body.ttf", b"\0\1\0\0", font={"sizes": [12]})
        options = {"panel.png": "SPRITE", "hud.atlas": "SPRITE", "body.ttf": "FONT"}
        self.assert_says(
            self.messages("generic"), {path: f"BUILDER_{name}=ON" for path, name in options.items()}
        )
