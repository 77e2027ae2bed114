"""Write files so that none is ever left half-written."""

import marshal
import os
import shutil
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

from shadergen.support.errors import UsageError
from shadergen.support.paths import cache_folder, display, real_path


def require_suffix(path: Path, suffixes: Sequence[str]) -> str:
    if path.suffix.lower() not in suffixes:
        raise UsageError(
            f"cannot write {display(path)}: its name must end in {', '.join(suffixes)}"
        )
    return path.suffix.lower()


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield an empty scratch file that takes the place of `path` once the block has succeeded."""
    final = real_path(path)
    scratch = final.parent / f".shadergen-{os.urandom(6).hex()}{path.suffix}"
    try:
        if final.exists() and not final.is_file():
            raise UsageError(f"cannot write {display(path)}: it is not a regular file")
        if os.name == "nt" and final.exists():
            final.open("r+b").close()  # before any of several files has been replaced
        with suppress(FileExistsError):  # a file in the way gets a clearer error from `touch`
            final.parent.mkdir(parents=True, exist_ok=True)
        scratch.touch(exist_ok=False)
        yield scratch
        if final.exists():
            shutil.copymode(final, scratch)
        scratch.replace(final)
    except OSError as error:
        is_held = os.name == "nt" and isinstance(error, PermissionError) and final.is_file()
        reason = "it is read-only, or open in another program" if is_held else error.strerror
        raise UsageError(f"cannot write {display(path)}: {reason or error}") from None
    finally:
        with suppress(OSError):
            scratch.chmod(0o600)  # Windows removes no read-only file
            scratch.unlink()


def require_room(scratch: Path, output: Path, needed: int) -> None:
    disk = shutil.disk_usage(scratch.parent)
    if needed > disk.free and disk.total:  # some network file systems report nothing
        raise UsageError(
            f"cannot write {display(output)}: it needs {needed / 2**20:,.0f} MiB, "
            f"and the disk has {disk.free / 2**20:,.0f} MiB free"
        )


def reserve(file: BinaryIO, length: int) -> None:
    """Allocate room for what is written next, which makes writing up to three times as fast."""
    with suppress(AttributeError, OSError):
        os.posix_fallocate(file.fileno(), file.tell(), length)


def write_text(path: Path, text: str) -> None:
    write_bytes(path, text.encode())


def write_bytes(path: Path, content: bytes) -> None:
    with replacing(path) as scratch:
        scratch.write_bytes(content)


def write_cached(path: Path, content: bytes) -> None:
    """Write an entry of our cache, which is private. Failing to write it is not an error."""
    with suppress(OSError, UsageError):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_bytes(path, content)


def remembered(name: str, make: Callable[[], Any]) -> Any:
    """Return the plain data that `make` returns, cached under `name` unless it is empty."""
    if os.environ.get("SHADERGEN_NO_CACHE"):
        return make()
    path = cache_folder() / "shadergen" / name
    with suppress(OSError, ValueError, zlib.error):  # zlib's checksum finds a damaged file
        return marshal.loads(zlib.decompress(path.read_bytes()))
    if data := make():
        write_cached(path, zlib.compress(marshal.dumps(data)))
    return data
