"""The errors that users see. Each carries the exit status of the command that it ends."""

import warnings
from collections.abc import Callable, Iterable
from typing import TypeVar

from shadergen.support.diagnostics import Diagnostic

_Result = TypeVar("_Result")


class ShadergenError(Exception):
    """Base of all errors that have a message for the user."""

    exit_status = 1

    @property
    def diagnostics(self) -> tuple[Diagnostic, ...]:
        return (Diagnostic("error", str(self)),)


class SourceError(ShadergenError):
    """The faults in some shader sources. Each prints as `file:line:column: error: ...`."""

    def __init__(self, *diagnostics: Diagnostic) -> None:
        super().__init__(*diagnostics)

    @property
    def diagnostics(self) -> tuple[Diagnostic, ...]:
        return self.args

    def __str__(self) -> str:
        return "\n".join(map(str, self.diagnostics))


class NoPictureError(SourceError):
    """A source that may be sound, but draws nothing by itself."""


class RunError(ShadergenError):
    """A runtime rejected a shader, crashed or ran out of time."""


class ClippedError(RunError):
    """A field has a value that its format may not hold, so its range has to be measured."""


class UsageError(ShadergenError):
    """A wrong argument, setting or path."""

    exit_status = 2


class MissingToolError(ShadergenError):
    """A validator or runtime is not installed or does not start."""

    exit_status = 2


class NotExecutedError(MissingToolError):
    """A target has no runtime in shadergen, so installing a tool would not help."""


class ShaderWarning(UserWarning):
    """Something that works, but probably not as its author hopes."""

    def __init__(self, diagnostic: Diagnostic) -> None:
        super().__init__(diagnostic)
        self.diagnostic = diagnostic


def caught(work: Callable[..., _Result], *arguments: object) -> _Result | ShadergenError:
    """Call `work`, and return its result or the error that it raised."""
    try:
        return work(*arguments)
    except ShadergenError as error:
        return error


def warn(warning: Diagnostic | str) -> None:
    record = Diagnostic("warning", warning) if isinstance(warning, str) else warning
    warnings.warn(ShaderWarning(record), stacklevel=3)


def close_names(name: str, known: Iterable[str], cutoff: float = 0.6) -> list[str]:
    import difflib

    return difflib.get_close_matches(name, list(known), cutoff=cutoff)


def suggestion(name: str, known: Iterable[str]) -> str:
    """Return "; did you mean 'x'?", or nothing if no known name is close."""
    close = close_names(name, known)
    return f"; did you mean '{close[0]}'?" if close else ""


def unknown(what: str, name: str, known: Iterable[str]) -> UsageError:
    choices = list(known)
    listing = f"; choose from {', '.join(choices)}" if choices else "; there are none"
    return UsageError(f"unknown {what} '{name}'{suggestion(name, choices) or listing}")
