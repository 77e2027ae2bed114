"""Carry out preprocessor directives: conditionals, definitions and includes."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import takewhile
from pathlib import Path

from shadergen.front import glslify, mentions, named_includes
from shadergen.front.deferring import library_tokens, outline
from shadergen.front.lexer import TRIVIA, Token, tokenize
from shadergen.front.loader import Loader
from shadergen.front.log import Log
from shadergen.front.macros import Macros
from shadergen.front.preprocessor_arguments import evaluate, read_extension, read_version
from shadergen.front.search import is_noise_library
from shadergen.support import limits
from shadergen.support.errors import SourceError, suggestion
from shadergen.support.spans import SourceFile, Span

_PREDEFINED = {
    "GL_ES": 1,
    "__VERSION__": 300,
    "GL_FRAGMENT_PRECISION_HIGH": 1,
    "GL_OES_standard_derivatives": 1,
    "GL_EXT_shader_texture_lod": 1,
    "HW_PERFORMANCE": 1,  # Shadertoy's, which is 0 only on phones
}
# A Shadertoy may define its entry point as a macro, which this function then expands.
_ENTRY = "mainImage"
_ENTRY_HEADER = "void mainImage(out vec4 fragColor, vec2 pixel) "
_ENTRY_BODY = "{ mainImage(fragColor, gl_FragCoord.xy); }"
_CONDITIONALS = ("if", "ifdef", "ifndef", "elif", "else", "endif")
_BRING_NO_TEXT = ("define", "undef", "version", "line", "extension")
PREPROCESSOR_DIRECTIVES = (
    *_CONDITIONALS,
    "define",
    "undef",
    "include",
    "error",
    "pragma",
    "version",
    "line",
)


@dataclass(slots=True)
class _Conditional:
    opening: Token
    active: bool
    decided: bool
    had_else: bool = False


def preprocess(
    files: Sequence[SourceFile], loader: Loader, log: Log, defined: Sequence[str] = ()
) -> list[Token]:
    return _Preprocessor(loader, log, defined).run(files)


class _Preprocessor:
    def __init__(self, loader: Loader, log: Log, defined: Sequence[str]) -> None:
        self._log = log
        self._loader = loader
        self._macros = Macros(log)
        for name, value in (_PREDEFINED | dict.fromkeys(defined, 1)).items():
            self._macros.predefine(name, value)
        self._output: list[Token] = []
        self._unexpanded: list[Token] = []
        self._lexed: dict[SourceFile, list[Token]] = {}
        self._included_once: set[Path] = set()
        self._extensions: set[str] = set()
        # The number of each glslify module, or None while it is being read.
        self._modules: dict[object, int | None] = {}
        self._exports: dict[SourceFile, glslify.Export] = {}
        # What stands before the names of the material that is being included.
        self._prefix = ""
        # Each library file that has been read, with those that it includes.
        self._shared: dict[Path, list[Path]] = {}
        self._plain_includes: dict[SourceFile, Span] = {}
        self._includes = 0
        self._tokens_read = 0

    def run(self, files: Sequence[SourceFile]) -> list[Token]:
        *before, file = files
        for each in before:
            self._file(each, depth=0)
            self._unexpanded.append(Token("blank", "", Span(each, 0, 0), True))
        self._file(file, depth=0)
        self._flush()
        if self._plain_includes and (
            clash := named_includes.clash_of_materials(self._output, self._plain_includes)
        ):
            raise self._log.fatal(clash)
        if _ENTRY in self._macros and all(token.text != _ENTRY for token in self._output):
            self._output += tokenize(SourceFile(file.path, _ENTRY_HEADER))
            self._output += self._macros.expand(tokenize(SourceFile(file.path, _ENTRY_BODY)))
        end = len(file.text.rstrip())
        return [*self._output, Token("end", "", Span(file, end, end))]

    def _flush(self) -> None:
        """Expand the text read so far, before the set of macros changes."""
        self._output += self._macros.expand(self._unexpanded)
        self._unexpanded = []

    def _file(self, file: SourceFile, depth: int) -> None:
        if file not in self._lexed:
            is_library = depth > 0 and is_noise_library(file.path)
            defers = is_library and self._log.may_defer
            self._lexed[file] = library_tokens(file, defers) if is_library else tokenize(file)
        tokens = self._lexed[file]
        self._tokens_read += len(tokens)
        stack: list[_Conditional] = []
        index = 0
        while index < len(tokens):
            token = tokens[index]
            index += 1
            active = not stack or stack[-1].active
            if token.text != "#" or not token.starts_line:
                self._unexpanded += self._undeferred(token) if active else ()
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

    def _undeferred(self, token: Token) -> list[Token]:
        """Give a deferred function its own tokens back if a macro would change it."""
        if token.kind != "deferred":
            return [token]
        if self._macros.any_of((known := outline(token.span)).words):
            return tokenize(token.span.file, token.span.start, token.span.end)
        self._log.deferred.update(known.names)
        return [token]

    def _conditional(self, directive: Token, rest: list[Token], stack: list[_Conditional]) -> None:
        if directive.text.startswith("if"):
            reachable = not stack or stack[-1].active
            stack.append(_Conditional(directive, active=False, decided=not reachable))
            self._decide(stack[-1], directive, rest)
            return
        if not stack:
            raise directive.span.error(f"#{directive.text} without #if")
        group = stack[-1]
        if rest and directive.text != "elif":
            hint = "; write #elif" if (directive.text, rest[0].text) == ("else", "if") else ""
            message = f"nothing but a comment may follow #{directive.text}{hint}"
            self._log.error(rest[0].span, message)
            if hint:
                directive, rest = directive._replace(text="elif"), rest[1:]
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
        names = (token.text for token in rest if token.kind == "name" and token.text != "defined")
        self._log.undefined_macros |= {name for name in names if name not in self._macros}
        if directive.text in ("if", "elif"):
            return evaluate(directive, rest, self._macros) != [0]
        name = _macro_name(directive, rest)
        if rest[1:]:
            raise rest[1].span.error(
                f"#{directive.text} takes one name; for more, write #if defined(A) && defined(B)"
            )
        return (name.text in self._macros) == (directive.text == "ifdef")

    def _directive(self, directive: Token, rest: list[Token], depth: int) -> None:
        self._flush()
        try:
            included = self._carry_out(directive, rest, depth)
        except SourceError as error:
            self._log.add(error)
            if directive.text == "define" and rest and rest[0].text not in self._macros:
                self._macros.spoil(rest[0])
            self._log.lacks_text |= directive.text not in _BRING_NO_TEXT
            return
        if included:
            # Comments on either side of a file's edge do not belong together.
            self._unexpanded.append(Token("blank", "", directive.span, True))
            self._file(included, depth + 1)
            self._unexpanded.append(Token("blank", "", directive.span, True))

    def _carry_out(self, directive: Token, rest: list[Token], depth: int) -> SourceFile | None:
        """Carry out a directive, and return the file that it includes, if any."""
        match directive.text:
            case "define":
                self._macros.define(_own_name(directive, rest), rest[1:])
            case "undef":
                self._macros.undefine(_own_name(directive, rest).text)
                if rest[1:]:
                    raise rest[1].span.error("#undef takes one name")
            case "include":
                return self._include(directive, rest, depth)
            case "error":
                raise directive.span.error(f"#error {_as_written(rest)}")
            case "pragma":
                if rest and rest[0].text == "once":
                    self._included_once.add(directive.span.file.path)
                elif rest and rest[0].text == "glslify":
                    return self._glslify(glslify.read_pragma(rest), depth)
            case "version":
                self._version(directive, rest)
            case "line":
                self._line(directive, rest)
            case "extension":
                # An extension's features are either built in, or reported where they are used.
                self._extensions.add(read_extension(directive, rest))
            case "[" if [token.text for token in rest] == ["compute", "]"]:
                pass  # it opens a compute shader that was written for Godot
            case other:
                hint = suggestion(other, PREPROCESSOR_DIRECTIVES)
                error = directive.span.error(f"unknown directive '#{other}'{hint}")
                spoils_groups = any(f"'{word}'" in hint for word in _CONDITIONALS)
                raise self._log.fatal(error) if spoils_groups else error
        return None

    def _version(self, directive: Token, rest: list[Token]) -> None:
        number, is_es = read_version(directive, rest)
        tokens = takewhile(lambda token: token is not directive, self._lexed[directive.span.file])
        before = "".join(token.text for token in tokens if token.kind not in TRIVIA)
        if before not in ("#", "#[compute]#"):
            raise directive.span.error("#version must come before all but comments")
        self._macros.predefine("__VERSION__", number)
        self._log.is_desktop = not is_es
        if not is_es:
            self._macros.undefine("GL_ES")

    def _line(self, directive: Token, rest: list[Token]) -> None:
        takes_names = any(name.startswith("GL_GOOGLE_") for name in self._extensions)
        numbers = rest[:-1] if takes_names and rest[1:] and rest[-1].kind == "string" else rest
        line, *file_number = evaluate(directive, numbers, self._macros, most=2)
        if min(line, *file_number, 0) < 0:
            raise directive.span.error("#line takes no negative number")
        self._macros.renumber(directive.span, line, next(iter(file_number), None))

    def _include(self, directive: Token, rest: list[Token], depth: int) -> SourceFile | None:
        rest, name = named_includes.split_name(rest)
        written = _as_written(rest)
        if len(written) < 3 or written[0] + written[-1] not in ('""', "<>"):
            raise directive.span.error('expected #include "file" or #include <file>')
        span = rest[0].span.through(rest[-1].span)
        self._count_include(span, depth)
        if name:
            path = self._loader.find_material(written[1:-1], span, relative=written[0] == '"')
            mentions.note(span, path)
            self._material(path, name, depth)
            return None
        if written[0] == "<" and (chunk := self._loader.three_chunk(written[1:-1], span)):
            return chunk
        path = self._loader.find(written[1:-1], span, relative=written[0] == '"')
        mentions.note(span, path)
        self._shared.get(span.file.path, []).append(path)
        if (file := self._unless_known(path)) and not named_includes.is_shared(path):
            self._plain_includes[file] = span
        return file

    def _unless_known(self, path: Path) -> SourceFile | None:
        """Load a file, unless this scope has it already, or can share another scope's reading."""
        if path in self._included_once:
            return None
        if not named_includes.is_shared(path):
            return self._loader.load(path, self._prefix)
        file = self._loader.load(path)
        if path not in self._shared:
            self._shared[path] = []
            return file
        self._included_once.add(path)
        for inner in self._shared[path]:
            self._unless_known(inner)
        self._output.append(glslify.edge(Span(file, 0, 0), "share"))
        return None

    def _material(self, path: Path, name: Token, depth: int) -> None:
        if mixing := self._unless_known(named_includes.MIXING):
            self._file(mixing, depth + 1)
            self._flush()
        outer = self._included_once, self._prefix
        self._included_once, self._prefix = set(), f"{self._prefix}{name.text}_"
        self._output.append(glslify.edge(name.span, "open", name.text))
        with self._macros.private(inherits=False):
            self._file(self._loader.load(path, self._prefix), depth + 1)
            self._flush()
        self._included_once, self._prefix = outer
        self._output.append(glslify.edge(name.span, "close", name.text))
        self._output += named_includes.calling_function(name)

    def _count_include(self, span: Span, depth: int) -> None:
        self._includes += 1
        if depth >= limits.INCLUDE_DEPTH:
            fault = f"includes nest more than {limits.INCLUDE_DEPTH} deep"
            raise self._log.fatal(span.error(f"{fault}; does a file include itself?"))
        if self._includes > limits.INCLUDES or self._tokens_read > limits.TOKENS:
            fault = f"more than {limits.INCLUDES:,} files or {limits.TOKENS:,} tokens are included"
            raise self._log.fatal(span.error(fault))

    def _glslify(self, pragma: glslify.Export | glslify.Require, depth: int) -> SourceFile | None:
        if isinstance(pragma, glslify.Export):
            self._exports[pragma.span.file] = pragma
            return None
        self._count_include(pragma.span, depth)
        file = self._loader.load(self._loader.find_module(pragma.path, pragma.span), self._prefix)
        if not pragma.name:
            return file
        # A module with bindings is read anew each time, since they may differ.
        key = (file, self._prefix, self._includes if pragma.bindings else None)
        if key not in self._modules:
            self._modules[key] = None
            self._modules[key] = self._module(file, pragma, depth)
        if self._modules[key] is None:
            raise pragma.span.error(f"'{pragma.path}' ends up requiring itself")
        self._output.append(glslify.edge(pragma.span, "name", self._modules[key], pragma.name))
        return None

    def _module(self, file: SourceFile, pragma: glslify.Require, depth: int) -> int:
        number, aliases = self._includes, []
        values = [(name, self._macros.expand(list(value))) for name, value in pragma.bindings]
        outer = self._included_once, self._shared
        self._included_once, self._shared = set(), {}
        with self._macros.private():
            for name, value in values:
                is_name = [token.kind for token in value] == ["name"]
                if is_name and value[0].text not in ("true", "false"):
                    aliases.append(f"{name.text}={value[0].text}")
                else:
                    self._macros.define(name, value)
            self._output.append(glslify.edge(pragma.span, "enter", *aliases))
            self._file(file, depth + 1)
            self._flush()
        self._included_once, self._shared = outer
        export = self._exports.get(file)
        words = (number, export.name) if export else (number,)
        self._output.append(glslify.edge((export or pragma).span, "leave", *words))
        return number


def _macro_name(directive: Token, rest: list[Token]) -> Token:
    if not rest or rest[0].kind != "name":
        raise directive.span.error(f"#{directive.text} needs a macro name")
    return rest[0]


def _own_name(directive: Token, rest: list[Token]) -> Token:
    name = _macro_name(directive, rest)
    if name.text.startswith("GL_") or name.text == "defined":
        message = f"'{name.text}' is reserved, and cannot be the subject of #{directive.text}"
        raise name.span.error(message)
    return name


def _as_written(tokens: list[Token]) -> str:
    return tokens[0].span.through(tokens[-1].span).text if tokens else ""
