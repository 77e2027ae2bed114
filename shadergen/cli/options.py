"""The options that several commands share. Their names match the Python API's."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

import click

from shadergen.cli import completion
from shadergen.cli.completion import files, folders, source_names, words
from shadergen.compile.targets import FALLBACK_TARGET, TARGET_NAMES, USUAL_TARGETS
from shadergen.project.model import MESH_NAMES
from shadergen.support import limits
from shadergen.support.contents import Content
from shadergen.support.formats import FORMATS, VIEWS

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

_pairs_option = partial(click.option, multiple=True, callback=_pairs, metavar="NAME=VALUE")
_target = partial(
    click.option, "-t", "--target", metavar="TARGET", shell_complete=words(TARGET_NAMES)
)

source = click.argument("source", shell_complete=source_names)
sources = click.argument("sources", nargs=-1, metavar="[SOURCE]...", shell_complete=source_names)
targets = _target(
    "targets", multiple=True, help=f"{_TARGET_NAMES}; repeat for several. Default: the first four."
)
parameters = _pairs_option(
    "--set",
    "parameters",
    help="A parameter: 0.3, 0.2,0.4,0.8, #3873d1, an image for a sampler, or a .npy array.",
    shell_complete=completion.parameter_names,
)
defines = _pairs_option(
    "-D", "options", help="A template option.", shell_complete=completion.option_names
)
include = click.option(
    "-I",
    "include",
    multiple=True,
    metavar="DIR",
    help="Another folder to search for includes. shadergen.toml may read from it too.",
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
view = click.option(
    "--view",
    metavar="ball|ground|MAP",
    help="What to show of a material. Default: swatch.",
    shell_complete=words(VIEWS),
)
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


_mesh = click.option(
    "--mesh",
    metavar="|".join([*MESH_NAMES, "FILE"]),
    help="What a program draws. Default: sphere if it uses the camera, or else quad.",
    shell_complete=completion.mesh_names,
)
_vertices = click.option(
    "--vertices", type=int, metavar="N", help="Draw N vertices, three to a triangle, and no mesh."
)
_instances = click.option("--instances", type=int, metavar="N", help="Copies to draw. Default: 1.")
groups = click.option(
    "--groups", metavar="X[,Y[,Z]]", help="How many workgroups a kernel runs in. Default: 1."
)


def geometry(command: _Command) -> _Command:
    return _mesh(_vertices(_instances(command)))


def settings(command: _Command) -> _Command:
    return parameters(defines(include(command)))


def target(usual: Content) -> Callable[[_Command], _Command]:
    default = f"{USUAL_TARGETS[usual]}, or {FALLBACK_TARGET} where that cannot run"
    return _target(help=f"{_TARGET_NAMES}. Default: {default}.")


def output(kind: str, help_: str, *, required: bool = False) -> Callable[[_Command], _Command]:
    return path("-o", "--output", kind=kind, help=help_, required=required)


def path(*flags: str, kind: str, **more: Any) -> Callable[[_Command], _Command]:
    """Return an option that takes a FILE or a DIR, and is completed as one."""
    complete = folders if kind == "DIR" else files
    return click.option(*flags, metavar=kind, shell_complete=complete, **more)
