"""Gather a source's diagnostics, so that one error does not hide the next."""

from collections.abc import Iterator
from contextlib import contextmanager

from shadergen.support import limits
from shadergen.support.diagnostics import Diagnostic, Place
from shadergen.support.errors import SourceError
from shadergen.support.spans import Span


class ReportedError(SourceError):
    """Gives up on a construct whose fault is in the log already, or follows from one that is."""


class _AbandonedError(Exception):
    """No recovery catches this."""


class Log:
    def __init__(self) -> None:
        self._errors: dict[Diagnostic, None] = {}
        self.warnings: dict[Diagnostic, None] = {}
        # Whether text is missing that may have declared anything, such as an include.
        self.lacks_text = False

    @property
    def has_errors(self) -> bool:
        return bool(self._errors)

    def add(self, error: SourceError) -> None:
        self._errors |= dict.fromkeys(error.diagnostics)
        if len(self._errors) > limits.ERRORS:
            raise _AbandonedError

    def error(self, span: Span, message: str) -> None:
        self.add(span.error(message))

    def warn(self, span: Span, message: str) -> None:
        self.warnings[span.diagnostic("warning", message)] = None

    def fatal(self, error: SourceError) -> Exception:
        """Raise the result where nothing that follows can be understood."""
        self.add(error)
        return _AbandonedError()

    @contextmanager
    def attempt(self) -> Iterator[None]:
        try:
            yield
        except SourceError as error:
            self.add(error)

    @contextmanager
    def raising(self) -> Iterator[None]:
        """End by raising all the errors as one, in the order of each file's lines."""
        try:
            yield
        except SourceError as error:
            self._errors |= dict.fromkeys(error.diagnostics)
        except _AbandonedError:
            pass
        if self._errors:
            raise SourceError(*self._in_order())

    def _in_order(self) -> list[Diagnostic]:
        files = [error.place.path for error in self._errors if error.place]

        def position(place: Place | None) -> tuple[int, ...]:
            return (files.index(place.path), place.line, place.column) if place else ()

        errors = sorted(self._errors, key=lambda error: position(error.place))
        if len(errors) > limits.ERRORS:
            errors[limits.ERRORS :] = [Diagnostic("note", f"stopped after {limits.ERRORS} errors")]
        return errors
