"""Where our own data lives, and how paths are named to users."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path

PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries the two folders inside the package; a checkout has them beside it.
_DATA = PACKAGE / "data" if (PACKAGE / "data").is_dir() else PACKAGE.parent
TEMPLATES = _DATA / "templates"
TARGETS = _DATA / "targets"
SCRIPTS = _DATA / "scripts"

NAMES_FRAGMENT = re.compile(r"^[ \t]*//[ \t]*@fragment[ \t]+(\S.*\.\w+)[ \t]*$", re.MULTILINE)
_VERTEX_SUFFIXES = {"vert": "frag", "vs": "fs", "vsh": "fsh"}

PathLike = str | os.PathLike[str]


def display(path: Path) -> str:
    """Return the path as a user would type it from the current folder."""
    with suppress(ValueError, OSError):
        return str(path.relative_to(Path.cwd()))
    return str(path)


def real_path(path: PathLike) -> Path:
    """Resolve links. Unlike `Path.resolve`, this does not raise an error on a loop of them."""
    return Path(os.path.realpath(path))


def relative(path: PathLike, folder: Path) -> str:
    """Return the path from `folder`, with forward slashes. On another drive it is absolute."""
    try:
        return Path(os.path.relpath(path, folder)).as_posix()
    except ValueError:
        return Path(path).absolute().as_posix()


def in_order(paths: Iterable[Path]) -> list[Path]:
    """Sort paths in the same way on every system; Windows would otherwise ignore their case."""
    return sorted(paths, key=lambda path: path.parts)


def as_stored(path: Path) -> Path:
    """Return the path with the case that it has on disk, if the file system ignores case."""
    if path.name in ("", ".."):
        return path
    folder = as_stored(path.parent)
    if path.name == path.name.swapcase() or not os.path.lexists(folder / path.name.swapcase()):
        return folder / path.name
    with suppress(OSError):
        names = [each.name for each in folder.iterdir()]
        alike = (name for name in names if name.casefold() == path.name.casefold())
        return folder / (path.name if path.name in names else next(alike, path.name))
    return folder / path.name


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"))  # noqa: PTH111


def data_folder() -> Path:
    """Return the folder in which the set-up scripts install tools."""
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share", "shadergen")


def is_native(path: Path) -> bool:
    """True for a shader in Godot's own language, which is run and tested but never built."""
    return path.suffix.lower() == ".gdshader"


def source_name(path: Path) -> str:
    """Return the name of a source's outputs: `sky` for `sky.glsl.jinja` or `sky.vert.glsl`."""
    stem = Path(path.stem if path.suffix.lower() == ".jinja" else path.name).stem
    return Path(stem).stem if stem.lower().endswith((".vert", ".comp")) else stem


@cache
def builtin_sources() -> dict[str, Path]:
    return {source_name(path): path for path in sorted(TEMPLATES.glob("effects/*.glsl*"))}


def sibling_name(path: Path) -> str:
    """If a file is named as a vertex shader is, return the name of its fragment shader."""
    pattern = rf"\.({'|'.join(_VERTEX_SUFFIXES)})((?:\.glsl)?)(?:\.jinja)?$"
    found = re.search(pattern, path.name, re.IGNORECASE)
    if not found:
        return ""
    return f"{path.name[: found.start()]}.{_VERTEX_SUFFIXES[found[1].lower()]}{found[2]}"
