"""Draws what `tmux capture-pane -e` prints as a PNG."""
import re
import subprocess
import unicodedata
from dataclasses import dataclass, replace
from html import escape

CELL_WIDTH, CELL_HEIGHT, MARGIN = 9, 19, 14


@dataclass(frozen=True)
class Palette:
    background: str
    foreground: str
    colours: tuple


DARK = Palette("#16181d", "#d7dae0", ("#3b4048", "#f07178", "#98c379", "#e5c07b", "#61afef", "#c792ea", "#56b6c2", "#d7dae0"))
LIGHT = Palette("#ffffff", "#24292f", ("#24292f", "#cf222e", "#116329", "#9a6700", "#0969da", "#8250df", "#1b7c83", "#6e7781"))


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


def png(screen, columns, palette, zoom):
    width, height = columns * CELL_WIDTH + 2 * MARGIN, len(screen.splitlines()) * CELL_HEIGHT + 2 * MARGIN
    svg = (f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" font-family="DejaVu Sans Mono" '
           f'font-size="15" shape-rendering="crispEdges"><rect width="100%" height="100%" fill="{palette.background}"/>'
           + "".join(shapes(screen, palette)) + "</svg>")
    return subprocess.run(["rsvg-convert", "--zoom", str(zoom)], input=svg.encode(), check=True, capture_output=True).stdout
