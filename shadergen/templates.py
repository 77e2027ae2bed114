"""Render our own Jinja files: the targets' frames and the code that joins an entry point."""

from functools import cache

import jinja2

from shadergen.files import TARGETS, TEMPLATES


@cache
def _environment() -> jinja2.Environment:
    return jinja2.Environment(
        loader=jinja2.FileSystemLoader([TARGETS, TEMPLATES]),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        auto_reload=False,
    )


def render(template: str, /, **variables: object) -> str:
    return _environment().get_template(template).render(variables)
