"""Interleaved timing, and the output as Markdown tables and a chart."""

import statistics
import sys
from dataclasses import dataclass
from typing import Callable, Iterable

from session import Session

Timer = Callable[[], float]


@dataclass
class Result:
    """The seconds that each contender took in each round."""

    name: str
    seconds: dict[str, list[float]]

    def median(self, contender: str) -> float:
        return statistics.median(self.seconds[contender])

    def ratio(self, peer: str) -> float:
        """The peer's time over muid's: the median of each round's ratio."""
        pairs = zip(self.seconds[peer], self.seconds["muid"])
        return statistics.median(theirs / ours for theirs, ours in pairs)


def progress(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def interleave(name: str, timers: dict[str, Timer], rounds: int) -> Result:
    """Time each contender in turn, after one round to warm up.

    The order rotates, so that none always runs after the same other one.
    """
    seconds: dict[str, list[float]] = {contender: [] for contender in timers}
    order = list(timers)
    print(f"  {name} ", end="", file=sys.stderr, flush=True)
    for number in range(rounds + 1):
        for contender in order:
            elapsed = timers[contender]()
            if number > 0:
                seconds[contender].append(elapsed)
        order.append(order.pop(0))
        print(".", end="", file=sys.stderr, flush=True)
    progress("")
    return Result(name, seconds)


def in_each_order(
    db: Session, names: list[str], run: Callable[[list[str]], list[Result]]
) -> list[Result]:
    """Load and measure once with each contender first, and pool the rounds.

    Where a table lands in memory changes its speed by up to a tenth.
    """
    passes = []
    for first in range(len(names)):
        db.run("DISCARD ALL; DROP SCHEMA bench CASCADE; CREATE SCHEMA bench")
        passes.append(run(names[first:] + names[:first]))
    for pooled, *others in zip(*passes):
        for contender, seconds in pooled.seconds.items():
            for other in others:
                seconds.extend(other.seconds[contender])
    return passes[0]


def table(title: str, head: list[str], rows: Iterable[list[str]]) -> None:
    lines = [head, ["---"] * len(head), *rows]
    print(f"\n{title}\n")
    print("\n".join(f"| {' | '.join(line)} |" for line in lines), flush=True)


def chart(results: list[Result], rows: int, path: str) -> None:
    """Draw muid's speed over that of uuid and bigint as bars, in SVG."""
    left, width, step, top = 190, 470, 40, 66
    colours = {"uuid": "#2563a8", "bigint": "#d9822b"}
    scale = width / max(r.ratio(peer) for r in results for peer in colours)
    bottom = top + step * len(results)
    parts = [
        '<svg xmlns="http://www.w3.org/2000/svg" font-family="sans-serif" '
        f'font-size="13" fill="#222" width="720" height="{bottom + 26}">',
        '<rect width="100%" height="100%" fill="#fff"/>',
        '<text x="12" y="24" font-size="15" font-weight="bold">How many '
        f"times as fast muid is (whole queries, {rows:,} rows)</text>",
    ]
    for i, (peer, colour) in enumerate(colours.items()):
        x = left + 130 * i
        parts.append(
            f'<rect x="{x}" y="38" width="12" height="12" fill="{colour}"/>'
            f'<text x="{x + 18}" y="49">against {peer}</text>'
        )
    parts.append(
        f'<path d="M{left + scale:.1f} {top - 6}V{bottom}" stroke="#999"/>'
        f'<text x="{left + scale:.1f}" y="{bottom + 15}" fill="#666" '
        'text-anchor="middle">1x: equal</text>'
    )
    for row, result in enumerate(results):
        y = top + step * row
        parts.append(
            f'<text x="{left - 10}" y="{y + 19}" text-anchor="end">'
            f"{result.name}</text>"
        )
        for i, (peer, colour) in enumerate(colours.items()):
            ratio = result.ratio(peer)
            parts.append(
                f'<rect x="{left}" y="{y + 15 * i}" height="14" '
                f'width="{ratio * scale:.1f}" fill="{colour}"/>'
                f'<text x="{left + max(ratio, 1) * scale + 5:.1f}" '
                f'y="{y + 15 * i + 12}" font-size="12">{ratio:.2f}x</text>'
            )
    with open(path, "w", encoding="utf-8") as file:
        file.write("\n".join([*parts, "</svg>\n"]))
