"""The errors that users see. Each carries the exit status of the command that it ends."""

from collections.abc import Iterable


class ShadergenError(Exception):
    """Base of all errors that have a message for the user."""

    exit_status = 1


class SourceError(ShadergenError):
    """A fault in a shader source. The message starts with `file:line:column: error:`."""


class RunError(ShadergenError):
    """A runtime rejected a shader, crashed or ran out of time."""


class UsageError(ShadergenError):
    """A wrong argument, setting or path."""

    exit_status = 2


class MissingToolError(ShadergenError):
    """A validator or runtime is not installed or does not start."""

    exit_status = 2


class NotExecutedError(MissingToolError):
    """A target has no runtime at all, so there is nothing to install."""


class ShaderWarning(UserWarning):
    """Something that works, but probably not as its author hopes."""


def suggestion(name: str, known: Iterable[str]) -> str:
    """Return "; did you mean 'x'?", or nothing if no known name is close."""
    import difflib

    close = difflib.get_close_matches(name, list(known), n=1)
    return f"; did you mean '{close[0]}'?" if close else ""


def unknown(what: str, name: str, known: Iterable[str]) -> UsageError:
    choices = list(known)
    listing = f"; choose from {', '.join(choices)}" if choices else "; there are none"
    return UsageError(f"unknown {what} '{name}'{suggestion(name, choices) or listing}")
