"""The options that several commands share. Their names match the Python API's."""

from collections.abc import Callable
from typing import TypeVar

import click

from shadergen.cli.completion import (
    files,
    folders,
    option_names,
    parameter_names,
    source_names,
    words,
)
from shadergen.compile.targets import TARGET_NAMES
from shadergen.support import limits
from shadergen.support.formats import FORMATS

_Command = TypeVar("_Command", bound=Callable[..., None])


def _pairs(
    _context: click.Context, _option: click.Parameter, texts: tuple[str, ...]
) -> dict[str, str]:
    pairs = {}
    for text in texts:
        name, equals, value = text.partition("=")
        if not (name.strip() and equals):
            raise click.BadParameter(f"write NAME=VALUE, not '{text}'")
        pairs[name.strip()] = value
    return pairs


_TARGET_NAMES = ", ".join(TARGET_NAMES)

source = click.argument("source", shell_complete=source_names)
sources = click.argument("sources", nargs=-1, metavar="[SOURCE]...", shell_complete=source_names)
targets = click.option(
    "-t",
    "--target",
    "targets",
    multiple=True,
    metavar="TARGET",
    help=f"{_TARGET_NAMES}; repeat for several. Default: the first four.",
    shell_complete=words(TARGET_NAMES),
)
parameters = click.option(
    "--set",
    "parameters",
    multiple=True,
    callback=_pairs,
    metavar="NAME=VALUE",
    help="A parameter: 0.3, 0.2,0.4,0.8, #3873d1, or an image file for a sampler.",
    shell_complete=parameter_names,
)
defines = click.option(
    "-D",
    "options",
    multiple=True,
    callback=_pairs,
    metavar="NAME=VALUE",
    help="A template option.",
    shell_complete=option_names,
)
include = click.option(
    "-I",
    "include",
    multiple=True,
    metavar="DIR",
    help="A further folder to include from, which shadergen.toml may read in too.",
    shell_complete=folders,
)
only = click.option(
    "--only",
    multiple=True,
    callback=lambda _c, _o, texts: [name.strip() for text in texts for name in text.split(",")],
    metavar="NAME,...",
    help="The functions that a library exports. Default: its own.",
)
size = click.option("--size", metavar="N|WxH|WxHxD", help="Default: the source's own.")
format_ = click.option(
    "--format",
    metavar="FORMAT",
    help=f"{', '.join(FORMATS)}. Default: the source's own.",
    shell_complete=words(FORMATS),
)
time = click.option("--time", type=float, default=0.0, metavar="SECONDS", help="Default: 0.")
mipmaps = click.option("--mipmaps", is_flag=True, help="Add mipmaps, which tile too.")
force = click.option("--force", is_flag=True, help="Replace files that shadergen did not write.")
timeout = click.option(
    "--timeout",
    type=click.FloatRange(0, 1e6, min_open=True),
    default=limits.RUN_SECONDS,
    show_default=True,
    metavar="SECONDS",
    help="The time limit for one draw.",
)


def target(default: str) -> Callable[[_Command], _Command]:
    return click.option(
        "-t",
        "--target",
        metavar="TARGET",
        help=f"{_TARGET_NAMES}. Default: {default}, or wgsl where that cannot run.",
        shell_complete=words(TARGET_NAMES),
    )


def output(kind: str, help_: str, *, required: bool = False) -> Callable[[_Command], _Command]:
    complete = folders if kind == "DIR" else files
    return click.option(
        "-o", "--output", required=required, metavar=kind, help=help_, shell_complete=complete
    )
