#!/usr/bin/env python3
"""Usage: pixfuse-bench --stock | bench/chart.py [GROUP...] > chart.svg

Draws the benchmark's times as bars. The groups are resample and same-size unless you name others.
"""

import sys
from html import escape

# Each bar's label, its column in the table, and its colour.
BARS = [("floor", 4, "#9aa0a6"), ("pixfuse", 2, "#1a73e8"), ("NPP", 9, "#34a853"), ("FFmpeg's own", 7, "#e8710a")]
LEFT, WIDTH, BAR, GAP, TOP = 290, 860, 10, 9, 58


def text(x: float, y: float, words: str, attributes: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {attributes}>{escape(words)}</text>'


def box(x: float, y: float, width: float, height: float, colour: str) -> str:
    return f'<rect x="{x:.0f}" y="{y:.0f}" width="{width:.1f}" height="{height:.0f}" fill="{colour}"/>'


def draw(device: str, rows: list[list[str]]) -> str:
    longest = max(float(row[column]) for row in rows for _, column, _ in BARS if row[column] != "-")
    parts = [text(10, 20, f"Microseconds a frame; shorter is better. {device}", 'font-weight="bold"')]
    for i, (label, _, colour) in enumerate(BARS):
        parts += [box(LEFT + 110 * i, 32, BAR, BAR, colour), text(LEFT + 110 * i + 15, 41, label)]

    y = TOP
    for row in rows:
        bars = [(float(row[column]), colour) for _, column, colour in BARS if row[column] != "-"]
        name = row[1].replace("@", " ").replace(":", " → ").replace(",", ", ")
        parts.append(text(LEFT - 8, y + len(bars) * BAR / 2 + 4, name, 'text-anchor="end"'))
        for time, colour in bars:
            length = time / longest * (WIDTH - LEFT - 40)
            parts += [
                box(LEFT, y, length, BAR - 1, colour),
                text(LEFT + length + 4, y + 8, f"{time:.0f}", 'font-size="9"'),
            ]
            y += BAR
        y += GAP

    head = f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {y}" font-family="sans-serif" font-size="12">'
    return "\n".join([head, box(0, 0, WIDTH, y, "#fff"), *parts, "</svg>"])


def main() -> None:
    groups = sys.argv[1:] or ["resample", "same-size"]
    lines = [line.split() for line in sys.stdin if line.strip()]
    rows = [line for line in lines if line[0] in groups and len(line) > 11 and line[1] != "geomean"]
    if not rows:
        sys.exit(f"chart.py: the input has no cases of {' or '.join(groups)}")
    if wrong := [row[1] for row in rows if row[11] != "right"]:
        sys.exit(f"chart.py: the output was wrong in {', '.join(wrong)}")
    print(draw(" ".join(word for line in lines if line[0] == "device" for word in line[1:]), rows))


if __name__ == "__main__":
    main()
