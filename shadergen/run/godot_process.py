"""Launch Godot 4 on a script with a virtual screen."""

import os
import queue
import re
import subprocess
import sys
import threading
import time
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

from shadergen.support import children, reads
from shadergen.support.errors import MissingToolError, RunError
from shadergen.support.files import remembered
from shadergen.support.paths import cache_folder
from shadergen.support.tools import Tool, find_program, godot_candidates

# The runner reads its standard input in a way that came with this version.
_OLDEST = (4, 4)
COMPATIBILITY = "gl_compatibility"
_IMPORT_SECONDS = 300
# Returns Godot's next line of standard error; None at its end. Raises queue.Empty on time-out.
ReadLine = Callable[[float], str | None]


class Connection(NamedTuple):
    read_line: ReadLine
    write_line: Callable[[str], None]


def find_godot() -> str:
    if not (programs := godot_candidates()):
        raise MissingToolError("Godot 4 is not installed")
    for program in programs:
        # Asking for the version takes a third as long as starting, so a good answer is cached.
        name = f"godot-{zlib.crc32(ascii((program, reads.stamp(program), _OLDEST)).encode()):x}"
        if remembered(name, partial(_is_supported, program)):
            return program
    version = _version(programs[0])
    found = "Godot {}.{}".format(*version) if version else "of an unknown version"
    needed = f"shadergen needs Godot 4, from 4.{_OLDEST[1]} on"
    raise MissingToolError(f"{programs[0]} is {found}, and {needed}")


def _is_supported(program: str) -> bool:
    return _OLDEST <= _version(program) < (_OLDEST[0] + 1,)


@cache
def _version(program: str) -> tuple[int, ...]:
    try:
        said = Tool(program, (program,)).run("--version", "--headless", timeout=20)
    except RunError:
        return ()
    found = re.search(r"^(\d+)\.(\d+)\.", said, re.MULTILINE)
    return tuple(map(int, found.groups())) if found else ()


@contextmanager
def _running(command: list[str], **options: object) -> Iterator["subprocess.Popen[str]"]:
    try:
        process = children.start(
            command, stdin=subprocess.PIPE, encoding="utf-8", errors="replace", **options
        )
    except OSError as error:
        raise MissingToolError(f"{command[0]} does not start ({error.strerror})") from None
    try:
        yield process
    finally:
        with suppress(OSError):
            assert process.stdin
            process.stdin.close()
        process.terminate()  # lets Xvfb remove its lock and socket
        try:
            process.wait(0.5)
        except subprocess.TimeoutExpired:
            process.kill()
            process.wait()


@contextmanager
def screen(
    geometry: str = "64x64x24", has_gpu: Callable[[], bool] = bool
) -> Iterator[dict[str, str]]:
    """Yield the environment that selects a display: Xvfb, unless the user's own has a GPU."""
    xvfb = find_program("Xvfb") if sys.platform == "linux" else None
    has_display = any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY")))
    if xvfb is None or (has_display and has_gpu()):
        if sys.platform == "linux" and not has_display:
            raise MissingToolError("Godot needs a screen, and Xvfb is not installed")
        yield {}
        return
    command = [xvfb, "-displayfd", "1", "-nolisten", "tcp", "-noreset", "-screen", "0", geometry]
    with _running(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        assert server.stdout
        with server.stdout:
            number = server.stdout.readline().strip()
        if not number:
            raise MissingToolError("Xvfb does not start")
        yield {"DISPLAY": f":{number}", "WAYLAND_DISPLAY": ""}


def _environment(project: Path) -> dict[str, str]:
    # Godot's logs, settings and caches go with the temporary project.
    return os.environ | {f"XDG_{kind}_HOME": str(project) for kind in ("DATA", "CONFIG")}


def import_project(project: Path) -> None:
    """Have Godot's editor import a project's files, as it does when a user opens it."""
    command = [find_godot(), "--headless", "--path", str(project), "--import"]
    # The editor starts a second sooner once it has cached its documentation.
    cache_home = {"XDG_CACHE_HOME": str(cache_folder() / "shadergen-godot-editor")}
    quiet = dict.fromkeys(("stdout", "stderr"), subprocess.DEVNULL)
    with _running(command, env=_environment(project) | cache_home, **quiet) as editor:
        try:
            editor.wait(_IMPORT_SECONDS)
        except subprocess.TimeoutExpired:
            raise RunError(f"Godot's import did not finish within {_IMPORT_SECONDS} s") from None


@contextmanager
def launch(
    project: Path,
    script: str,
    *,
    headless: bool,
    renderer: str = COMPATIBILITY,
    arguments: Sequence[str] = (),
    has_gpu: Callable[[], bool] = bool,
) -> Iterator[Connection]:
    command = [find_godot(), "--path", str(project), "--audio-driver", "Dummy", "--script", script]
    environment = _environment(project)
    # Each Godot may bring a Mesa of its own. Two versions that share a cache resize its index under
    # each other, and the one that has it mapped dies of SIGBUS.
    mesa_cache = Path(os.environ.get("MESA_SHADER_CACHE_DIR") or cache_folder(), "shadergen-godot")
    own = f"{zlib.crc32(os.fsencode(command[0])):x}"
    environment["MESA_SHADER_CACHE_DIR"] = f"{mesa_cache}-{own}"
    with ExitStack() as stack:
        if headless:
            command.append("--headless")
        else:
            command += ["--rendering-method", renderer, "--resolution", "64x64"]
            command.append("--disable-vsync")
            environment |= stack.enter_context(screen(has_gpu=has_gpu))
        command += arguments
        godot = stack.enter_context(
            _running(command, env=environment, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
        )
        lines: queue.SimpleQueue[str | None] = queue.SimpleQueue()

        def pump() -> None:
            assert godot.stderr
            with godot.stderr:
                for line in godot.stderr:
                    lines.put(line.rstrip())
            lines.put(None)

        threading.Thread(target=pump, daemon=True).start()

        def write_line(line: str) -> None:
            with suppress(OSError):  # if Godot has gone, reading will tell why
                print(line, file=godot.stdin, flush=True)

        yield Connection(lambda timeout: lines.get(timeout=max(timeout, 0)), write_line)


def read_until(marker: str, read_line: ReadLine, timeout: float) -> list[str]:
    deadline = time.monotonic() + timeout
    lines: list[str] = []
    while not (lines and lines[-1].startswith(marker)):
        try:
            line = read_line(deadline - time.monotonic())
        except queue.Empty:
            raise RunError(f"did not finish within {timeout:g} s") from None
        if line is None or line.startswith("SCRIPT ERROR"):
            errors = [text for text in lines if "ERROR" in text or "crashed" in text]
            reason = line or (errors or lines[::-1] or ["no message"])[0]
            raise RunError(f"stopped: {reason}")
        lines.append(line)
    return lines
