"""Each query of `assetc deps` on a project that was just built, beside the build with nothing to do."""

from harness import Bench, Contender
from inputs import generated_project


def run(bench: Bench) -> None:
    project = generated_project(bench)
    texture = str(min((project / "Textures/d00000").iterdir()).relative_to(project))
    item = "Data/d00000/" + texture.rpartition("/")[2].replace(".png", ".asset")
    # Each with its arguments, and a text that shows that it gave its answer.
    queries: dict[str, tuple[list[str], str]] = {
        "overview": ([], "heaviest subtrees"),
        "a tree": ([item], texture),
        "--reverse": ([texture, "--reverse"], item),
        "--why": ([texture, "--why"], item),
        "--missing": (["--missing", "--json"], '"missing":[]'),
        "--unused, nearly all": (["--unused", "--root", item], ".mesh"),
        "the whole tree": (["--depth", "100"], texture),
        "the whole graph as JSON": (["--depth", "100", "--json"], '"edges":[\n'),
    }

    def contender(name: str, arguments: list[str], expected: str) -> Contender:
        places = ["--project", str(project), "--cache", str(bench.scratch / "cache")]
        return Contender(name, [bench.assetc, "deps", *places, *arguments], check=lambda out: expected in out)

    noop, *results = bench.compare(
        bench.noop_build(project), *(contender(name, *query) for name, query in queries.items())
    )
    for name, result in zip(queries, results):
        bench.report.at_most(
            f"deps, {bench.files:,} files: {name}", result.seconds, "no-op build", noop.seconds, 2, "s"
        )
