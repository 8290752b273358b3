#!/usr/bin/env python3
"""Makes the pictures in screenshots/ from the real program.

Needs tmux, rsvg-convert, Pillow and the font DejaVu Sans Mono. Run it after `cargo build --release`.
"""
import io
import os
import shutil
import subprocess
import tempfile
import time
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from PIL import Image

from picture import DARK, LIGHT, Palette, png

ROOT = Path(__file__).resolve().parent.parent
BINARY = ROOT / "target/release/tfsift"
# The demo as a saved plan, whose exports are exact.
PLAN = ROOT / "tests/fixtures/saved/aws-day2.terraform-1.15.5/tfplan"


@dataclass(frozen=True)
class Shot:
    name: str
    keys: str
    size: tuple = (132, 30)
    palette: Palette = DARK
    arguments: tuple = ("full.tfplan",)


@dataclass(frozen=True)
class Scene:
    caption: str
    keys: str
    hold: float = 2.8


SHOTS = (
    Shot("explorer", "Space x ] ] Space " + "] " * 17),
    Shot("explorer-80x24-light", "Space", (80, 24), LIGHT),
    Shot("diff", "/ a p i Space p o l i c y , s e c u r Enter j", (132, 22)),
    Shot("search", "/ s e c g r p Enter j", (132, 20)),
    Shot("export", "Space x / c h e c k o u t Space i n s t a n c e Enter Space Escape e", (100, 30)),
    Shot("same-edit", "v g j j j j", (132, 24)),
)

TOUR_SIZE = (120, 24)
TOUR = (
    Scene("Open a saved plan, its JSON, its text or a CI log", "t f s i f t Space f u l l . t f p l a n", 0.6),
    Scene("Changes by module, with the diff of each", "Enter"),
    Scene("What is dangerous says why", "j"),
    Scene("x rejects", "x", 1.5),
    Scene("v folds each edit that repeats into one row", "v G k k k", 3.5),
    Scene("/ finds changes by name, action, attribute or value", "v v v v / i a m _ p o l Enter"),
    Scene("a approves all that is shown", "a", 1.5),
    Scene("↳ marks what the engine would plan along with it", "Escape g"),
    Scene("e says what the export will really do", "e", 4),
    Scene("A approves that too", "A"),
    Scene("Enter prints the commands: plan again, check, apply", "Enter", 5),
)


class Shell:
    def __init__(self, home):
        self.home = home
        self.env = {"PATH": f"{Path(BINARY).parent}:{os.environ['PATH']}", "HOME": home, "LANG": "C.UTF-8", "USER": "demo", "PS1": "$ "}

    def tmux(self, *words):
        command = ["tmux", "-u", "-f", "/dev/null", "-S", f"{self.home}/socket", *map(str, words)]
        return subprocess.run(command, env=self.env, cwd=self.home, check=True, capture_output=True, text=True).stdout

    def press(self, key):
        self.tmux("send-keys", key)
        time.sleep(0.3 if key in ("Enter", "Escape") else 0.05)

    def screen(self):
        time.sleep(0.15)
        return self.tmux("capture-pane", "-p", "-e", "-N")


@contextmanager
def running(size, *command):
    with tempfile.TemporaryDirectory() as home:
        shutil.copyfile(PLAN, f"{home}/full.tfplan")
        shell = Shell(home)
        shell.tmux("new-session", "-d", "-x", size[0], "-y", size[1], *command)
        try:
            time.sleep(0.6)
            yield shell
        finally:
            shell.tmux("kill-server")


def capture(shot):
    with running(shot.size, BINARY, *shot.arguments) as shell:
        for key in shot.keys.split():
            shell.press(key)
        return shell.screen()


def take(shot, path):
    Path(path).write_bytes(png(capture(shot), shot.size[0], shot.palette, zoom=1.5))


def film(path):
    frames, milliseconds = [], []
    with running(TOUR_SIZE, "sh", "-i") as shell:
        for scene in TOUR:
            caption = f"\x1b[0m\n\x1b[1;7;34m{scene.caption:^{TOUR_SIZE[0]}}"
            for key in scene.keys.split():
                shell.press(key)
                frames.append(Image.open(io.BytesIO(png(shell.screen() + caption, TOUR_SIZE[0], DARK, zoom=1))).convert("RGB"))
                milliseconds.append(70 if len(key) == 1 else 250)
            milliseconds[-1] = int(scene.hold * 1000)
    # With one palette for all frames, the file holds only what changes between them.
    strip = Image.new("RGB", (frames[0].width, frames[0].height * len(frames)))
    for number, frame in enumerate(frames):
        strip.paste(frame, (0, number * frame.height))
    colours = strip.quantize(255, Image.Quantize.FASTOCTREE)
    first, *rest = (frame.quantize(palette=colours, dither=Image.Dither.NONE) for frame in frames)
    first.save(path, save_all=True, append_images=rest, duration=milliseconds, loop=0)


if __name__ == "__main__":
    for shot in SHOTS:
        take(shot, ROOT / "screenshots" / f"{shot.name}.png")
    film(ROOT / "screenshots/tour.gif")
