"""Render our own Jinja files: wrappers, the code that joins an entry point, drops and pages."""

import hashlib
import json
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import jinja2

from shadergen.support import reads
from shadergen.support.errors import UsageError
from shadergen.support.files import write_text
from shadergen.support.paths import PACKAGE, TARGETS, TEMPLATES

_Result = TypeVar("_Result")
_results: dict[str, tuple[reads.Stamps, Any]] = {}


@cache
def bytecode_cache() -> jinja2.FileSystemBytecodeCache | None:
    """Return the cache of our compiled templates, which is in a private temporary folder.

    Jinja checks each entry against its source. The file names cover Jinja's version and our code.
    """
    makers = (Path(__file__), PACKAGE / "front/templating.py")
    stamp = zlib.crc32(b"".join(path.read_bytes() for path in makers))
    try:
        return jinja2.FileSystemBytecodeCache(pattern=f"shadergen-{jinja2.__version__}-{stamp}-%s")
    except (OSError, RuntimeError):  # no folder that is ours alone
        return None


def remembered(key: str, make: Callable[[], object], decode: Callable[[Any], _Result]) -> _Result:
    """Return `decode(make())`, and call `make` again only once a file that it read has changed.

    Other processes find the result as JSON, in the private folder of the compiled templates.
    """
    if key not in _results or reads.changed(_results[key][0]):
        _results[key] = _load_or_make(key, make, decode)
    result: _Result
    stamps, result = _results[key]
    reads.merge(stamps)
    return result


def _load_or_make(
    key: str, make: Callable[[], object], decode: Callable[[Any], object]
) -> tuple[reads.Stamps, object]:
    name, compiled = hashlib.sha256(ascii(key).encode()).hexdigest()[:32], bytecode_cache()
    path = compiled and Path(compiled.directory, compiled.pattern % f"{name}.json")
    with suppress(OSError, ValueError, TypeError, LookupError, AttributeError):  # absent or damaged
        stamps, stored = json.loads(path.read_bytes() if path else b"")
        if not reads.changed(stamps):
            return {file: tuple(stamp) for file, stamp in stamps.items()}, decode(stored)
    with reads.recording() as stamps:
        stored = make()
    if path:
        with suppress(UsageError):  # a cache that cannot be written is no fault
            write_text(path, json.dumps([stamps, stored]))
    return stamps, decode(stored)


@cache
def _environment() -> jinja2.Environment:
    return jinja2.Environment(
        loader=jinja2.FileSystemLoader([TARGETS, TEMPLATES]),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        auto_reload=False,
        autoescape=jinja2.select_autoescape(["html"], default_for_string=False),
        bytecode_cache=bytecode_cache(),
    )


def render(template: str, /, **variables: object) -> str:
    return _environment().get_template(template).render(variables)


def render_parts(template: str, /, **variables: object) -> dict[str, str]:
    """Return the texts that a template sets at its top level, but for blank ones and `_names`."""
    exported = vars(_environment().get_template(template).make_module(variables))
    texts = {name: text for name, text in exported.items() if isinstance(text, str)}
    return {
        name: text.strip("\n") for name, text in texts.items() if name[0] != "_" and text.strip()
    }


def stream(template: str, /, **variables: object) -> Iterator[str]:
    return _environment().get_template(template).generate(variables)
