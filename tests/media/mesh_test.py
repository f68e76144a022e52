"""The mesh builder. assimp and gltfpack read the products."""

import base64
import copy
import json
import math
import struct
from collections import deque

from gltf import Gltf, as_triangles, shuffled_grid
from tools import ToolTest

POSITIONS, INDICES = shuffled_grid(16)
TRIANGLE = "v 0 0 0\nv 1 0 0\nv 0 1 0\n"


def grid():
    model = Gltf()
    bounds = {"min": [0, 0, 0], "max": [15, 15, 2 / 64]}
    model.add_mesh(
        {"attributes": {"POSITION": model.add(POSITIONS, **bounds)}, "indices": model.add(INDICES, "I")}
    )
    return model


def character():
    """A grid with a skin, an animation, odd attributes, and more morph targets than meshoptimizer compares."""
    model, count = grid(), len(POSITIONS)
    model.primitive()["attributes"] |= {
        "COLOR_0": model.add([(n, 0, 9) for n in range(count)], "B", stride=8, normalized=True),
        "JOINTS_0": model.add([(0, 0, 0, 0)] * count, "B"),
        "WEIGHTS_0": model.add([(1, 0, 0, 0)] * count),
        "_HEAT": model.add(range(count), extras={"unit": "K"}),
    }
    targets = [model.add([(0, 0, n * k) for n in range(count)]) for k in range(18)]
    sparse = model.json["accessors"][targets[0]]
    del sparse["bufferView"]
    sparse["sparse"] = {
        "count": 2,
        "indices": {"bufferView": model.view(bytes([5, 200])), "componentType": 5121},
        "values": {"bufferView": model.view(struct.pack("<6f", 1, 2, 3, 4, 5, 6))},
    }
    model.primitive().update(targets=[{"POSITION": target} for target in targets], material=0)
    model.json["nodes"] = [{"name": "Hero", "mesh": 0, "skin": 0, "children": [1]}, {"extras": {"hp": 1.0}}]
    identity = tuple(float(n % 5 == 0) for n in range(16))
    sampler = {"input": model.add([0, 1], min=[0], max=[1]), "output": model.add([0] * 18 + [1] * 18)}
    model.json |= {
        "skins": [{"joints": [1], "inverseBindMatrices": model.add([identity])}],
        "animations": [
            {"samplers": [sampler], "channels": [{"sampler": 0, "target": {"node": 0, "path": "weights"}}]}
        ],
        "materials": [{"name": 'Glas "ä"\n', "extensions": {"KHR_materials_ior": {"ior": 1.4}}}],
        "extensionsUsed": ["KHR_materials_ior"],
    }
    return model


def misses_per_triangle(indices):
    cache, misses = deque(maxlen=16), 0
    for index in indices:
        if index not in cache:
            cache.append(index)
            misses += 1
    return misses * 3 / len(indices)


def area(triangles):
    """In the plane z = 0. One that winds the wrong way makes it too large."""
    cross = lambda a, b, c: (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])
    return sum(abs(cross(*(corner[0] for corner in triangle))) for triangle in triangles) / 2


class MeshTest(ToolTest):
    def model(self, path):
        return Gltf(self.product(path))

    def assimp_triangles(self, file):
        self.tool("assimp", "export", file, "exported.stl")
        lines = (self.root / "exported.stl").read_text().splitlines()
        return as_triangles([tuple(map(float, line.split()[1:])) for line in lines if "vertex" in line])

    def test_triangles_are_ordered_for_the_vertex_cache_and_stay_the_same(self):
        source = grid()
        self.write("a.gltf", source.text())
        self.write("b.glb", source.glb())
        self.write("c.gltf", source.text("my%20data.bin").replace("\n", "\r\n").encode("utf-8-sig"))
        self.write("my data.bin", source.binary)
        self.build("desktop")
        self.assertEqual(len({self.product(path) for path in ("a.gltf", "b.glb", "c.gltf")}), 1)
        self.assertEqual(
            [self.listing()[path]["file"] for path in ("a.gltf", "b.glb")], ["a.gltf.glb", "b.glb"]
        )
        wanted = as_triangles([POSITIONS[index] for index in INDICES])
        self.assertEqual(self.assimp_triangles(self.saved("a.gltf", ".glb")), wanted)
        model = self.model("a.gltf")
        self.assertGreater(misses_per_triangle(INDICES), 2.5)
        self.assertLess(misses_per_triangle(model.indices(model.primitive())), 0.8)
        self.assertEqual(list(dict.fromkeys(model.indices(model.primitive()))), list(range(256)))
        self.assert_reproducible()
        self.build("generic")
        self.assert_copied("a.gltf", "b.glb")

    def test_skins_morphs_animations_extensions_and_extras_are_kept(self):
        source = character()
        self.write("a.glb", source.glb())
        self.build("desktop")
        model = self.model("a.glb")
        self.assertEqual(model.triangles(model.primitive()), source.triangles(source.primitive()))
        for key in source.json.keys() - {"accessors", "bufferViews"}:
            self.assertEqual(json.dumps(model.json[key]), json.dumps(source.json[key]))
        for index in range(-3, 0):
            self.assertEqual(model.read(index), source.read(index))
        self.tool("gltfpack", "-i", self.saved("a.glb", ".glb"), "-o", "read.glb")
        self.assertEqual(model.json["accessors"][5]["extras"], {"unit": "K"})
        self.assertEqual(model.json["accessors"][6]["sparse"]["count"], 2)
        self.assertRegex(
            self.tool("assimp", "info", self.saved("a.glb", ".glb"), "-r").decode(), r"Animations: +1\n"
        )

    def test_vertices_join_only_where_every_morph_target_agrees(self):
        source, corners = Gltf(), [POSITIONS[index] for index in INDICES]
        targets = [[(0, 0, 0)] * len(corners) for _ in range(40)]
        targets[-1][corners.index(POSITIONS[20])] = (1, 1, 1)
        morphs = [{"POSITION": source.add(target)} for target in targets]
        source.add_mesh({"attributes": {"POSITION": source.add(corners)}, "targets": morphs})
        self.write("a.glb", source.glb())
        self.build("desktop")
        model = self.model("a.glb")
        self.assertEqual(model.triangles(model.primitive()), source.triangles(source.primitive()))
        positions = model.json["accessors"][model.primitive()["attributes"]["POSITION"]]
        self.assertEqual(
            [positions[key] for key in ("count", "min", "max")], [257, [0, 0, 0], [15, 15, 2 / 64]]
        )

    def test_shared_accessors_and_order_that_matters_survive(self):
        source = grid()
        shared, half = source.primitive()["attributes"], source.add(INDICES[:300], "H")
        source.json["materials"] = [{"alphaMode": "BLEND"}]
        source.add_mesh({"attributes": shared, "indices": half, "material": 0})
        source.add_mesh({"attributes": shared, "indices": source.add([9, 3, 7, 1], "B"), "mode": 5})
        source.add_mesh({"attributes": {"POSITION": source.add(POSITIONS[::-1])}, "indices": half})
        self.write("a.glb", source.glb())
        self.write("c.glb", source.glb())
        self.sidecar("c.glb", mesh={"optimize": False})
        source.add_mesh({"attributes": shared, "mode": 0})
        self.write("b.glb", source.glb())
        self.build("desktop")
        for path, ordered in {"a.glb": (1, 2), "b.glb": (1, 2, 4), "c.glb": (0, 1, 2, 3)}.items():
            model = self.model(path)
            for mesh in range(len(model.json["meshes"])):
                read = Gltf.corners if mesh in ordered else Gltf.triangles
                self.assertEqual(read(model, model.primitive(mesh)), read(source, source.primitive(mesh)))

    def test_polygons_that_are_encoded_in_the_order_of_triangles_survive(self):
        source = grid()
        source.primitive()["extensions"] = {"FB_ngon_encoding": {}}
        self.write("a.glb", source.glb(), mesh={"compress": True})
        self.build("desktop")
        model = self.model("a.glb")
        model.decompress()
        self.assertEqual((model.primitive(), model.indices(model.primitive())), (source.primitive(), INDICES))

    def test_indices_stay_wide_from_65536_vertices(self):
        source = Gltf()
        source.add_mesh({"attributes": {"POSITION": source.add([(n % 65536, 0, 0) for n in range(65538)])}})
        self.write("a.glb", source.glb())
        self.build("desktop")
        accessors = self.model("a.glb").json["accessors"]
        self.assertEqual((accessors[0]["count"], accessors[1]["componentType"]), (65536, 5125))

    def test_compression_loses_nothing(self):
        source = character()
        source.add_mesh(
            {"attributes": source.primitive()["attributes"], "indices": source.add([9, 3], "H"), "mode": 1}
        )
        self.write("plain.glb", source.glb())
        self.write("small.glb", source.glb(), mesh={"compress": True})
        self.build("desktop")
        self.assertLess(len(self.product("small.glb")), len(self.product("plain.glb")) / 2)
        plain, small = self.model("plain.glb"), self.model("small.glb")
        self.assertEqual(small.json["extensionsRequired"], ["EXT_meshopt_compression"])
        small.decompress()
        self.assertEqual(small.triangles(small.primitive()), plain.triangles(plain.primitive()))
        for index in range(len(plain.json["accessors"])):
            if index != plain.primitive()["indices"]:  # A triangle may start at another corner.
                self.assertEqual(small.read(index), plain.read(index))

    def test_lods_share_the_vertices_and_follow_the_animation(self):
        self.write("a.glb", character().glb())
        self.sidecar("a.glb", mesh={"lods": [0.5, 0.2]})
        self.build("desktop")
        model = self.model("a.glb")
        nodes = model.json["nodes"]
        self.assertEqual(nodes[0], {"name": "Hero", "children": [1, 2]})
        levels = [2, *nodes[2]["extensions"]["MSFT_lod"]["ids"]]
        for node, ratio in zip(levels, (1, 0.5, 0.2), strict=True):
            primitive = model.primitive(nodes[node]["mesh"])
            self.assertEqual(primitive | {"indices": 1}, model.primitive())
            self.assertAlmostEqual(len(model.triangles(primitive)), 450 * ratio, delta=5)
            self.assertAlmostEqual(area(model.triangles(primitive)), 225, delta=5)
            self.assertEqual(nodes[node]["skin"], 0)
        self.assertEqual([c["target"]["node"] for c in model.json["animations"][0]["channels"]], levels)
        self.assertRegex(
            self.tool("assimp", "info", self.saved("a.glb", ".glb"), "-r").decode(), "Meshes: +3"
        )

    def test_images_ship_and_buffers_are_only_inputs(self):
        source = grid()
        inline = "data:image/png;base64," + base64.b64encode(b"inline").decode()
        embedded = {"bufferView": source.view(b"embedded"), "mimeType": "image/png"}
        source.json["images"] = [{"uri": "../art/old%20wall.dds"}, {"uri": inline}, embedded]
        self.write("models/a.gltf", source.text("a.bin"))
        self.write("models/a.bin", source.binary)
        self.write("art/old wall.dds", "")
        self.configure('roots = ["models/a.gltf"]\n[[rules]]\nmatch = "*.dds"\nbuilder = "copy"')
        self.build("desktop")
        listing = self.needs()
        self.assertEqual(listing, {"models/a.gltf": ["art/old wall.dds"], "art/old wall.dds": []})
        model = self.model("models/a.gltf")
        self.assertEqual(model.json["images"][0], source.json["images"][0])
        for image, data in zip(model.json["images"][1:], (b"inline", b"embedded"), strict=True):
            self.assertEqual(
                (model.elements(image, f"{len(data)}s", 1), image["mimeType"]), ([(data,)], "image/png")
            )
        self.write("models/a.bin", source.binary.replace(b"embedded", b"replaced"))
        self.build("desktop")
        self.assertIn(b"replaced", self.product("models/a.gltf"))

    def test_an_obj_keeps_its_shape_names_colours_and_materials(self):
        arrow = "v 0 0 0 1 0 0\nv 2 1 0\nv 4 0 0\nv 2 3 0\n"
        faces = "o Ship\ng hull\nusemtl Material #25\nf 1/1/1 2/1/1 \\\n 3/1/1 -1/1/1 # Concave.\ng wire\nl 1 2 3\nf 1 2\n"
        self.write("m/a.obj", f"mtllib lib/my ship.mtl\n{arrow}vt 0.25 0.25\nvn 0 0 2\n{faces}")
        library = (
            "newmtl Material #24\nmap_Kd unused.dds\nnewmtl Material #25\nKd 0 0 0\nd 0.5\nKs 1 1 0\n"
            "map_Kd -s 2 2 ..\\old wall.dds\nbump C:\\Art\\dents.dds\n"
        )
        self.write("m/lib/my ship.mtl", library)
        for image in ("m/old wall.dds", "art/dents.dds", "m/lib/unused.dds"):
            self.write(image, "")
        self.configure('roots = ["m/a.obj"]\n[[rules]]\nmatch = "*.dds"\nbuilder = "copy"')
        self.build("desktop")
        self.assertEqual(sorted(self.listing()), ["art/dents.dds", "m/a.obj", "m/old wall.dds"])
        model = self.model("m/a.obj")
        self.assertEqual([node["name"] for node in model.json["nodes"]], ["Ship", "hull", "wire"])
        self.assertEqual(area(model.triangles(model.primitive())), 4)
        self.assertIn(((0, 0, 0), (0, 0, 1), (0.25, 0.75), (1, 0, 0, 1)), model.corners(model.primitive()))
        self.assertEqual([corner[0][0] for corner in model.corners(model.primitive(1))], [0, 2, 2, 4])
        (material,) = model.json["materials"]
        surface = material["pbrMetallicRoughness"]
        self.assertEqual((surface["baseColorFactor"], material["alphaMode"]), ([1, 1, 1, 0.5], "BLEND"))
        transform = surface["baseColorTexture"]["extensions"]["KHR_texture_transform"]
        self.assertEqual(transform, {"offset": [0, -1], "scale": [2, 2]})
        self.assertEqual(model.json["images"], [{"uri": "old%20wall.dds"}])
        self.assertIn(["bump", "C:\\Art\\dents.dds", "../art/dents.dds"], material["extras"]["mtl"])
        self.assertIn(b"Material #25", self.tool("assimp", "info", self.saved("m/a.obj", ".glb")))

        self.write("m/lib/my ship.mtl", library.replace("d 0.5", "d 1"))
        self.build("desktop")
        self.assertNotIn(b"BLEND", self.product("m/a.obj"))

    def test_an_obj_converts_alike_however_it_was_saved(self):
        text = "o Würfel\n" + "".join(f"v {x} {y} {z}\n" for x, y, z in POSITIONS)
        text += "".join(f"f {a + 1} {b + 1} {c + 1}\n" for a, b, c in zip(*[iter(INDICES)] * 3))
        forms = {"utf-8": "\n", "utf-8-sig": "\r\n", "utf-16": " \t\r\n\r\n", "latin-1": "\r"}
        for encoding, line_end in forms.items():
            self.write(f"{encoding}.obj", text.replace("\n", line_end).encode(encoding))
        self.build("desktop")
        self.assertEqual(len({self.product(f"{encoding}.obj") for encoding in forms}), 1)
        ours = self.assimp_triangles(self.saved("utf-8.obj", ".glb"))
        self.assertEqual(ours, self.assimp_triangles("assets/utf-8.obj"))

    def test_a_textured_face_without_coordinates_gets_some_as_gltf_requires(self):
        self.write("a.obj", "mtllib a.mtl\nv 0 0 0\nv +1 0 0\nv 0 1 0\nf 1 2 3\nusemtl wall\nf 1/ 3// 2\n")
        self.write("a.mtl", "newmtl wall\nmap_Kd wall.dds\n")
        self.write("wall.dds", "DDS ")
        self.build("desktop")
        primitives = self.model("a.obj").json["meshes"][0]["primitives"]
        self.assertEqual(
            [list(p["attributes"]) for p in primitives], [["POSITION"], ["POSITION", "TEXCOORD_0"]]
        )

    def test_smoothing_groups_become_normals(self):
        roof = TRIANGLE + "v 0 0 1\ns 1\nf 1 2 3\ns {}\nf 1 3 4\n"
        self.write("smooth.obj", roof.format(1))
        self.write("creased.obj", roof.format(2))
        self.build("desktop")
        for path, wanted in {
            "smooth.obj": [(0.707, 0, 0.707)] * 2,
            "creased.obj": [(0, 0, 1), (1, 0, 0)],
        }.items():
            model = self.model(path)
            normals = [
                normal for position, normal in model.corners(model.primitive()) if position == (0, 0, 0)
            ]
            self.assertEqual(sorted(tuple(round(part, 3) for part in normal) for normal in normals), wanted)

    def test_what_cannot_be_converted_is_copied_with_a_warning_and_its_files(self):
        source = grid()
        source.primitive()["extensions"] = {"VENDOR_outline": {"bufferView": 0}}
        self.write("extension.gltf", source.text("a.bin"))
        self.write("a.bin", source.binary)
        self.write("old.gltf", '{"asset": {"version": "1.0"}}')
        longer = bytearray(grid().glb() + struct.pack("<I4s4s", 4, b"MINE", b"data"))
        struct.pack_into("<I", longer, 8, len(longer))
        self.write("chunk.glb", bytes(longer))
        self.write("curve.obj", f"mtllib a.mtl\n{TRIANGLE}cstype bezier\n")
        self.write("a.mtl", "")
        self.write("old.glb", struct.pack("<4s4I2s", b"glTF", 1, 22, 2, 0, b"{}"))
        self.write("code.obj", b"\x64\x86\x03\0\0\0")
        expected = {
            "extension.gltf": "VENDOR_outline",
            "old.gltf": "another version",
            "old.glb": "another version",
            "chunk.glb": "chunk",
            "curve.obj": "cstype",
            "code.obj": "binary",
        }
        self.assert_reports("warning", {path: "copied.*" + why for path, why in expected.items()})
        self.assert_copied(*expected)
        self.assertEqual(
            [self.needs()[path] for path in ("extension.gltf", "curve.obj")], [["a.bin"], ["a.mtl"]]
        )

    def test_each_broken_model_and_setting_gets_its_cause(self):
        edits = {
            "past the end of its buffer view": lambda m: m.json["accessors"][0].update(count=257),
            "past the end of its buffer$": lambda m: m.json["bufferViews"][0].update(byteOffset=9999),
            "index 255, but 200 vertices": lambda m: m.json["accessors"][0].update(count=200),
            "not whole triangles": lambda m: m.json["accessors"][1].update(count=4),
            r"nodes\[0\].mesh is 3, but meshes holds 1": lambda m: m.json["nodes"][0].update(mesh=3),
            "nodes form a loop": lambda m: m.json["nodes"][0].update(children=[0]),
            "limit of 4 GiB": lambda m: m.json["accessors"][0].update(count=4_000_000_000),
            "vertex 0 is not finite": lambda m: setattr(
                m, "binary", struct.pack("<f", math.inf) + m.binary[4:]
            ),
        }
        expected = {}
        for number, (cause, edit) in enumerate(edits.items()):
            edit(model := grid())
            self.write(f"{number}.glb", model.glb())
            expected[f"{number}.glb"] = cause
        files = {
            "cut.glb": (grid().glb()[:-8], "cut short"),
            "empty.obj": ("", "is empty"),
            "text.glb": ("hello", "not a GLB"),
            "absent.gltf": (grid().text("absent.bin"), "cannot find 'absent.bin'"),
            "comma.gltf": ('{"asset": {"version": "2.0"},\n}', "comma"),
            "index.obj": (TRIANGLE + "f 1 2 4\n", "4:7: there is no vertex 4: the file has 3"),
            "zero.obj": (TRIANGLE + "f 0 1 2\n", "4:3: there is no vertex 0"),
            "cut.obj": (TRIANGLE + "f 1 2", "4:1: 'f' needs at least 3"),
            "comma.obj": ("v 0 0,5 0\n", "1:5: .*decimal point"),
            "text.obj": ("<html>", "1:1: '<html>' is not an OBJ statement"),
            "key.obj": (TRIANGLE, "(?s)falling ratios.*did you mean 'compress'"),
        }
        for path, (content, cause) in files.items():
            self.write(path, content)
            expected[path] = cause
        self.sidecar("key.obj", mesh={"compres": True, "lods": [0.2, 0.5]})
        self.assert_reports("error", expected)

    def test_no_wrong_value_in_a_gltf_crashes_the_build(self):
        source = character()
        source.primitive()["targets"] = source.primitive()["targets"][:1]

        def places(value, path):
            items = (
                value.items()
                if isinstance(value, dict)
                else enumerate(value)
                if isinstance(value, list)
                else ()
            )
            for key, item in items:
                if not (isinstance(key, int) and 7 < key < 24):  # The other morph targets.
                    yield path + [key]
                    yield from places(item, path + [key])

        wrong = [None, -1, 0, 1, 2**40, "x", [], {}, [None]]
        for number, path in enumerate(places(source.json, [])):
            for turn in range(3):
                model = copy.copy(source)
                parent = model.json = json.loads(json.dumps(source.json))
                for key in path[:-1]:
                    parent = parent[key]
                parent[path[-1]] = wrong[(number + 3 * turn) % len(wrong)]
                self.write(f"{number}-{turn}.gltf", model.text("a.bin"))
        self.write("a.bin", source.binary)
        self.configure('[[rules]]\nmatch = "*.gltf"\nmesh = { compress = true, lods = [0.5] }')
        report = self.report("desktop", code=1)
        messages = [entry["message"] for entry in report["diagnostics"]]
        self.assertGreater(len(messages), 100)
        self.assertNotRegex("".join(messages), "bad optional|bad_alloc|basic_string|vector::")
