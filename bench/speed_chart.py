"""Draws the ratios in the README's tables of speed as docs/pictures/speed.svg."""

import html
import math
import pathlib

ROOT = pathlib.Path(__file__).resolve().parents[1]
WIDTH, TOP, ROW = 940, 44, 26
LABELS, EVEN, DOUBLING = 400, 510, 120  # Where the labels end, where a ratio of 1 lies, and the length of a ratio of 2.
FASTER, SLOWER = "#0072b2", "#d55e00"


def text(x: float, y: float, words: str, attributes: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {attributes}>{html.escape(words.replace("`", ""))}</text>'


def draw_row(y: int, cells: list[str]) -> list[str]:
    """A table's header is a heading. Any other row is a bar, which points left where the peer is faster."""
    work, *_, peer, ratio = cells
    if ratio == "Ratio":
        return [text(LABELS, y + 15, work, 'text-anchor="end" font-weight="bold"')]
    length = DOUBLING * math.log2(float(ratio))
    return [text(LABELS, y + 14, work, 'text-anchor="end"'),
            f'<rect x="{EVEN + min(length, 0):.0f}" y="{y}" width="{abs(length):.0f}" height="18" '
            f'fill="{FASTER if length > 0 else SLOWER}"/>',
            text(EVEN + max(length, 0) + 8, y + 14, f"{ratio}x {peer.partition(':')[0]}")]


def draw(readme: str) -> str:
    section = readme.partition("\n## Speed\n")[2].partition("\n## ")[0]
    rows = [line.strip("| ").split(" | ") for line in section.splitlines() if line.startswith("| ")]
    height = TOP + ROW * len(rows) + 8
    parts = [f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" font-family="sans-serif" '
             f'font-size="13"><rect width="{WIDTH}" height="{height}" fill="white"/>',
             text(16, 28, "Speed relative to the strongest peer (logarithmic; left of the line, the peer is faster)",
                  'font-size="16"')]
    for number, cells in enumerate(rows):
        parts += draw_row(TOP + ROW * number, cells)
    return "\n".join([*parts, f'<path d="M{EVEN} {TOP + ROW - 6}V{height - 10}" stroke="#444444"/>', "</svg>", ""])


if __name__ == "__main__":
    (ROOT / "docs/pictures/speed.svg").write_text(draw((ROOT / "README.md").read_text()))
