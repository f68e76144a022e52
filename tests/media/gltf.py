"""Makes glTF files for tests, and reads the numbers back from a GLB."""

import base64
import ctypes
import ctypes.util
import json
import random
import struct

CODES = {5120: "b", 5121: "B", 5122: "h", 5123: "H", 5125: "I", 5126: "f"}
WIDTHS = {"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}


class Gltf:
    def __init__(self, glb=None):
        self.json = {"asset": {"version": "2.0"}, "accessors": [], "bufferViews": []}
        self.binary = b""
        if glb:
            magic, version, size, json_size = struct.unpack_from("<4s3I", glb)
            assert (magic, version, size, json_size % 4) == (b"glTF", 2, len(glb), 0)
            self.json, self.binary = json.loads(glb[20 : 20 + json_size]), glb[28 + json_size :]

    def view(self, data, **fields):
        self.json["bufferViews"].append(
            dict(buffer=0, byteOffset=len(self.binary), byteLength=len(data), **fields)
        )
        self.binary += data + bytes(-len(data) % 4)
        return len(self.json["bufferViews"]) - 1

    def add(self, elements, code="f", stride=None, **fields):
        """Adds an accessor of numbers or tuples, and returns its index."""
        rows = [row if isinstance(row, tuple) else (row,) for row in elements]
        data = b"".join(struct.pack(f"<{len(row)}{code}", *row).ljust(stride or 0, b"\xee") for row in rows)
        self.json["accessors"].append(
            {
                "bufferView": self.view(data, **({"byteStride": stride} if stride else {})),
                "componentType": next(number for number in CODES if CODES[number] == code),
                "type": next(name for name in WIDTHS if WIDTHS[name] == len(rows[0])),
                "count": len(rows),
            }
            | fields
        )
        return len(self.json["accessors"]) - 1

    def add_mesh(self, *primitives, **node):
        self.json.setdefault("meshes", []).append({"primitives": list(primitives)})
        self.json.setdefault("nodes", []).append({"mesh": len(self.json["meshes"]) - 1} | node)
        self.json |= {"scene": 0, "scenes": [{"nodes": list(range(len(self.json["nodes"])))}]}

    def text(self, uri=None):
        uri = uri or "data:application/octet-stream;base64," + base64.b64encode(self.binary).decode()
        return json.dumps(self.json | {"buffers": [{"byteLength": len(self.binary), "uri": uri}]}, indent=1)

    def glb(self):
        text = json.dumps(self.json | {"buffers": [{"byteLength": len(self.binary)}]}).encode()
        text += b" " * (-len(text) % 4)
        head = struct.pack("<4s3I4s", b"glTF", 2, 28 + len(text) + len(self.binary), len(text), b"JSON")
        return head + text + struct.pack("<I4s", len(self.binary), b"BIN") + self.binary

    def decompress(self):
        """Undoes EXT_meshopt_compression with its reference decoder, and checks the versions that it prescribes."""
        library = ctypes.CDLL(ctypes.util.find_library("meshoptimizer"))
        modes = {
            "ATTRIBUTES": (0xA0, library.meshopt_decodeVertexBuffer),
            "TRIANGLES": (0xE1, library.meshopt_decodeIndexBuffer),
            "INDICES": (0xD1, library.meshopt_decodeIndexSequence),
        }
        for view in self.json["bufferViews"]:
            if stored := view.get("extensions", {}).get("EXT_meshopt_compression"):
                header, decode = modes[stored["mode"]]
                data = self.binary[stored["byteOffset"] :][: stored["byteLength"]]
                count, stride = stored["count"], stored["byteStride"]
                assert data[0] == header and count * stride == view["byteLength"]
                out, size = ctypes.create_string_buffer(count * stride), ctypes.c_size_t
                assert decode(out, size(count), size(stride), data, size(len(data))) == 0
                view["byteOffset"] = len(self.binary)
                self.binary += out.raw + bytes(-len(out) % 4)

    def elements(self, place, layout, count):
        view = self.json["bufferViews"][place["bufferView"]]
        start = view["byteOffset"] + place.get("byteOffset", 0)
        stride = view.get("byteStride", struct.calcsize(layout))
        assert start % struct.calcsize(layout[-1]) == 0 and view.get("byteStride", 0) % 4 == 0
        return [struct.unpack_from(layout, self.binary, start + stride * index) for index in range(count)]

    def read(self, index):
        accessor = self.json["accessors"][index]
        width, count = WIDTHS[accessor["type"]], accessor["count"]
        layout = f"<{width}{CODES[accessor['componentType']]}"
        rows = self.elements(accessor, layout, count) if "bufferView" in accessor else [(0,) * width] * count
        if sparse := accessor.get("sparse"):
            places = self.elements(
                sparse["indices"], CODES[sparse["indices"]["componentType"]], sparse["count"]
            )
            for (place,), row in zip(places, self.elements(sparse["values"], layout, sparse["count"])):
                rows[place] = row
        return rows

    def primitive(self, mesh=0, number=0):
        return self.json["meshes"][mesh]["primitives"][number]

    def indices(self, primitive):
        if "indices" in primitive:
            return [index for (index,) in self.read(primitive["indices"])]
        return range(self.json["accessors"][primitive["attributes"]["POSITION"]]["count"])

    def corners(self, primitive):
        """In drawing order, each with its values in every attribute and morph target."""
        sets = [primitive["attributes"], *primitive.get("targets", [])]
        vertices = list(zip(*(self.read(index) for attributes in sets for index in attributes.values())))
        return [vertices[index] for index in self.indices(primitive)]

    def triangles(self, primitive):
        return as_triangles(self.corners(primitive))


def as_triangles(corners):
    """In a form that ignores their order and first corner, but not their winding."""
    triples = zip(corners[::3], corners[1::3], corners[2::3], strict=True)
    return sorted(min((a, b, c), (b, c, a), (c, a, b)) for a, b, c in triples)


def shuffled_grid(side):
    """The positions of a wavy square, and its triangles in the worst order for a vertex cache."""
    positions = [(x, y, (x * y % 3) / 64) for y in range(side) for x in range(side)]
    cells = [y * side + x for y in range(side - 1) for x in range(side - 1)]
    triangles = [t for a in cells for t in ((a, a + 1, a + side), (a + 1, a + side + 1, a + side))]
    random.Random(1).shuffle(triangles)
    return positions, [index for triangle in triangles for index in triangle]
