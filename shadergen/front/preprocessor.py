"""Carry out preprocessor directives: conditionals, definitions and includes."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from shadergen.front.conditions import evaluate_condition
from shadergen.front.lexer import TRIVIA, Token, tokenize
from shadergen.front.loader import Loader
from shadergen.front.log import Log
from shadergen.front.macros import Macros
from shadergen.support import limits
from shadergen.support.errors import SourceError, suggestion
from shadergen.support.paths import TEMPLATES
from shadergen.support.spans import Origin, SourceFile, Span

_PREDEFINED = {
    "GL_ES": 1,
    "__VERSION__": 300,
    "__FILE__": 0,
    "GL_FRAGMENT_PRECISION_HIGH": 1,
    "GL_OES_standard_derivatives": 1,
    "GL_EXT_shader_texture_lod": 1,
}
_CONDITIONALS = ("if", "ifdef", "ifndef", "elif", "else", "endif")
_DIRECTIVES = (*_CONDITIONALS, "define", "undef", "include", "error", "pragma", "version", "line")


@dataclass(slots=True)
class _Conditional:
    opening: Token
    active: bool
    decided: bool
    had_else: bool = False


def preprocess(file: SourceFile, loader: Loader, log: Log) -> list[Token]:
    return _Preprocessor(loader, log).run(file)


@lru_cache(maxsize=64)
def _library_tokens(path: Path, text: str, origins: tuple[Origin, ...]) -> list[Token]:
    """Most of what a short source has to read is the library, and the same for the next one."""
    return tokenize(SourceFile(path, text, origins))


class _Preprocessor:
    def __init__(self, loader: Loader, log: Log) -> None:
        self._log = log
        self._loader = loader
        self._macros = Macros(log)
        for name, value in _PREDEFINED.items():
            self._macros.predefine(name, value)
        self._output: list[Token] = []
        self._unexpanded: list[Token] = []
        self._lexed: dict[SourceFile, list[Token]] = {}
        self._included_once: set[Path] = set()
        self._includes = 0
        self._tokens_read = 0

    def run(self, file: SourceFile) -> list[Token]:
        self._file(file, depth=0)
        self._flush()
        end = len(file.text.rstrip())
        return [*self._output, Token("end", "", Span(file, end, end))]

    def _flush(self) -> None:
        """Expand the text read so far, before the set of macros changes."""
        self._output += self._macros.expand(self._unexpanded)
        self._unexpanded = []

    def _file(self, file: SourceFile, depth: int) -> None:
        if file not in self._lexed:
            is_ours = depth > 0 and file.path.is_relative_to(TEMPLATES)
            self._lexed[file] = (
                _library_tokens(file.path, file.text, file.origins) if is_ours else tokenize(file)
            )
        tokens = self._lexed[file]
        self._tokens_read += len(tokens)
        stack: list[_Conditional] = []
        index = 0
        while index < len(tokens):
            token = tokens[index]
            index += 1
            active = not stack or stack[-1].active
            if token.text != "#" or not token.starts_line:
                if active:
                    self._unexpanded.append(token)
                continue
            line = []
            while index < len(tokens) and not tokens[index].starts_line:
                if tokens[index].kind not in TRIVIA:
                    line.append(tokens[index])
                index += 1
            if line and line[0].text in _CONDITIONALS:
                self._conditional(line[0], line[1:], stack)
            elif line and active:
                self._directive(line[0], line[1:], depth)
        if stack:
            opening = stack[-1].opening
            raise opening.span.error(f"this #{opening.text} is never closed with #endif")

    def _conditional(self, directive: Token, rest: list[Token], stack: list[_Conditional]) -> None:
        if directive.text.startswith("if"):
            reachable = not stack or stack[-1].active
            stack.append(_Conditional(directive, active=False, decided=not reachable))
            self._decide(stack[-1], directive, rest)
            return
        if not stack:
            raise directive.span.error(f"#{directive.text} without #if")
        group = stack[-1]
        if directive.text == "endif":
            stack.pop()
            return
        if group.had_else:
            raise directive.span.error(f"#{directive.text} after #else")
        group.had_else = directive.text == "else"
        self._decide(group, directive, rest)

    def _decide(self, group: _Conditional, directive: Token, rest: list[Token]) -> None:
        try:
            group.active = not group.decided and (group.had_else or self._holds(directive, rest))
            group.decided |= group.active
        except SourceError as error:
            self._log.add(error)
            group.active, group.decided, self._log.lacks_text = False, True, True

    def _holds(self, directive: Token, rest: list[Token]) -> bool:
        if directive.text in ("if", "elif"):
            return evaluate_condition(directive, rest, self._macros) != 0
        return (_macro_name(directive, rest).text in self._macros) == (directive.text == "ifdef")

    def _directive(self, directive: Token, rest: list[Token], depth: int) -> None:
        self._flush()
        try:
            included = self._carry_out(directive, rest, depth)
        except SourceError as error:
            self._log.add(error)
            if directive.text == "define" and rest:
                self._macros.spoil(rest[0])
            self._log.lacks_text |= directive.text not in ("define", "undef", "version", "line")
            return
        if included:
            # Comments on either side of a file's edge do not belong together.
            self._unexpanded.append(Token("blank", "", directive.span, True))
            self._file(included, depth + 1)
            self._unexpanded.append(Token("blank", "", directive.span, True))

    def _carry_out(self, directive: Token, rest: list[Token], depth: int) -> SourceFile | None:
        """Returns the file to read next, if there is one."""
        match directive.text:
            case "define":
                self._macros.define(_macro_name(directive, rest), rest[1:])
            case "undef":
                self._macros.undefine(_macro_name(directive, rest).text)
            case "include":
                return self._include(directive, rest, depth)
            case "error":
                raise directive.span.error(f"#error {_as_written(rest)}")
            case "pragma":
                if rest and rest[0].text == "once":
                    self._included_once.add(directive.span.file.path)
            case "version":
                self._version(directive, rest)
            case "line":
                file = directive.span.file
                number = evaluate_condition(directive, self._macros.expand(rest)[:1], self._macros)
                next_line = file.text.count("\n", 0, directive.span.start) + 2
                self._macros.line_shift[file] = number - next_line
            case "extension":
                pass  # what an extension adds is either built in, or reported where it is used
            case other:
                hint = suggestion(other, _DIRECTIVES)
                error = directive.span.error(f"unknown directive '#{other}'{hint}")
                spoils_groups = any(f"'{word}'" in hint for word in _CONDITIONALS)
                raise self._log.fatal(error) if spoils_groups else error
        return None

    def _version(self, directive: Token, rest: list[Token]) -> None:
        number = evaluate_condition(directive, rest[:1], self._macros)
        self._macros.predefine("__VERSION__", number)
        if number != 100 and rest[-1].text != "es":
            self._macros.undefine("GL_ES")

    def _include(self, directive: Token, rest: list[Token], depth: int) -> SourceFile | None:
        written = _as_written(rest)
        if len(written) < 3 or written[0] + written[-1] not in ('""', "<>"):
            raise directive.span.error('expected #include "file" or #include <file>')
        span = rest[0].span.through(rest[-1].span)
        self._includes += 1
        if depth >= limits.INCLUDE_DEPTH:
            fault = f"includes nest more than {limits.INCLUDE_DEPTH} deep"
            raise self._log.fatal(span.error(f"{fault}; does a file include itself?"))
        if self._includes > limits.INCLUDES or self._tokens_read > limits.TOKENS:
            fault = f"more than {limits.INCLUDES:,} files or {limits.TOKENS:,} tokens are included"
            raise self._log.fatal(span.error(fault))
        path = self._loader.find(written[1:-1], span, relative=written[0] == '"')
        return None if path in self._included_once else self._loader.load(path)


def _macro_name(directive: Token, rest: list[Token]) -> Token:
    if not rest or rest[0].kind != "name":
        raise directive.span.error(f"#{directive.text} needs a macro name")
    return rest[0]


def _as_written(tokens: list[Token]) -> str:
    if not tokens:
        return ""
    return tokens[0].span.file.text[tokens[0].span.start : tokens[-1].span.end]
