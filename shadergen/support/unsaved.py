"""The texts that an editor holds, which are read in place of their files."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from contextvars import ContextVar
from pathlib import Path

# By the file's real path.
Texts = Mapping[Path, str]
texts: ContextVar[Texts] = ContextVar("unsaved", default={})  # noqa: B039 - it is never changed


@contextmanager
def reading(unsaved: Texts) -> Iterator[None]:
    token = texts.set(unsaved)
    try:
        yield
    finally:
        texts.reset(token)
