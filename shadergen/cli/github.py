"""Annotations, which GitHub Actions shows beside the lines of a pull request."""

import os
import re
from pathlib import Path

from click import echo

_PLACE = re.compile(r"(.+?):(\d+):(\d+): (?:error|warning): ")


def annotate(level: str, title: str, message: str, path: Path | None = None) -> None:
    """A message that starts with its own place goes there, and any other to the top of `path`."""
    if os.environ.get("GITHUB_ACTIONS") != "true":
        return
    properties = {}
    if place := _PLACE.match(message):
        path, properties = Path(place[1]), {"line": place[2], "col": place[3]}
    repository = Path(os.environ.get("GITHUB_WORKSPACE", ".")).resolve()
    if path and path.resolve().is_relative_to(repository):
        properties = {"file": path.resolve().relative_to(repository).as_posix(), **properties}
    listed = (f"{k}={_escape(v, ':,')}" for k, v in {**properties, "title": title}.items())
    echo(f"::{level} {','.join(listed)}::{_escape(message)}")


def _escape(text: str, also: str = "") -> str:
    return "".join(f"%{ord(c):02X}" if c in f"%\r\n{also}" else c for c in text)
