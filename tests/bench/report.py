"""The table of results. Values are in seconds (unit "s") or bytes (unit "B"), or in any named unit."""

HEADINGS = ("Work", "assetc", "Peer", "Ratio", "Target", "Met")
SCALES = {
    "s": ((1, "s"), (1e-3, "ms"), (1e-6, "µs"), (1e-9, "ns")),
    "B": ((1e9, "GB"), (1e6, "MB"), (1e3, "kB"), (1, "B")),
}


def show(value: float, unit: str) -> str:
    scales = SCALES.get(unit, ((1, unit),))
    scale, name = next((entry for entry in scales if value >= entry[0]), scales[-1])
    scaled = value / scale
    return f"{scaled:,.{0 if scaled >= 100 else 1 if scaled >= 10 else 2}f} {name}".rstrip()


class Report:
    def __init__(self) -> None:
        self.rows: list[tuple[str, ...]] = []

    def add(
        self, work: str, ours: str, peer: str = "", ratio: str = "", target: str = "", met: bool | None = None
    ) -> None:
        """A row of free text. The calls below work out the usual ones."""
        self.rows.append((work, ours, peer, ratio, target, "" if met is None else "yes" if met else "NO"))

    def faster(self, work: str, ours: float, peer_name: str, peer: float, times: float | None) -> None:
        """Our time should be `times` shorter than the peer's. None means that there is no target."""
        ratio = f"{peer / ours:,.2f}x faster" if ours <= peer else f"{ours / peer:,.2f}x slower"
        target = "" if times is None else "no slower" if times == 1 else f"{times:g}x faster"
        met = None if times is None else ours * times <= peer
        self.add(work, show(ours, "s"), f"{peer_name}: {show(peer, 's')}", ratio, target, met)

    def at_most(self, work: str, ours: float, peer_name: str, peer: float, times: float, unit: str) -> None:
        """Our value should be no more than `times` the peer's."""
        shown, ratio = f"{peer_name}: {show(peer, unit)}", f"{ours / peer:.3f}x"
        self.add(work, show(ours, unit), shown, ratio, f"at most {times:g}x", ours <= peer * times)

    def under(self, work: str, ours: float, limit: float, unit: str) -> None:
        self.add(work, show(ours, unit), target=f"under {show(limit, unit)}", met=ours < limit)

    def table(self) -> str:
        widths = [max(map(len, column)) for column in zip(HEADINGS, *self.rows)]
        rows = [HEADINGS, tuple("-" * width for width in widths), *self.rows]
        return "\n".join("| " + " | ".join(map(str.ljust, row, widths)) + " |" for row in rows)
