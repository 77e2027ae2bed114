"""Tell the noise library's code from the user's."""

from shadergen.ir.tree import Function
from shadergen.support.paths import TEMPLATES
from shadergen.support.spans import Span

_FOLDER = (TEMPLATES / "noise").parts


def is_in_noise_library(span: Span) -> bool:
    return span.file.path.parts[: len(_FOLDER)] == _FOLDER


def is_library_noise(function: Function) -> bool:
    """True for the library's functions, which meet only finite numbers and may be reshaped."""
    return not function.is_facade and is_in_noise_library(function.callee.span)
