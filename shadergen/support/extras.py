"""Import the dependencies that are extras in pyproject.toml, since some platforms lack a wheel."""

import importlib
import sys
from typing import Any

from shadergen.support.errors import MissingToolError
from shadergen.support.shells import shell_line

# For each module: the extra that installs it, and what it does for shadergen.
EXTRAS = {
    "moderngl": ("opengl", "runs shaders in OpenGL"),
    "OpenImageIO": ("images", "reads images and writes .hdr"),
}


def import_extra(module: str) -> Any:
    try:
        return importlib.import_module(module)
    except ImportError as error:
        extra, purpose = EXTRAS[module]
        cause = "is not installed" if error.name == module else f"does not load ({error})"
        pip = shell_line([sys.executable, "-m", "pip", "install", f"shadergen[{extra}]"])
        raise MissingToolError(
            f"{module}, which {purpose}, {cause}: run `{pip}`, which may need a C++ compiler"
        ) from None
