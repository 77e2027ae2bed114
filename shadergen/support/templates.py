"""Render our own Jinja files: wrappers, the code that joins an entry point, drops and pages."""

import zlib
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import jinja2

from shadergen.support.paths import PACKAGE, TARGETS, TEMPLATES


@cache
def bytecode_cache() -> jinja2.BytecodeCache | None:
    """Keeps our own templates compiled between runs, in a private temporary folder.

    Jinja checks each entry against its source; the name covers what else shapes the code.
    """
    makers = (Path(__file__), PACKAGE / "front/templating.py")
    stamp = zlib.crc32(b"".join(path.read_bytes() for path in makers))
    try:
        return jinja2.FileSystemBytecodeCache(pattern=f"shadergen-{jinja2.__version__}-{stamp}-%s")
    except (OSError, RuntimeError):  # no folder that is ours alone
        return None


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


def stream(template: str, /, **variables: object) -> Iterator[str]:
    return _environment().get_template(template).generate(variables)
