"""Follow Godot's preprocessor far enough to find a shader's includes and uniforms.

Godot preprocesses the files again when it runs them. But it blames any faulty directive on the
file's first `#`, so the usual faults are reported here.
"""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from shadergen.front.gdshader_project import RENDERERS, RESOURCES, UNIQUE_IDS, GodotProject
from shadergen.front.lexer import TRIVIA, Token, tokenize
from shadergen.front.loader import Loader
from shadergen.front.log import Log
from shadergen.front.macros import Macros
from shadergen.front.preprocessor_arguments import evaluate
from shadergen.support.errors import SourceError, suggestion
from shadergen.support.spans import SourceFile

_RENDERER_MACROS = ("RENDERER_COMPATIBILITY", "RENDERER_MOBILE", "RENDERER_FORWARD_PLUS")
_CONDITIONALS = ("if", "ifdef", "ifndef", "elif", "else", "endif")
_DIRECTIVES = (*_CONDITIONALS, "define", "undef", "include", "error", "pragma")
# A condition is a GDScript expression, which has these words for GLSL's symbols.
_WORDS = {"true": "1", "false": "0", "and": "&&", "or": "||", "not": "!"}
_DEEPEST_INCLUDE = 25


@dataclass(slots=True)
class _Conditional:
    opening: Token
    is_active: bool = False
    is_decided: bool = False
    had_else: bool = False


class GodotPreprocessor:
    def __init__(self, project: GodotProject, renderer: str, loader: Loader, log: Log) -> None:
        self._project, self._loader = project, loader
        self._macros = Macros(log)
        self._macros.predefine("CURRENT_RENDERER", RENDERERS.index(renderer))
        for value, name in enumerate(_RENDERER_MACROS):
            self._macros.predefine(name, value)
        self._open: list[Path] = []
        self._is_disabled = False
        # After a condition that only Godot can evaluate, every branch of its group is read. What
        # then looks like a fault may be none.
        self._is_guessing = False
        self.tokens: list[Token] = []
        # By the path that Godot knows each by, in which no link is followed.
        self.files: dict[Path, SourceFile] = {}
        self.ids: dict[str, Path] = {}

    def read(self, path: Path, file: SourceFile) -> None:
        self.files[path] = file
        self._open.append(path)
        groups: list[_Conditional] = []
        text: list[Token] = []
        for line in _lines(tokenize(file)):
            words = [token for token in line if token.kind not in TRIVIA]
            is_active = all(group.is_active for group in groups)
            if self._is_disabled or not words[1:] or words[0].text != "#":
                text += line if is_active else ()
                continue
            self.tokens += self._macros.expand(text)
            text, (_, directive, *rest) = [], words
            if directive.text in _CONDITIONALS:
                self._conditional(directive, rest, groups)
            elif directive.text == "include":
                self._include(directive, rest, is_active=is_active)
            elif is_active and not self._is_guessing:
                self._carry_out(directive, rest)
            elif is_active:
                with suppress(SourceError):
                    self._carry_out(directive, rest)
        if groups:
            opening = groups[-1].opening
            raise opening.span.error(f"this #{opening.text} is never closed with #endif")
        self.tokens += self._macros.expand(text)
        self._open.pop()

    def _conditional(self, directive: Token, rest: list[Token], groups: list[_Conditional]) -> None:
        if directive.text.startswith("if"):
            groups.append(_Conditional(directive, is_decided=not all(g.is_active for g in groups)))
        elif not groups:
            raise directive.span.error(f"#{directive.text} without #if")
        group, is_reached = groups[-1], all(outer.is_active for outer in groups[:-1])
        if rest and is_reached and directive.text in ("else", "endif"):
            raise rest[0].span.error(f"nothing but a comment may follow #{directive.text}")
        if directive.text == "endif":
            groups.pop()
            return
        if group.had_else:
            raise directive.span.error(f"#{directive.text} after #else")
        group.had_else = directive.text == "else"
        holds = not group.is_decided and (group.had_else or self._holds(directive, rest))
        group.is_active, group.is_decided = holds is not False, group.is_decided or bool(holds)
        self._is_guessing |= holds is None

    def _holds(self, directive: Token, rest: list[Token]) -> bool | None:
        """Evaluate a condition. Returns None if it has more than integers, such as a float."""
        if directive.text in ("ifdef", "ifndef"):
            if [token.kind for token in rest] != ["name"]:
                raise directive.span.error(f"#{directive.text} takes one macro's name")
            return (rest[0].text in self._macros) == (directive.text == "ifdef")
        if not rest:
            raise directive.span.error(f"#{directive.text} needs a condition")
        texts = ["", "", *(token.text for token in rest), ""]
        for n, token in enumerate(rest):
            is_asked_for = "defined" in texts[n : n + 3] or texts[n + 3] == "("
            is_known = token.text in self._macros or token.text in (*_WORDS, "PI", "TAU")
            if token.kind == "name" and not (is_asked_for or is_known or self._is_guessing):
                raise token.span.error(f"'{token.text}' is not defined; ask with #ifdef")
        with suppress(SourceError), self._macros.private():
            for word, meaning in _WORDS.items():
                name, *body = tokenize(SourceFile(directive.span.file.path, f"{word} {meaning}"))
                self._macros.define(name, body)
            return evaluate(directive, rest, self._macros) != [0]
        return None

    def _carry_out(self, directive: Token, rest: list[Token]) -> None:
        match directive.text, rest:
            case "define", [Token("name") as name, *body]:
                if name.text in self._macros:
                    raise name.span.error(f"'{name.text}' is already defined; #undef it first")
                self._macros.define(name, body)
            case "undef", [Token("name") as name]:
                self._macros.undefine(name.text)
            case (("define" | "undef"), _):
                raise directive.span.error(f"#{directive.text} needs a macro's name")
            case "pragma", [Token(text="disable_preprocessor")]:
                self._is_disabled = True
            case "pragma", _:
                raise directive.span.error("Godot's only pragma is disable_preprocessor")
            case "error", _:
                raise directive.span.error(directive.span.through([directive, *rest][-1].span).text)
            case other, _:
                hint = suggestion(other, _DIRECTIVES)
                raise directive.span.error(f"Godot has no directive '#{other}'{hint}")

    def _include(self, directive: Token, rest: list[Token], *, is_active: bool) -> None:
        if [token.kind for token in rest] != ["string"]:
            raise directive.span.error('expected #include "file.gdshaderinc"')
        name, span = rest[0].text[1:-1], rest[0].span
        # Godot decides again which branch counts, so none may point outside the project.
        if not is_active and name.startswith((RESOURCES, UNIQUE_IDS)) and ".." not in name:
            return
        path = self._project.place(name, self._open[-1].parent, span)
        if not is_active or (self._is_guessing and not path.exists()):
            return
        if path.suffix.lower() != ".gdshaderinc":
            raise span.error("Godot includes only .gdshaderinc files")
        if path in self._open:
            raise span.error(f"'{name}' ends up including itself")
        if len(self._open) > _DEEPEST_INCLUDE:
            raise span.error(f"includes nest more than {_DEEPEST_INCLUDE} deep")
        self.ids |= {name: path} if name.startswith(UNIQUE_IDS) else {}
        if path not in self.files:  # Godot includes each file once
            self.read(path, self._loader.load(self._project.require(path, span)))


def _lines(tokens: list[Token]) -> list[list[Token]]:
    lines: list[list[Token]] = []
    for token in tokens:
        if token.starts_line or not lines:
            lines.append([])
        lines[-1].append(token)
    return lines
