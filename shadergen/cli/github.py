"""Annotations, which GitHub Actions shows beside the lines of a pull request."""

import os
from pathlib import Path

from click import echo

from shadergen.support.diagnostics import Diagnostic


def annotate(diagnostic: Diagnostic, title: str, path: Path | None = None) -> None:
    """One that has a place goes there, and any other to the top of `path`."""
    if os.environ.get("GITHUB_ACTIONS") != "true":
        return
    properties, message = {}, diagnostic.message
    if place := diagnostic.place:
        path, message = place.path, str(diagnostic)
        properties = {"line": str(place.line), "col": str(place.column)}
    level = "notice" if diagnostic.severity == "note" else diagnostic.severity
    repository = Path(os.environ.get("GITHUB_WORKSPACE", ".")).resolve()
    if path and path.resolve().is_relative_to(repository):
        properties = {"file": path.resolve().relative_to(repository).as_posix(), **properties}
    listed = (f"{k}={_escape(v, ':,')}" for k, v in {**properties, "title": title}.items())
    echo(f"::{level} {','.join(listed)}::{_escape(message)}")


def _escape(text: str, also: str = "") -> str:
    return "".join(f"%{ord(c):02X}" if c in f"%\r\n{also}" else c for c in text)
