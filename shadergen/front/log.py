"""Gather a source's diagnostics, so that one error does not hide the next."""

from collections.abc import Iterator
from contextlib import contextmanager

from shadergen.support import limits
from shadergen.support.diagnostics import Diagnostic, Place
from shadergen.support.errors import SourceError
from shadergen.support.spans import Span


class ReportedError(SourceError):
    """Raised to skip a construct whose error is already logged, or follows from one that is."""


class _AbandonedError(Exception):
    """Ends the reading of a source; error recovery does not catch it."""


class Log:
    def __init__(self, *, may_defer: bool = False) -> None:
        self._errors: dict[Diagnostic, None] = {}
        self.warnings: dict[Diagnostic, None] = {}
        # Whether text is missing that may have declared anything, such as an include.
        self.lacks_text = False
        # Whether `#version` names desktop GLSL, in which a program's stages may differ more.
        self.is_desktop = False
        # The names that a conditional has asked about, and that were no macros.
        self.undefined_macros: set[str] = set()
        # Whether library functions may be deferred, and the names of those that were.
        self.may_defer, self.deferred = may_defer, set[str]()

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
        """Log an error that the rest cannot be read after, and return the exception to raise."""
        self.add(error)
        return _AbandonedError()

    @contextmanager
    def attempt(self) -> Iterator[None]:
        """Log an error that ends the block, and carry on after it."""
        try:
            yield
        except SourceError as error:
            self.add(error)

    @contextmanager
    def raising(self) -> Iterator[None]:
        """When the block ends, raise all the errors as one, in the order of each file's lines."""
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
