"""Find the sources through which a file is checked. An include alone may lack what they declare."""

from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from shadergen.front.search import TEMPLATE_SUFFIX, read_source
from shadergen.project.model import Project
from shadergen.support import unsaved
from shadergen.support.errors import ShadergenError
from shadergen.support.paths import real_path, sibling_name

SUFFIXES = frozenset(
    ".glsl .jinja .vert .frag .comp .vs .fs .vsh .fsh .gdshader .gdshaderinc".split()
)
# A file in the folder of a home or of downloads must not make the server read all of that.
_MOST_NEIGHBOURS = 500


def likely_owners(path: Path, project: Project, texts: unsaved.Texts) -> list[Path]:
    """Return the sources that mention the file by name, or mention a file that does.

    They are the project's, and any others that nothing mentions. A source of the project is its own
    first owner. Only a check tells whether the others really read the file.
    """
    sources = list(map(real_path, project.sources))
    folders = dict.fromkeys([path.parent, *project.include, *(each.parent for each in sources)])
    near = (each for folder in folders for each in _shaders_in(folder))
    files = list(dict.fromkeys([*texts, *sources, *near]))

    @cache
    def text_of(file: Path) -> str:
        with suppress(ShadergenError), unsaved.reading(texts):
            return read_source(file)
        return ""

    reached, owners = [path], []
    for file in reached:
        name = file.name.removesuffix(TEMPLATE_SUFFIX)
        users = [f for f in files if f != file and (name in text_of(f) or sibling_name(f) == name)]
        owners += [file] * (file in sources or (not users and file != path))
        reached += (each for each in users if each not in reached)
    return owners


def _shaders_in(folder: Path) -> Iterator[Path]:
    with suppress(OSError):
        found = sorted(each for each in folder.iterdir() if each.suffix.lower() in SUFFIXES)
        yield from map(real_path, found[:_MOST_NEIGHBOURS])
