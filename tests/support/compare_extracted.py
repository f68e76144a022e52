"""Compares the output of `assetc extract` with its sources: compare_extracted.py SOURCES EXTRACTED

A .json file must decode, by Python's msgpack, to what Python's json reads from its source, with the same key
order, the same kind of number and the same sign of zero. Any other file must have the same bytes.
"""

import json
import sys
from pathlib import Path

import msgpack  # type: ignore


def same(source: Path, product: Path) -> bool:
    if not product.is_file():
        return False
    if source.suffix != ".json":
        return source.read_bytes() == product.read_bytes()
    # Unlike ==, repr tells 1 from 1.0, 0.0 from -0.0, and one order of keys from another.
    return repr(json.loads(source.read_bytes())) == repr(msgpack.unpackb(product.read_bytes()))


def main() -> int:
    sources, extracted = map(Path, sys.argv[1:])
    paths = [path.relative_to(sources) for path in sorted(sources.rglob("*")) if path.is_file()]
    paths = [path for path in paths if not any(part.startswith(".") for part in path.parts)]
    different = [path for path in paths if not same(sources / path, extracted / path)]
    for path in different:
        print(f"differs: {path}")
    print(f"{len(paths) - len(different)} of {len(paths)} equal")
    return 1 if different else 0


if __name__ == "__main__":
    sys.exit(main())
