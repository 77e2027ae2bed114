"""Find the file of the library that has a name, for a source that has not included it."""

import re
from functools import cache

from shadergen.front.loader import Loader
from shadergen.front.search import library_files
from shadergen.support.paths import TEMPLATES

_DECLARATION = re.compile(r"^((?://.*\n)*)(?:struct|const \w+|\w+(?= \w+\()) (\w+)", re.MULTILINE)
# An editor looks for this in a message, to offer it as a fix.
ADVICE = "add #include <{}>"


@cache
def homes() -> dict[str, str]:
    """Return, by each public name of the library, what to write between `<` and `>` to get it."""
    found: dict[str, str] = {}
    loader = Loader(TEMPLATES / "noise.glsl", {}, (), None)
    for include, path in library_files().items():
        for comment, name in _DECLARATION.findall(loader.load(path).text):
            if "@internal" not in comment:
                for each in (name, *[f"{name}Grad"] * ("@gradient\n" in comment)):
                    found.setdefault(each, include)
    return found
