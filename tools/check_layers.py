"""Checks that each folder includes only the folders that docs/architecture.md allows it."""

import re
import sys
from pathlib import Path
from typing import Iterator

ROOT = Path(__file__).resolve().parent.parent
# Each may include itself and those before it.
LAYERS = [
    "runtime",
    "include",
    "src/base",
    "src/project",
    "src/graph",
    "src/builders",
    "src/cache",
    "src/pack",
    "src/build",
    "src/report",
    "src/cli",
]
ALLOWED = {layer: LAYERS[: index + 1] for index, layer in enumerate(LAYERS)}
# A built-in builder sees no more than a plugin does.
ALLOWED["src/builders"] = ["include", "src/builders"]
INCLUDE = re.compile(r'\s*#\s*include\s*["<]([^">]+)[">]')


def layer_of(path: Path) -> str | None:
    return next((layer for layer in LAYERS if path.is_relative_to(ROOT / layer)), None)


def resolve(name: str, includer: Path) -> Path | None:
    """The project's file that an #include names. None for an outside library's."""
    folders = (includer.parent, ROOT / "src", ROOT / "include", ROOT / "runtime")
    return next(((folder / name).resolve() for folder in folders if (folder / name).is_file()), None)


def faults(path: Path) -> Iterator[str]:
    shown, layer = path.relative_to(ROOT), layer_of(path)
    if layer is None:
        yield f"{shown}: error: this folder is in no layer; add it to tools/check_layers.py"
        return
    for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
        match = INCLUDE.match(line)
        target = resolve(match[1], path) if match else None
        if target and layer_of(target) not in ALLOWED[layer]:
            yield (
                f"{shown}:{number}: error: {layer} may not include {target.relative_to(ROOT)};"
                f" it may include {', '.join(ALLOWED[layer])}"
            )


def main() -> int:
    paths = sorted(path for top in ("runtime", "include", "src") for path in (ROOT / top).rglob("*"))
    found = [fault for path in paths if path.suffix in (".h", ".cpp") for fault in faults(path)]
    for fault in found:
        print(fault, file=sys.stderr)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())
