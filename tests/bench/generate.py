"""Writes a made-up game project for benchmarks. The same arguments give the same files.

A prop is ten files: a mesh, a material script, a texture, two XML definitions, an item and the four data
files that it refers to. A hundred props make a district, which has its own folders and a scene.
"""

import argparse
import json
import multiprocessing
import struct
import zlib
from pathlib import Path
from random import Random
from typing import Any
from xml.etree import ElementTree

FILES_PER_PROP = 10
PROPS_PER_DISTRICT = 100
TRAITS = ("drops", "crafting", "aura", "barks")
SYLLABLES = (
    "barley cinder clay dusk fern flint gale hazel ivory jade kelp lark maple nettle ochre peat quartz reed"
    " slate willow"
).split()


def phrase(random: Random, words: int, joint: str) -> str:
    return joint.join(random.choice(SYLLABLES) for _ in range(words))


def texture(random: Random) -> bytes:
    """An RGBA PNG of noise in a dozen colours."""
    size = 8 * random.randint(2, 4)
    palette = [struct.pack(">I", random.getrandbits(32) | 0xFF) for _ in range(12)]
    scanlines = bytearray()
    for _ in range(size):
        scanlines += b"".join([b"\0", *random.choices(palette, k=size)])
    chunks = [b"IHDR" + struct.pack(">2I5B", size, size, 8, 6, 0, 0, 0), b"IDAT" + zlib.compress(scanlines)]
    file = bytearray.fromhex("89504e470d0a1a0a")
    for chunk in (*chunks, b"IEND"):
        file += (len(chunk) - 4).to_bytes(4, "big") + chunk + zlib.crc32(chunk).to_bytes(4, "big")
    return bytes(file)


def section(kind: int, *parts: bytes) -> bytes:
    """A chunk of an OGRE mesh. Its length counts its own six bytes."""
    return b"".join([struct.pack("<HI", kind, 6 + sum(map(len, parts))), *parts])


def mesh(random: Random, material: str) -> bytes:
    """An OGRE mesh: a ribbon of triangles through random points of a grid."""
    vertices = random.randint(32, 296)
    points = [(byte % 128 - 64) * 0.25 for byte in random.randbytes(3 * vertices)]
    corners = [corner for first in range(vertices - 2) for corner in (first, first + 1, first + 2)]
    float3, position, no = 2, 1, b"\0"
    geometry = section(
        0x5000,
        struct.pack("<I", vertices),
        section(0x5100, section(0x5110, struct.pack("<5H", 0, float3, position, 0, 0))),
        section(0x5200, struct.pack("<HH", 0, 12), section(0x5210, struct.pack(f"<{len(points)}f", *points))),
    )
    indices = struct.pack("<I", len(corners)) + no + struct.pack(f"<{len(corners)}H", *corners)
    submesh = section(0x4000, f"{material}\n".encode(), no, indices, geometry)
    bounds = section(0x9000, struct.pack("<7f", *[-16] * 3, *[16] * 3, 28))
    return b"\x00\x10[MeshSerializer_v1.8]\n" + section(0x3000, no, submesh, bounds)


def material(name: str, base: str | None) -> str:
    body = [f"texture {name}.png"]
    for block in ("texture_unit", "pass", "technique", f"material {name}" + (f" : {base}" if base else "")):
        body = [block, "{", *("\t" + line for line in body), "}"]
    return (f'import {base} from "{base}.material"\n' if base else "") + "\n".join(body) + "\n"


def definition(prop: str, kind: str, files: dict[str, str]) -> bytes:
    root = ElementTree.Element("AssetDefinition")
    fields = {"Name": f"{prop}_{kind}", "Description": f"The {prop}", "Type": kind, "Category": "Scenery"}
    for tag, text in fields.items():
        ElementTree.SubElement(root, tag).text = text
    listing = ElementTree.SubElement(root, "Files")
    for file_type, path in files.items():
        entry = ElementTree.SubElement(listing, "AssetFile")
        ElementTree.SubElement(entry, "TargetFile").text = path.replace("/", "\\")
        ElementTree.SubElement(entry, "FileType").text = file_type
    ElementTree.indent(root)
    return ElementTree.tostring(root, encoding="utf-8", xml_declaration=True)


def record(random: Random, kind: str) -> dict[str, Any]:
    rules = [
        {
            "key": phrase(random, 2, "."),
            "amount": random.randint(0, 999),
            "scale": random.randint(0, 3999) / 1000,
            "hidden": bool(random.getrandbits(1)),
        }
        for _ in range(random.randint(2, 23))
    ]
    return {"type": kind.capitalize(), "label": phrase(random, 4, " "), "rules": rules}


class District:
    def __init__(self, number: int, authoring: bool) -> None:
        self.name = f"d{number:05}"
        self.random = Random(number)
        self.authoring = authoring
        self.files: dict[str, bytes | str | dict[str, Any]] = {}
        self.items: list[str] = []
        self.base_data = f"Data/{self.name}/base.asset"
        self.base_material = f"{self.name}_base"
        if authoring:
            self.files[self.base_data] = record(self.random, "aura")
            self.add(
                "Materials", f"{self.base_material}.material", f"material {self.base_material}\n{{\n}}\n"
            )

    def add(self, folder: str, name: str, content: bytes | str | dict[str, Any]) -> str:
        path = f"{folder}/{self.name}/{name}"
        self.files[path] = content
        return path

    def add_prop(self, number: int) -> None:
        random, add = self.random, self.add
        prop = f"{phrase(random, 2, '_')}_{number}"
        feature = ("extends", "include", "wildcard")[number % 3] if self.authoring else None

        script = material(prop, self.base_material if feature == "include" else None)
        looks = {
            "Material": add("Materials", f"{prop}.material", script),
            "Texture": add("Textures", f"{prop}.png", texture(random)),
        }
        shape = {
            "Mesh": add("Meshes", f"{prop}.mesh", mesh(random, prop)),
            "AssetDefinition": add(
                "AssetDefinitions", f"{prop}_Material.asset", definition(prop, "Material", looks)
            ),
        }
        links = {"model": add("AssetDefinitions", f"{prop}_Mesh.asset", definition(prop, "Mesh", shape))}
        for trait in TRAITS:
            if feature == "wildcard" and trait == "barks":
                add("Lists", f"{prop}.assetlist", f"Data/{self.name}/{prop}_*.asset\n")
                continue
            base = {"$extends": self.base_data} if feature == "extends" and trait == "aura" else {}
            links[trait] = add("Data", f"{prop}_{trait}.asset", base | record(random, trait))
        item = record(random, "item") | {key: {"$asset": path} for key, path in links.items()}
        self.items.append(add("Data", f"{prop}.asset", item))

    def add_scene(self) -> None:
        placed = [
            {"prop": {"$asset": item}, "at": [self.random.uniform(0, 64) for _ in "xz"]}
            for item in self.items
        ]
        self.files[f"Scenes/{self.name}.asset"] = {"type": "Scene", "placed": placed}


def write_district(project: Path, props: range, authoring: bool) -> None:
    district = District(props.start // PROPS_PER_DISTRICT, authoring)
    for number in props:
        district.add_prop(number)
    if len(props) == PROPS_PER_DISTRICT:
        district.add_scene()
    for folder in {Path(path).parent for path in district.files}:
        (project / folder).mkdir(parents=True, exist_ok=True)
    for path, content in district.files.items():
        data = json.dumps(content, indent=2) + "\n" if isinstance(content, dict) else content
        (project / path).write_bytes(data.encode() if isinstance(data, str) else data)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("project", type=Path, help="a folder that does not exist yet")
    parser.add_argument("--files", type=int, default=100_000, metavar="N", help="not counting the scenes")
    parser.add_argument(
        "--authoring", action="store_true", help="a tenth of the files use $extends, an include or a wildcard"
    )
    args = parser.parse_args()
    if args.project.exists():
        parser.error(f"{args.project} exists")
    props = range(args.files // FILES_PER_PROP)
    districts = [props[first : first + PROPS_PER_DISTRICT] for first in props[::PROPS_PER_DISTRICT]]
    with multiprocessing.Pool() as pool:
        pool.starmap(write_district, [(args.project, district, args.authoring) for district in districts])


if __name__ == "__main__":
    main()
