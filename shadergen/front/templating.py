"""Render Jinja sources in a sandbox, remembering which template line made each output line."""

import os
import re
import sys
import traceback
import zlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, cast

import jinja2
from jinja2.ext import Extension
from jinja2.lexer import Token, TokenStream
from jinja2.sandbox import SandboxedEnvironment

from shadergen.front.search import SearchPath, is_noise_library, read_source
from shadergen.ir.program import Option, OptionValue
from shadergen.support import limits, reads, unsaved
from shadergen.support.diagnostics import Diagnostic
from shadergen.support.errors import RunError, ShadergenError, SourceError, UsageError, unknown
from shadergen.support.paths import TEMPLATES
from shadergen.support.spans import Origin, SourceFile
from shadergen.support.templates import bytecode_cache, remembered
from shadergen.support.worker import Worker

Settings = dict[str, OptionValue]
Rendered = tuple[SourceFile, dict[str, Option]]

# Each line break carries the number of its origin, spelt in exotic white space so that filters
# such as `trim` and `int` see through it.
_MARK = re.compile("\u200a([\u2000-\u2009]{1,20})\u200a")
_LINES_PER_FILE = 10**7
_TO_SPACES = {ord("0") + digit: 0x2000 + digit for digit in range(10)}
_TO_DIGITS = {space: digit for digit, space in _TO_SPACES.items()}
_BOOLEANS = {"true": True, "on": True, "1": True, "false": False, "off": False, "0": False}

_worker = Worker(__name__, "the template")


def render_template(path: Path, search: SearchPath, settings: Settings) -> Rendered:
    """Render a source. A user's runs in a child process, which limits its time and memory."""
    if is_noise_library(path):
        return _render_library(path, settings, {})
    if path.is_relative_to(TEMPLATES):
        return _Rendering(search, settings, is_ours=True).render(path)
    return _render_in_worker(path, search, settings, {})


def _render_library(path: Path, settings: Settings, used: Settings) -> Rendered:
    """Render a file of the noise library through a cache, keyed by the settings it has `used`."""

    def render() -> object:
        file, options = _Rendering(SearchPath((), ()), used, is_ours=True).render(path)
        return file.text, file.origins, options

    def decode(stored: Any) -> Rendered:
        text, origins, options = stored
        file = SourceFile(path, text, tuple(map(Origin._make, origins)))
        return file, {name: Option(each[0], tuple(each[1])) for name, each in options.items()}

    file, options = remembered(f"{path} {used}", render, decode)
    more = {name: settings[name] for name in options if name in settings and name not in used}
    return _render_library(path, settings, used | more) if more else (file, options)


def render_wrapper(path: Path, variables: dict[str, object]) -> str:
    """Render a user's wrapper, with the same sandbox and limits as a source."""
    reads.note(path)
    path = path.resolve()
    return _render_in_worker(path, SearchPath((path.parent,), ()), {}, variables)[0].text


def _render_in_worker(path: Path, *arguments: object) -> Rendered:
    try:
        outcome, paths = _worker.call(
            "render_confined",
            Path.cwd(),
            unsaved.texts.get(),
            path,
            *arguments,
            timeout=limits.TEMPLATE_SECONDS,
        )
    except RunError as error:
        first_line = Origin(str(path), 1, read_source(path).partition("\n")[0])
        raise SourceError(Diagnostic("error", str(error), first_line.place(0, 1))) from None
    reads.merge(paths)
    if isinstance(outcome, ShadergenError):
        raise outcome
    return cast(Rendered, outcome)


def render_confined(
    folder: Path,
    texts: unsaved.Texts,
    path: Path,
    search: SearchPath,
    settings: Settings,
    variables: dict[str, object],
) -> tuple[Rendered | ShadergenError, reads.Stamps]:
    """Render in the child process. Messages name files relative to `folder`."""
    os.chdir(folder)
    if sys.platform != "win32":
        import resource

        with suppress(ValueError):  # macOS refuses, and a lower limit may be in force already
            resource.setrlimit(resource.RLIMIT_AS, (limits.TEMPLATE_MEMORY_BYTES,) * 2)
    with reads.recording() as paths, unsaved.reading(texts):
        try:
            return _Rendering(search, settings).render(path, **variables), paths
        except ShadergenError as error:
            return error, paths


class _MarkLines(Extension):
    def filter_stream(self, stream: TokenStream) -> Iterator[Token]:
        for token in stream:
            if token.type == "data":
                *lines, last = token.value.split("\n")
                first = _file_number(str(stream.name)) * _LINES_PER_FILE + token.lineno
                marked = (
                    f"{line}\u200a{str(number).translate(_TO_SPACES)}\u200a\n"
                    for number, line in enumerate(lines, start=first)
                )
                token = Token(token.lineno, "data", "".join(marked) + last)
            yield token


def _file_number(name: str) -> int:
    return zlib.crc32(os.fsencode(name))


class _Rendering(SandboxedEnvironment):
    def __init__(self, search: SearchPath, settings: Settings, *, is_ours: bool = False) -> None:
        super().__init__(
            loader=jinja2.FunctionLoader(self._read),
            undefined=jinja2.StrictUndefined,
            extensions=[_MarkLines],
            bytecode_cache=bytecode_cache() if is_ours else None,
            trim_blocks=True,
            lstrip_blocks=True,
            keep_trailing_newline=True,
        )
        self.globals["option"] = self._option
        self._search = search
        self._settings = settings
        self._options: dict[str, Option] = {}
        self._lines: dict[str, list[str]] = {}

    def render(self, path: Path, /, **variables: object) -> Rendered:
        chunks, size = [], 0
        try:
            for chunk in self.get_template(str(path)).generate(variables):
                chunks.append(chunk)
                size += len(_MARK.sub("", chunk))
                if size > limits.SOURCE_BYTES:
                    most = limits.SOURCE_BYTES // 2**20
                    raise OverflowError(f"the template writes more than {most} MiB")
        except ShadergenError:
            raise
        except Exception as error:  # a template's expressions can raise anything
            raise self._located(error, path) from None
        return self._unmark(path, "".join(chunks)), self._options

    def join_path(self, template: str, parent: str) -> str:
        return str(self._search.find(template, Path(parent).parent))

    def _origin(self, name: str, line: int) -> Origin:
        lines = self._lines[name]
        return Origin(name, line, lines[min(line, len(lines)) - 1])

    def _read(self, name: str) -> tuple[str, str, None]:
        text = read_source(Path(name)).replace("\u200a", " ")
        self._lines[name] = text.split("\n")
        return text, name, None

    def _unmark(self, path: Path, marked: str) -> SourceFile:
        last_line = self._origin(str(path), len(self._lines[str(path)]))
        names = {_file_number(name): name for name in self._lines}
        origins = []
        for line in reversed(marked.split("\n")):
            # A line that an expression broke belongs to the template line that ends it.
            for mark in _MARK.findall(line)[-1:]:
                file, number = divmod(int(mark.translate(_TO_DIGITS)), _LINES_PER_FILE)
                last_line = self._origin(names[file], number) if file in names else last_line
            origins.append(last_line)
        return SourceFile(path, _MARK.sub("", marked), tuple(reversed(origins)))

    def _located(self, error: Exception, path: Path) -> SourceError:
        name, line, message = str(path), 1, str(error) or type(error).__name__
        for frame in traceback.extract_tb(error.__traceback__):
            if frame.filename in self._lines:
                name, line = frame.filename, frame.lineno or 1
        if isinstance(error, jinja2.TemplateSyntaxError):
            name, line, message = error.filename or name, error.lineno, str(error.message)
        elif isinstance(error, MemoryError):
            message = f"the template needs more than {limits.TEMPLATE_MEMORY_BYTES // 2**20} MiB"
        elif isinstance(error, RecursionError):
            message = "the template nests too deeply; does a macro or include use itself?"
        origin = self._origin(name, line)
        column = max(0, origin.text.find("{"))
        return SourceError(Diagnostic("error", message, origin.place(column, len(origin.text))))

    def _option(
        self, name: str, default: OptionValue, choices: Sequence[OptionValue] = ()
    ) -> OptionValue:
        """Declare a compile-time option and return its value. Templates call this `option`."""
        if not all(isinstance(value, OptionValue) for value in (default, *choices)):
            raise TypeError("an option holds a number, a string, true or false")
        name = str(name)
        self._options[name] = Option(default, tuple(choices))
        if name not in self._settings:
            return default
        text = str(self._settings[name])
        try:
            value = _BOOLEANS[text.lower()] if isinstance(default, bool) else type(default)(text)
        except (KeyError, ValueError):
            kind = {bool: "true or false", int: "a whole number"}.get(type(default), "a number")
            raise UsageError(f"option '{name}' takes {kind}, not '{text}'") from None
        if choices and value not in choices:
            raise unknown(f"value for option '{name}':", text, map(str, choices))
        return value
