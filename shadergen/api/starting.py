"""Start a new project."""

import json
import os
from importlib import metadata
from pathlib import Path
from urllib.parse import urlsplit

from shadergen.project.keys import PROJECT
from shadergen.project.model import FILE_NAME
from shadergen.project.outputs import require_within
from shadergen.support import templates
from shadergen.support.errors import UsageError
from shadergen.support.files import write_text
from shadergen.support.paths import PathLike, display

# The project file comes last: once it is there, the project is whole.
_FILES = {
    "shaders/aurora.glsl": "aurora.glsl",
    ".github/workflows/shadergen.yml": "workflow.yml.jinja",
    "shadergen.schema.json": "schema.json.jinja",
    FILE_NAME: "project.toml",
}


def init(folder: PathLike = ".") -> list[Path]:
    """Write a project file, its schema, an effect and a workflow. Existing files are kept."""
    if (existing := Path(folder, FILE_NAME)).exists():
        raise UsageError(f"{display(existing)} exists already")
    free = {
        path: t for name, t in _FILES.items() if not os.path.lexists(path := Path(folder, name))
    }
    for path in free:
        require_within(Path(folder), path)
    for path, template in free.items():
        write_text(path, templates.render(f"starter/{template}", origin=_origin(), schema=schema))
    return list(free)


def schema() -> str:
    """The JSON Schema of shadergen.toml."""
    head = {"$schema": "http://json-schema.org/draft-07/schema#", "title": FILE_NAME}
    return json.dumps(head | PROJECT, indent=2) + "\n"


def _origin() -> str:
    """Return the URL from which pip can install this commit in CI, or "" if there is none."""
    record = json.loads(metadata.distribution("shadergen").read_text("direct_url.json") or "{}")
    address = urlsplit(record.get("url", ""))
    if "vcs_info" not in record or address.scheme != "https" or address.username:
        return ""
    return f"git+{record['url']}@{record['vcs_info']['commit_id']}"
