"""Validate and run CPU twins, each in its own toolchain.

A small program, made from the reflection data, calls one of the twin's functions as a user's would.
"""

import os
import re
import tempfile
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from shadergen.ir.types import NAMED, Type, array
from shadergen.run.batches import Outcomes, attempt_on_all_cores
from shadergen.run.draws import Calls, Draw, Scenes, Submission, pack
from shadergen.run.godot_process import find_godot, launch, read_until
from shadergen.support import templates
from shadergen.support.errors import RunError
from shadergen.support.tools import CXX, MCS, MONO, NODE, Tool

_Command = Callable[[Path, float], None]


def _type(name: str, length: int | None = None) -> Type:
    if found := re.fullmatch(r"(\w+)\[(\d+)]", name):
        name, length = found[1], int(found[2])
    return array(NAMED[name], length) if length else NAMED[name]


def _calls(draw: Draw) -> Calls:
    """Return the draw's calls; by default, one to the first function for each pixel's centre."""
    if draw.calls:
        return draw.calls
    import numpy as np

    rows, columns = np.mgrid[: draw.extent[1], : draw.extent[0]] + 0.5
    centres = np.stack([columns, rows], -1).astype("<f4")
    return Calls(draw.reflection["functions"][0], centres.tobytes(), rows.size)


def _runner(draw: Draw) -> str:
    reflection, (function, _, count, starts_afresh) = draw.reflection, _calls(draw)
    types = list(map(_type, function["parameters"]))
    parameters = list(zip(types, function.get("directions", ["in"] * len(types)), strict=True))
    returns = _type(function["returns"])
    results = [returns] * bool(returns.size) + [type_ for type_, way in parameters if way != "in"]
    return templates.render(
        f"twins/{reflection['target']}/runner.jinja",
        space=reflection.get("namespace"),
        function=function["name"],
        uniforms=[(u["name"], _type(u["type"], u.get("length"))) for u, _ in draw.changes],
        parameters=parameters,
        returns=returns,
        results=results,
        result_words=sum(type_.size for type_ in results),
        count=count,
        starts_afresh=starts_afresh,
        # Godot takes too long to load a script anew for each call.
        resets=re.findall(r"^static var (\w+)", str(draw.code), re.M) if starts_afresh else [],
    )


@dataclass
class Toolchain:
    """The runtime and validator of one language. Its commands work in a temporary folder."""

    # The file names of the twin, and of the program that calls it.
    twin: str
    runner: str
    driver: Callable[[], str]
    check: _Command
    # Reads the arguments from the file `input`, and writes the results to `output`.
    execute: _Command
    compile: _Command = lambda _folder, _timeout: None

    def __post_init__(self) -> None:
        self._scenes = Scenes(self._set_up)

    def start(self) -> None:
        pass

    def validate(self, shader: Submission) -> None:
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, self.twin).write_text(str(shader.code), encoding="utf-8")
            self.check(Path(folder), shader.timeout)

    def run(self, draws: Sequence[Draw]) -> Outcomes:
        return attempt_on_all_cores(self._run, draws)

    def _run(self, draw: Draw) -> None:
        uniforms = b"".join(pack(entry["type"], numbers) for entry, numbers in draw.changes)
        with self._scenes.of(draw) as folder:
            (folder / "input").write_bytes(uniforms + _calls(draw).arguments)
            self.execute(folder, draw.timeout)
            draw.save((folder / "output").read_bytes())

    def _set_up(self, draw: Draw, cleanup: ExitStack) -> Path:
        folder = Path(cleanup.enter_context(tempfile.TemporaryDirectory()))
        (folder / self.twin).write_text(str(draw.code), encoding="utf-8")
        (folder / self.runner).write_text(_runner(draw), encoding="utf-8")
        self.compile(folder, draw.timeout)
        return folder


def _command(tool: Tool, line: str, given: bytes = b"") -> _Command:
    """In the command line and in the tool's programs, `@` stands for the folder."""

    def run(folder: Path, timeout: float) -> None:
        def placed(words: Sequence[str]) -> tuple[str, ...]:
            return tuple(
                word.replace("@/", f"@{os.sep}").replace("@", str(folder)) for word in words
            )

        Tool(tool.name, placed(tool.programs)).run(
            *placed(line.split()), given=given, timeout=timeout
        )

    return run


def _version(tool: Tool) -> str:
    return tool.run("--version").partition("\n")[0]


def _check_gdscript(folder: Path, timeout: float) -> None:
    runner = templates.render("twins/gdscript/runner.jinja", function="")
    (folder / "runner.gd").write_text(runner, encoding="utf-8")
    _run_gdscript(folder, timeout)


def _run_gdscript(folder: Path, timeout: float) -> None:
    (folder / "project.godot").write_text("config_version=5\n", encoding="utf-8")
    with launch(folder, "runner.gd", headless=True) as godot:
        try:
            read_until("@end", godot.read_line, timeout)
        except RunError as error:
            raise RunError(f"Godot {error}") from None


TOOLCHAINS = {
    "cpp": Toolchain(
        "twin.hpp",
        "runner.cpp",
        driver=lambda: _version(CXX),
        check=_command(CXX, "-std=c++17 -fsyntax-only -I @ -x c++ -", b'#include "twin.hpp"'),
        # Whether a compiler fuses multiplications and additions would depend on the processor.
        compile=_command(CXX, "-std=c++17 -O1 -ffp-contract=off -pthread -o @/a.exe @/runner.cpp"),
        execute=_command(Tool("the C++ twin", ("@/a.exe",)), "@/input @/output"),
    ),
    "js": Toolchain(
        "twin.mjs",
        "runner.mjs",
        driver=lambda: f"Node {_version(NODE)}",
        check=_command(NODE, "--check @/twin.mjs"),
        execute=_command(NODE, "@/runner.mjs @/input @/output"),
    ),
    "csharp": Toolchain(
        "twin.cs",
        "runner.cs",
        driver=lambda: MCS.find() and _version(MONO).partition(" (")[0],
        check=_command(MCS, "-target:library -out:@/twin.dll @/twin.cs"),
        compile=_command(MCS, "-optimize -out:@/runner.exe @/runner.cs @/twin.cs"),
        execute=_command(MONO, "@/runner.exe @/input @/output"),
    ),
    "gdscript": Toolchain(
        "twin.gd",
        "runner.gd",
        driver=lambda: f"Godot {_version(Tool('Godot', (find_godot(),)))}",
        check=_check_gdscript,
        execute=_run_gdscript,
    ),
}
