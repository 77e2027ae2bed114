"""Validate and run CPU twins, each in its own toolchain.

A small program, made from the reflection data, calls one of the twin's functions as a user's would.
"""

import re
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import ClassVar

from shadergen.ir.types import NAMED, Type, array
from shadergen.run.batches import Outcomes, attempt_on_all_cores
from shadergen.run.draws import Calls, Draw, Submission, pack
from shadergen.run.films import Scenes
from shadergen.run.godot_process import find_godot, launch, read_until
from shadergen.support import templates
from shadergen.support.errors import RunError
from shadergen.support.tools import CXX, MCS, MONO, NODE, Tool


def _type(name: str, length: int | None = None) -> Type:
    if found := re.fullmatch(r"(\w+)\[(\d+)]", name):
        name, length = found[1], int(found[2])
    return array(NAMED[name], length) if length else NAMED[name]


def _calls(draw: Draw) -> Calls:
    """Unless the draw says otherwise, the first function is called with each pixel's centre."""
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


class Toolchain(ABC):
    # The names that the twin and the program around it are given.
    twin: ClassVar[str]
    runner: ClassVar[str]

    def __init__(self) -> None:
        self._scenes = Scenes(self._set_up)

    def compile(self, runner: Path, timeout: float) -> None:  # noqa: B027 - scripts need none
        pass

    def start(self) -> None:  # noqa: B027 - nothing stays running
        pass

    @abstractmethod
    def driver(self) -> str: ...

    @abstractmethod
    def check(self, twin: Path, timeout: float) -> None: ...

    @abstractmethod
    def execute(self, runner: Path, files: tuple[str, str], timeout: float) -> None:
        """`files` are the words to read and those to write."""

    def validate(self, shader: Submission) -> None:
        with tempfile.TemporaryDirectory() as folder:
            (twin := Path(folder, self.twin)).write_text(str(shader.code), encoding="utf-8")
            self.check(twin, shader.timeout)

    def run(self, draws: Sequence[Draw]) -> Outcomes:
        return attempt_on_all_cores(self._run, draws)

    def _run(self, draw: Draw) -> None:
        uniforms = b"".join(pack(entry["type"], numbers) for entry, numbers in draw.changes)
        with self._scenes.of(draw) as runner:
            given, results = runner.with_name("input"), runner.with_name("output")
            given.write_bytes(uniforms + _calls(draw).arguments)
            self.execute(runner, (str(given), str(results)), draw.timeout)
            draw.save(results.read_bytes())

    def _set_up(self, draw: Draw, cleanup: ExitStack) -> Path:
        runner = Path(cleanup.enter_context(tempfile.TemporaryDirectory()), self.runner)
        runner.with_name(self.twin).write_text(str(draw.code), encoding="utf-8")
        runner.write_text(_runner(draw), encoding="utf-8")
        self.compile(runner, draw.timeout)
        return runner


def _first_line(tool: Tool) -> str:
    return tool.run("--version").partition("\n")[0]


class _Cpp(Toolchain):
    twin, runner = "twin.hpp", "runner.cpp"

    def driver(self) -> str:
        return _first_line(CXX)

    def check(self, twin: Path, timeout: float) -> None:
        including = f'#include "{twin.name}"'.encode()
        options = ("-std=c++17", "-fsyntax-only", "-I", str(twin.parent), "-x", "c++", "-")
        CXX.run(*options, given=including, timeout=timeout)

    def compile(self, runner: Path, timeout: float) -> None:
        program = str(runner.with_suffix(".exe"))
        # Whether a compiler fuses multiplications and additions depends on the processor.
        options = ("-std=c++17", "-O1", "-ffp-contract=off", "-pthread")
        CXX.run(*options, "-o", program, str(runner), timeout=timeout)

    def execute(self, runner: Path, files: tuple[str, str], timeout: float) -> None:
        Tool("the C++ twin", (str(runner.with_suffix(".exe")),)).run(*files, timeout=timeout)


class _JavaScript(Toolchain):
    twin, runner = "twin.mjs", "runner.mjs"

    def driver(self) -> str:
        return f"Node {_first_line(NODE)}"

    def check(self, twin: Path, timeout: float) -> None:
        NODE.run("--check", str(twin), timeout=timeout)

    def execute(self, runner: Path, files: tuple[str, str], timeout: float) -> None:
        NODE.run(str(runner), *files, timeout=timeout)


class _Csharp(Toolchain):
    twin, runner = "twin.cs", "runner.cs"

    def driver(self) -> str:
        MCS.find()
        return _first_line(MONO).partition(" (")[0]

    def check(self, twin: Path, timeout: float) -> None:
        MCS.run("-target:library", f"-out:{twin.with_suffix('.dll')}", str(twin), timeout=timeout)

    def compile(self, runner: Path, timeout: float) -> None:
        program, twin = runner.with_suffix(".exe"), runner.with_name(self.twin)
        MCS.run("-optimize", f"-out:{program}", str(runner), str(twin), timeout=timeout)

    def execute(self, runner: Path, files: tuple[str, str], timeout: float) -> None:
        MONO.run(str(runner.with_suffix(".exe")), *files, timeout=timeout)


class _Gdscript(Toolchain):
    twin, runner = "twin.gd", "runner.gd"

    def driver(self) -> str:
        return f"Godot {_first_line(Tool('Godot', (find_godot(),)))}"

    def check(self, twin: Path, timeout: float) -> None:
        runner = twin.with_name(self.runner)
        runner.write_text(templates.render("twins/gdscript/runner.jinja", function=""), "utf-8")
        self.execute(runner, ("", ""), timeout)

    def execute(self, runner: Path, files: tuple[str, str], timeout: float) -> None:
        runner.with_name("project.godot").write_text("config_version=5\n", encoding="utf-8")
        with launch(runner.parent, runner.name, headless=True) as godot:
            try:
                read_until("@end", godot.read_line, timeout)
            except RunError as error:
                raise RunError(f"Godot {error}") from None


TOOLCHAINS: dict[str, Toolchain] = {
    "cpp": _Cpp(),
    "js": _JavaScript(),
    "csharp": _Csharp(),
    "gdscript": _Gdscript(),
}
