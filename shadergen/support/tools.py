"""Find and run the command-line tools that validate and convert shaders."""

import os
import sysconfig
from pathlib import Path
from typing import NamedTuple

from shadergen.support import limits
from shadergen.support.errors import MissingToolError, RunError
from shadergen.support.paths import data_folder


def find_program(name: str) -> str | None:
    """Unlike `shutil.which`, this never looks in the current folder, which may be a download."""
    # pip puts programs beside ours, which is not on PATH unless the environment is active.
    folders = map(Path, (*os.get_exec_path(), sysconfig.get_path("scripts")))
    places = (
        [Path(name)] if Path(name).name != name else [f / name for f in folders if f.is_absolute()]
    )
    endings = os.environ.get("PATHEXT", ".EXE").lower().split(";") if os.name == "nt" else [""]
    endings = [""] if Path(name).suffix.lower() in endings else endings
    files = (f"{place}{ending}" for place in places for ending in endings)
    return next((file for file in files if os.path.isfile(file) and os.access(file, os.X_OK)), None)  # noqa: PTH113


class Tool(NamedTuple):
    name: str
    programs: tuple[str, ...]

    def find(self) -> str:
        if (program := next(filter(None, map(find_program, self.programs)), None)) is None:
            raise MissingToolError(f"{self.name} is not installed")
        return program

    def run(self, *arguments: str, given: bytes = b"", timeout: float = limits.RUN_SECONDS) -> str:
        import subprocess  # a build from the cache only looks for the tools

        from shadergen.support import children

        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
        environment = os.environ | {"QT_HASH_SEED": "0"}  # or qsb's bytes may vary from run to run
        try:
            with children.start([self.find(), *arguments], env=environment, **pipes) as process:
                try:
                    printed = process.communicate(given, timeout)
                finally:
                    process.kill()
        except subprocess.TimeoutExpired:
            raise RunError(f"{self.name} did not finish within {timeout:g} s") from None
        except OSError as error:
            raise MissingToolError(f"{self.name} does not start ({error.strerror})") from None
        said, complained = (str(s, errors="replace") for s in printed)
        if process.returncode:
            faults = [line for line in said.splitlines() if line.startswith("ERROR")]
            reason = faults[0] if faults else complained.strip() or f"status {process.returncode}"
            raise RunError(f"{self.name} rejected the shader: {reason}")
        return said.replace("\r\n", "\n")

    def convert(self, *arguments: str, given: bytes, name: str) -> bytes:
        """For a tool that reads one file, whose `name` may matter, and writes one with `-o`."""
        import tempfile

        with tempfile.TemporaryDirectory() as folder:
            source, output = Path(folder, name), Path(folder, "output")
            source.write_bytes(given)
            self.run(*arguments, "-o", str(output), str(source))
            return output.read_bytes()


GLSLANG = Tool("glslang", ("glslangValidator", "glslang"))
SPIRV_CROSS = Tool("spirv-cross", ("spirv-cross",))
SPIRV_VAL = Tool("spirv-val", ("spirv-val",))
CXX = Tool("a C++ compiler", ("g++", "clang++", "c++"))
NODE = Tool("Node", ("node", "nodejs"))
MCS = Tool("Mono's C# compiler", ("mcs",))
MONO = Tool("Mono", ("mono",))
FFMPEG = Tool("ffmpeg", ("ffmpeg",))
# Debian keeps Qt 6's tools off PATH. The oldest qsb writes files that the most versions of Qt load.
QSB = Tool("Qt's qsb", ("qsb", "/usr/lib/qt6/bin/qsb", "pyside6-qsb"))


def godot_candidates() -> list[str]:
    """The programs that may be Godot 4, best first."""
    if named := os.environ.get("GODOT"):
        inside_app = f"{named}/Contents/MacOS/Godot"
        program = find_program(named) or find_program(inside_app)
        if program is None:
            raise MissingToolError(f"$GODOT is '{named}', which is not a program")
        return [os.path.abspath(program)]  # noqa: PTH100 - a launcher may depend on its link's name
    app = "Applications/Godot.app/Contents/MacOS/Godot"
    names = ("godot4", "godot", data_folder() / "godot/godot", Path.home() / app, f"/{app}")
    return [program for name in names if (program := find_program(str(name)))]
