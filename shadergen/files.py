"""Where our own data lives, and writing files so that none is ever left half-written."""

import os
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from shadergen.errors import UsageError

_PACKAGE = Path(__file__).resolve().parent
# A wheel carries the two folders inside the package; a checkout has them beside it.
_DATA = _PACKAGE / "data" if (_PACKAGE / "data").is_dir() else _PACKAGE.parent
TEMPLATES = _DATA / "templates"
TARGETS = _DATA / "targets"

PathLike = str | os.PathLike[str]


def display(path: Path) -> str:
    """The path as a user would type it from the current folder."""
    with suppress(ValueError, OSError):
        return str(path.relative_to(Path.cwd()))
    return str(path)


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache"))  # noqa: PTH111


def source_name(path: Path) -> str:
    return Path(path.stem if path.suffix.lower() == ".jinja" else path.name).stem


def builtin_sources() -> dict[str, Path]:
    return {source_name(path): path for path in sorted(TEMPLATES.glob("effects/*.glsl*"))}


def require_suffix(path: Path, suffixes: Sequence[str]) -> str:
    if path.suffix.lower() not in suffixes:
        raise UsageError(
            f"cannot write {display(path)}: its name must end in {', '.join(suffixes)}"
        )
    return path.suffix.lower()


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield an empty scratch file that takes the place of `path` once the block has succeeded."""
    final = Path(os.path.realpath(path))
    scratch = final.parent / f".shadergen-{os.urandom(6).hex()}{path.suffix}"
    try:
        if final.exists() and not final.is_file():
            raise UsageError(f"cannot write {display(path)}: it is not a regular file")
        with suppress(FileExistsError):  # a file in the way gets a clearer error from `touch`
            final.parent.mkdir(parents=True, exist_ok=True)
        scratch.touch(exist_ok=False)
        yield scratch
        if final.exists():
            shutil.copymode(final, scratch)
        scratch.replace(final)
    except OSError as error:
        raise UsageError(f"cannot write {display(path)}: {error.strerror or error}") from None
    finally:
        with suppress(OSError):
            scratch.unlink()


def write_text(path: Path, text: str) -> None:
    write_bytes(path, text.encode())


def write_bytes(path: Path, content: bytes) -> None:
    with replacing(path) as scratch:
        scratch.write_bytes(content)
