"""The table of pipeline stages. Code reads a row's fields, and never compares stages' names."""

from typing import NamedTuple

from shadergen.support.reflection import Reflection


class Stage(NamedTuple):
    # Its name in the reflection data. The target's wrapper for it is NAME.jinja.
    name: str
    # What templates/support calls the function that the wrapper calls. A library has none.
    entry_name: str = ""
    # The file extension by which glslang knows it.
    glslang_name: str = "frag"
    # Whether a host dispatches it in workgroups, and does not draw with it.
    is_dispatched: bool = False
    # Whether a host includes it in a shader of its own, and does not run it as it is.
    is_included: bool = False
    # Whether it needs a vertex shader to draw with.
    is_rasterised: bool = False
    # The stages that it is made of, if a host links several.
    parts: "tuple[Stage, ...]" = ()


VERTEX = Stage("vertex", "displace", "vert")
FRAGMENT = Stage("fragment", "shade", is_rasterised=True)
COMPUTE = Stage("compute", "bake", "comp", is_dispatched=True)
# A function of a point on a mesh, which an engine's own fragment shader calls.
SURFACE = Stage("surface", "shade", is_included=True)
LIBRARY = Stage("library", is_included=True)
PROGRAM = Stage("program", parts=(VERTEX, FRAGMENT))
# A shader in an engine's own language, which that engine runs as it is.
NATIVE = Stage("native")

_BY_NAME = {
    stage.name: stage for stage in (VERTEX, FRAGMENT, COMPUTE, SURFACE, LIBRARY, PROGRAM, NATIVE)
}


def stage_of(reflection: Reflection) -> Stage:
    return _BY_NAME[reflection["stage"]]
