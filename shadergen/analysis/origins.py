"""Tell the noise library's functions from the user's."""

from shadergen.ir.tree import Function
from shadergen.support.paths import TEMPLATES


def is_library_noise(function: Function) -> bool:
    """Such a function meets only finite numbers, and its shape is not the user's concern."""
    return not function.is_facade and function.callee.span.file.path.is_relative_to(
        TEMPLATES / "noise"
    )
