#!/usr/bin/env python3
"""Makes the pictures in screenshots/ from the real program.

Needs terraform, tmux, rsvg-convert, Pillow and the font DejaVu Sans Mono. Run it after `cargo build --release`.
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
    # The scene is filmed on until the screen shows this text.
    until: str = ""
    # The name of a picture to take of its end.
    picture: str = ""


SHOTS = (
    Shot("overview", "", (140, 36)),
    Shot("explorer", "j Space x ] ] Space " + "] " * 17, (150, 40)),
    Shot("explorer-80x24-light", "j Space", (80, 24), LIGHT),
    Shot("diff", "/ a p i Space p o l i c y , s e c u r Enter j", (132, 22)),
    Shot("search", "/ s e c g r p Enter j", (132, 20)),
    Shot("export", "j Space x / c h e c k o u t Space i n s t a n c e Enter Space Escape e", (100, 30)),
    Shot("causes", "v g j j j l", (150, 24)),
    Shot("same-edit", "v v g j j j j j", (150, 24)),
)

TOUR_SIZE = (120, 20)
TOUR = (
    Scene("Type it in place of terraform apply", "t f s i f t Space a p p l y", 0.6),
    Scene("It plans, and says what is destroyed and why", "Enter", 4, until="reviewed"),
    Scene("This one would replace the database", "j j", 3),
    Scene("x rejects it", "x", 1.5),
    Scene("a approves the rest, and asks again if that destroys anything", "a"),
    Scene("a approves the rest, and asks again if that destroys anything", "a", 1.2),
    Scene("p says what will happen, and names every destroy", "p", 4, picture="apply-prompt"),
    Scene("The approved part is planned again, checked, and applied", "y e s Enter", 0.4, until="Applied"),
    Scene("What is left stays on screen, with your marks", "", 3.5),
    Scene("q leaves a summary", "q", 4, until="Log:"),
)

# The configuration of the tour. Its resources need no provider, and take a moment as real ones would.
CONFIGURATION = """
variable "release" {}
variable "postgres" {}

resource "terraform_data" "cache" {
  input = { name = "shop-cache", memory_mb = var.release == "1.4.0" ? 512 : 1024 }
}

resource "terraform_data" "database" {
  triggers_replace = { major_version = var.postgres }
  input            = { name = "shop-db", engine = "postgres", version = var.postgres }
}

resource "terraform_data" "legacy_queue" {
  count = var.release == "1.4.0" ? 1 : 0
  input = { name = "shop-legacy" }
}

resource "terraform_data" "service" {
  for_each         = { api = 3, web = 2, worker = 1 }
  triggers_replace = { image = "shop/${each.key}:${var.release}" }
  input            = { name = each.key, replicas = each.value }
  provisioner "local-exec" { command = "sleep ${each.value}" }
}

resource "terraform_data" "smoke_test" {
  count      = var.release == "1.4.0" ? 0 : 1
  depends_on = [terraform_data.service]
  provisioner "local-exec" { command = "sleep 1" }
}
"""


class Shell:
    def __init__(self, home):
        self.home = home
        self.folder = Path(home, "shop")
        self.folder.mkdir()
        self.env = {"PATH": f"{Path(BINARY).parent}:{os.environ['PATH']}", "HOME": home, "LANG": "C.UTF-8", "USER": "demo", "PS1": "$ ",
                    "CHECKPOINT_DISABLE": "1"}

    def tmux(self, *words):
        command = ["tmux", "-u", "-f", "/dev/null", "-S", f"{self.home}/socket", *map(str, words)]
        return subprocess.run(command, env=self.env, cwd=self.folder, check=True, capture_output=True, text=True).stdout

    def press(self, key):
        self.tmux("send-keys", key)
        time.sleep(0.3 if key in ("Enter", "Escape") else 0.05)

    def screen(self):
        time.sleep(0.15)
        return self.tmux("capture-pane", "-p", "-e", "-N")


@contextmanager
def running(size, *command, prepare):
    with tempfile.TemporaryDirectory() as home:
        shell = Shell(home)
        prepare(shell)
        shell.tmux("new-session", "-d", "-x", size[0], "-y", size[1], *command)
        try:
            time.sleep(0.6)
            yield shell
        finally:
            shell.tmux("kill-server")


def copy_plan(shell):
    shutil.copyfile(PLAN, shell.folder / "full.tfplan")
    # Without a configuration here, the export would warn that it cannot run.
    (shell.folder / "main.tf").touch()


def deploy(shell):
    """Applies the tour's configuration, and then edits its variables."""
    (shell.folder / "main.tf").write_text(CONFIGURATION)
    config = Path(shell.home, ".config/tfsift/config.toml")
    config.parent.mkdir(parents=True)
    config.write_text('engine = "terraform"')
    for command in ("workspace new prod", "apply -auto-approve -var=release=1.4.0 -var=postgres=15"):
        subprocess.run(["terraform", *command.split()], env=shell.env, cwd=shell.folder, check=True, capture_output=True)
    (shell.folder / "terraform.tfvars").write_text('release = "1.5.0"\npostgres = "16"\n')


def capture(shot):
    with running(shot.size, BINARY, *shot.arguments, prepare=copy_plan) as shell:
        for key in shot.keys.split():
            shell.press(key)
        return shell.screen()


def take(shot, path):
    Path(path).write_bytes(png(capture(shot), shot.size[0], shot.palette, zoom=1.5))


def film(path):
    screens, milliseconds = [], []
    with running(TOUR_SIZE, "sh", "-i", prepare=deploy) as shell:
        def record(caption, duration):
            # The log's path is that of a temporary home.
            screens.append(shell.screen().replace(shell.home, "~") + f"\x1b[0m\n\x1b[1;7;34m{caption:^{TOUR_SIZE[0]}}")
            milliseconds.append(duration)

        for scene in TOUR:
            for key in scene.keys.split():
                shell.press(key)
                record(scene.caption, 70 if len(key) == 1 else 250)
            while scene.until not in shell.screen():
                record(scene.caption, 300)
            record(scene.caption, int(scene.hold * 1000))
            if scene.picture:
                path.with_name(f"{scene.picture}.png").write_bytes(png(shell.screen(), TOUR_SIZE[0], DARK, zoom=1.5))
            # For a moment after a new plan appears, no key marks anything.
            time.sleep(0.6)
    frames = [Image.open(io.BytesIO(png(screen, TOUR_SIZE[0], DARK, zoom=1))).convert("RGB") for screen in screens]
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
