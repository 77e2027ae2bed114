"""Follow docs/tutorial.md as a reader would. As a program, also take the page's pictures."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from PIL import Image

from shadergen.run.godot_process import find_godot, screen

DOCS = Path(__file__).resolve().parent.parent / "docs"
# Godot closes after a few frames, each of which it saves.
GODOT_FLAGS = "--audio-driver Dummy --write-movie frame.png --quit-after 3"


def follow(folder: Path) -> Iterator[tuple[str, subprocess.CompletedProcess[str]]]:
    """Save each file, make each edit, and yield each command once it has run."""
    steps = re.findall(r"(.*?)```(\w+)\n(.*?)```", (DOCS / "tutorial.md").read_text("utf-8"), re.S)
    search = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    godot = f'godot() {{ {shlex.quote(find_godot())} {GODOT_FLAGS} "$@"; }}'
    with screen("1152x648x24") as display:
        environment = os.environ | display | {"PATH": search, "XDG_DATA_HOME": str(folder)}
        environment["GODOT"] = find_godot()
        for prose, language, text in steps:
            if language == "sh":
                for line in text.splitlines():
                    command = ["bash", "-c", f"{godot}; {line}"]
                    options = {"cwd": folder, "env": environment, "timeout": 300}
                    yield line, subprocess.run(command, capture_output=True, text=True, **options)
                continue
            path = folder / re.findall(r"(?:this as|wider in) `(.*?)`", prose)[-1]
            path.parent.mkdir(exist_ok=True)
            if language == "diff":
                old, new = (line[1:] for line in text.splitlines())
                text = path.read_text("utf-8").replace(old, new)
            path.write_text(text, "utf-8")


def godot_frame(folder: Path) -> Image.Image:
    return Image.open(max(folder.glob("game/frame*.png"))).convert("RGB")


def main() -> None:
    from tests.helpers.browser import chromium, open_page

    images = DOCS / "images/tutorial"
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for _, result in follow(folder):
            if result.returncode:
                report, size = (
                    folder / "shadergen-report/index.html",
                    {"width": 1320, "height": 1200},
                )
                with (
                    chromium() as browser,
                    open_page(browser, report.as_uri(), viewport=size) as page,
                ):
                    page.screenshot(path=images / "report.png", full_page=True)
        for picture in ("lava", "edge", "ice"):
            shutil.copyfile(folder / f"{picture}.png", images / f"{picture}.png")
        godot_frame(folder).resize((768, 432), Image.Resampling.LANCZOS).save(images / "godot.png")


if __name__ == "__main__":
    main()
