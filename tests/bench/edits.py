"""Changes to a generated project, undone afterwards."""

import itertools
import json
from contextlib import contextmanager
from pathlib import Path
from typing import Callable, Iterator

from harness import Bench, Contender, jobs


@contextmanager
def editing(project: Path) -> Iterator[Callable[[], None]]:
    """Gives a function that changes one data file, each time to a text that it never had."""
    path = min(min((project / "Data").iterdir()).glob("*_drops.asset"))
    original, revisions = path.read_bytes(), itertools.count(1)

    def edit() -> None:
        path.write_text(json.dumps(json.loads(original) | {"revision": next(revisions)}, indent=2))

    try:
        yield edit
    finally:
        path.write_bytes(original)


def edit_build(bench: Bench, project: Path, edit: Callable[[], None]) -> Contender:
    """The build after one edit. The project must have been built."""
    return Contender(
        "assetc, one edit", bench.build_command(project), edit, lambda out: jobs(out)["run"] == 1
    )
