#!/usr/bin/env python3
"""Makes the pictures in screenshots/ from the real program.

Needs tmux, rsvg-convert and the font DejaVu Sans Mono. Run it after `cargo build --release`.
"""
import os
import re
import subprocess
import tempfile
import time
import unicodedata
from dataclasses import dataclass, replace
from html import escape
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
BINARY = ROOT / "target/release/tfsift"
CELL_WIDTH, CELL_HEIGHT, MARGIN = 9, 19, 14


@dataclass(frozen=True)
class Palette:
    background: str
    foreground: str
    colours: tuple


DARK = Palette("#16181d", "#d7dae0", ("#3b4048", "#f07178", "#98c379", "#e5c07b", "#61afef", "#c792ea", "#56b6c2", "#d7dae0"))
LIGHT = Palette("#ffffff", "#24292f", ("#24292f", "#cf222e", "#116329", "#9a6700", "#0969da", "#8250df", "#1b7c83", "#6e7781"))


@dataclass(frozen=True)
class Shot:
    name: str
    keys: str
    size: tuple = (132, 30)
    palette: Palette = DARK
    arguments: tuple = ("--demo",)


REVIEW = "Space x ] ] Space ] ] ] ] ] ] ] ] ] ] ] ] ] ] ] ] ]"
SHOTS = (
    Shot("explorer", REVIEW),
    Shot("explorer-80x24-light", "Space", (80, 24), LIGHT),
    Shot("diff", "/ a p i Space p o l i c y , s e c u r Enter j", (132, 22)),
    Shot("search", "/ s e c g r p Enter j", (132, 20)),
    Shot("export", "Space x j Space Space e", (100, 24)),
    Shot("same-edit", "v g j j j j", (132, 24)),
)


@dataclass(frozen=True)
class Pen:
    colour: int = None
    bold: bool = False
    dim: bool = False
    underline: bool = False
    reverse: bool = False

    def after(self, sequence):
        pen, codes = self, iter(int(code or 0) for code in sequence.split(";"))
        for code in codes:
            if code == 0:
                pen = Pen()
            elif code == 38:
                pen = replace(pen, colour=[next(codes), next(codes)][1] % 8)
            elif 30 <= code <= 39:
                pen = replace(pen, colour=code - 30 if code < 38 else None)
            elif code == 22:
                pen = replace(pen, bold=False, dim=False)
            elif field := {1: "bold", 2: "dim", 4: "underline", 7: "reverse"}.get(code % 20):
                pen = replace(pen, **{field: code < 20})
        return pen


def capture(shot):
    with tempfile.TemporaryDirectory() as home:
        env = {"PATH": os.environ["PATH"], "HOME": home, "LANG": "C.UTF-8", "USER": "demo"}

        def tmux(*words):
            command = ["tmux", "-u", "-f", "/dev/null", "-S", f"{home}/socket", *map(str, words)]
            return subprocess.run(command, env=env, cwd=ROOT, check=True, capture_output=True, text=True).stdout

        tmux("new-session", "-d", "-x", shot.size[0], "-y", shot.size[1], BINARY, *shot.arguments)
        try:
            time.sleep(0.6)
            for key in shot.keys.split():
                tmux("send-keys", key)
                time.sleep(0.04)
            time.sleep(0.3)
            return tmux("capture-pane", "-p", "-e", "-N")
        finally:
            tmux("kill-server")


def cells(screen):
    pen = Pen()
    for row, line in enumerate(screen.splitlines()):
        column = 0
        for sequence, character in re.findall(r"\x1b\[([0-9;]*)m|(.)", line):
            if not character:
                pen = pen.after(sequence)
                continue
            width = 2 if unicodedata.east_asian_width(character) in "WF" else 1
            yield MARGIN + column * CELL_WIDTH, MARGIN + row * CELL_HEIGHT, width * CELL_WIDTH, character, pen
            column += width


def shapes(screen, palette):
    for x, y, width, character, pen in cells(screen):
        ink = palette.foreground if pen.colour is None else palette.colours[pen.colour]
        if pen.reverse:
            yield f'<rect x="{x}" y="{y}" width="{width}" height="{CELL_HEIGHT}" fill="{ink}"/>'
            ink = palette.background
        paint = f'fill="{ink}" opacity="{0.55 if pen.dim else 1}"'
        # Rules are drawn, since their glyphs leave gaps between cells.
        if character in "─┬┴":
            yield f'<rect x="{x}" y="{y + 9}" width="{width}" height="1" {paint}/>'
        if character in "│┬┴":
            top, height = {"│": (0, CELL_HEIGHT), "┬": (10, 9), "┴": (0, 9)}[character]
            yield f'<rect x="{x + 4}" y="{y + top}" width="1" height="{height}" {paint}/>'
        if pen.underline:
            yield f'<rect x="{x}" y="{y + 17}" width="{width}" height="1" {paint}/>'
        if character not in " ─│┬┴":
            yield f'<text x="{x}" y="{y + 14}" font-weight="{"bold" if pen.bold else "normal"}" {paint}>{escape(character)}</text>'


def take(shot, path):
    width, height = shot.size[0] * CELL_WIDTH + 2 * MARGIN, shot.size[1] * CELL_HEIGHT + 2 * MARGIN
    svg = (f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" font-family="DejaVu Sans Mono" '
           f'font-size="15" shape-rendering="crispEdges"><rect width="100%" height="100%" fill="{shot.palette.background}"/>'
           + "".join(shapes(capture(shot), shot.palette)) + "</svg>")
    subprocess.run(["rsvg-convert", "--zoom", "1.5", "--output", path], input=svg.encode(), check=True)


if __name__ == "__main__":
    for shot in SHOTS:
        take(shot, ROOT / "screenshots" / f"{shot.name}.png")
