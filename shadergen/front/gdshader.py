"""Read a shader that is written in Godot's own language."""

from pathlib import Path

from shadergen.front.loader import Loader
from shadergen.ir.program import Program
from shadergen.support.spans import Span


def read_gdshader(path: Path, loader: Loader) -> Program:
    raise Span(loader.load(path), 0, 0).error("a .gdshader cannot be read as a source")
