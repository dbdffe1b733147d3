"""Draws the README's table of speeds as docs/pictures/speed.svg."""

import html
import math
import pathlib
import re

ROOT = pathlib.Path(__file__).resolve().parents[1]
SECONDS = {"us": 1e-6, "ms": 1e-3, "s": 1.0}
WIDTH, LEFT, RIGHT, TOP, ROW = 940, 400, 680, 56, 34


def speed(cell: str) -> float:
    """Of the first figure in a cell, which is a time or else a rate."""
    found = re.search(r"([\d.]+) (us|ms|s|G)\b", cell)
    if found is None:
        raise SystemExit(f"no figure in {cell!r}")
    return float(found[1]) if found[2] == "G" else 1 / (float(found[1]) * SECONDS[found[2]])


def text(x: float, y: float, words: str, attributes: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {attributes}>{html.escape(words.replace("`", ""))}</text>'


def draw(readme: str) -> str:
    table = readme.partition("| Work | Quadriga | Peer |")[2].partition("\n\n")[0].splitlines()[2:]
    rows = [(work, speed(ours) / speed(peer), peer.partition(":")[0])
            for work, ours, peer in (line.strip("| ").split(" | ") for line in table)]
    height, longest = TOP + ROW * len(rows) + 8, max(math.log(ratio) for _, ratio, _ in rows)
    parts = [f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" font-family="sans-serif" '
             f'font-size="13"><rect width="{WIDTH}" height="{height}" fill="white"/>',
             text(16, 28, "Times as fast as the peer, on one H100 (logarithmic; the line is 1)", 'font-size="16"')]
    for number, (work, ratio, peer) in enumerate(rows):
        y, length = TOP + ROW * number, max(0.0, (RIGHT - LEFT) * math.log(ratio) / longest)
        parts += [text(LEFT - 10, y + 15, work, 'text-anchor="end"'),
                  f'<rect x="{LEFT}" y="{y}" width="{length:.0f}" height="22" fill="#0072b2"/>',
                  text(LEFT + length + 8, y + 15, f"{ratio:.1f}x ({peer})")]
    return "\n".join([*parts, f'<path d="M{LEFT} {TOP - 8}V{height - 12}" stroke="#444444"/>', "</svg>", ""])


if __name__ == "__main__":
    (ROOT / "docs/pictures/speed.svg").write_text(draw((ROOT / "README.md").read_text()))
