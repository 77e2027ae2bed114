"""Define and expand preprocessor macros."""

import re
from bisect import bisect
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from shadergen.front import mentions
from shadergen.front.lexer import TRIVIA, Token, tokenize
from shadergen.front.log import Log
from shadergen.support import limits
from shadergen.support.spans import NOWHERE, SourceFile, Span

_PLACES = ("__LINE__", "__FILE__")


class Macro(NamedTuple):
    parameters: tuple[str, ...] | None
    body: tuple[Token, ...]
    # Its name in its definition.
    span: Span = NOWHERE

    def spelling(self) -> object:
        """Return what a redefinition must repeat: the parameters, tokens and spacing."""
        gaps = [not _touch(left, right) for left, right in pairwise(self.body)]
        return self.parameters, [token.text for token in self.body], gaps


class Macros:
    def __init__(self, log: Log) -> None:
        self.log = log
        self._macros: dict[str, Macro] = {}
        self._inherited: dict[str, Macro] = {}
        self._predefined: dict[str, Macro] = {}
        self._produced = 0
        self._line_breaks = cache(lambda file: [m.start() for m in re.finditer("\n", file.text)])
        # What `#line` adds to a file's real line numbers.
        self._line_shifts: dict[SourceFile, int] = {}
        self._file_numbers: dict[SourceFile, int] = {}

    def __contains__(self, name: str) -> bool:
        return name in self._macros or name in _PLACES

    def any_of(self, names: frozenset[str]) -> bool:
        return not self._macros.keys().isdisjoint(names) or not names.isdisjoint(_PLACES)

    @contextmanager
    def private(self, *, inherits: bool = True) -> Iterator[None]:
        """Open a scope that may redefine macros and leaks none. It always has the predefined."""
        outer = self._macros, self._inherited
        known = self._macros if inherits else self._predefined
        self._macros, self._inherited = dict(known), dict(known)
        try:
            yield
        finally:
            self._macros, self._inherited = outer

    def predefine(self, name: str, value: int) -> None:
        self._macros[name] = Macro(None, (Token("number", str(value), NOWHERE),))
        self._predefined.setdefault(name, self._macros[name])

    def spoil(self, name: Token) -> None:
        """Mark a macro whose definition was faulty, so that its uses report no errors."""
        self._macros[name.text] = Macro(None, (Token("broken", "", NOWHERE),))

    def undefine(self, name: str) -> None:
        self._macros.pop(name, None)

    def renumber(self, directive: Span, line: int, file_number: int | None) -> None:
        """Carry out `#line`: give this number to the line after the directive."""
        file = directive.file
        self._line_shifts[file] = line - (file.text.count("\n", 0, directive.start) + 2)
        self._file_numbers |= {} if file_number is None else {file: file_number}

    def define(self, name: Token, rest: list[Token]) -> None:
        parameters = None
        if rest and rest[0].text == "(" and _touch(name, rest[0]):
            parameters, rest = _parameter_list(name, rest)
        if rest and "##" in (rest[0].text, rest[-1].text):
            raise name.span.error("'##' needs a token on both sides")
        if parameters is None and len(rest) == 1 and rest[0].kind == "number":
            rest = [rest[0]._replace(alias=name.text)]
        macro, earlier = Macro(parameters, tuple(rest), name.span), self._macros.get(name.text)
        is_ours = earlier and earlier.body and earlier.body[0].span is NOWHERE
        is_ours = is_ours or earlier is self._inherited.get(name.text)
        if earlier and not is_ours and earlier.spelling() != macro.spelling():
            message = f"'{name.text}' is already defined differently; #undef it first"
            self.log.error(name.span, message)
        self._macros[name.text] = macro
        mentions.note(name.span, name.span, is_definition=True)

    def expand(self, tokens: list[Token], depth: int = 0) -> list[Token]:
        output: list[Token] = []
        pending = tokens[::-1]
        while pending:
            token = pending.pop()
            macro = self._macros.get(token.text)
            if macro is None or token.text in token.expanded_by:
                output.append(self._place(token) if token.text in _PLACES else token)
                continue
            if macro.parameters is not None and not _opens_arguments(pending):
                output.append(token)
                continue
            if max(depth, len(token.expanded_by)) >= limits.MACRO_DEPTH:
                raise token.span.error(f"macros nest more than {limits.MACRO_DEPTH} deep")
            mentions.note(token.span, macro.span)
            active, end = token.expanded_by, token.span
            arguments: dict[str, list[Token]] = {}
            if macro.parameters is not None:
                given, closing = take_arguments(token, pending)
                given = [] if given == [[]] and not macro.parameters else given
                if len(given) != (wanted := len(macro.parameters)):
                    message = f"macro '{token.text}' takes {wanted} argument(s), not {len(given)}"
                    self.log.error(token.span, message)
                    output.append(Token("broken", "", token.span))
                    continue
                arguments = dict(zip(macro.parameters, given, strict=True))
                active, end = active & closing.expanded_by, closing.span
                self._charge(token, sum(map(len, arguments.values())))
            # In the body, `__LINE__` is the last line of a call that spans several.
            use = token._replace(line_at=token.line_at or end.start)
            replacement = self._substitute(use, macro, arguments, active | {token.text}, depth)
            pending.extend(reversed(replacement))
        return output

    def _substitute(
        self,
        use: Token,
        macro: Macro,
        arguments: dict[str, list[Token]],
        active: frozenset[str],
        depth: int,
    ) -> list[Token]:
        result: list[Token] = []
        expanded: dict[str, list[Token]] = {}
        body = macro.body
        left_is_empty = True
        for index, token in enumerate(body):
            if token.text == "##":
                continue
            pastes_left = index > 0 and body[index - 1].text == "##"
            pastes_right = index + 1 < len(body) and body[index + 1].text == "##"
            if token.text not in arguments:
                definition = None if token.span is NOWHERE else token.span
                span = Span(use.span.file, use.span.start, use.span.end, definition)
                piece = [
                    Token(token.kind, token.text, span, False, active, token.alias, use.line_at)
                ]
            else:
                piece = arguments[token.text]
                if not (pastes_left or pastes_right):
                    if token.text not in expanded:
                        expanded[token.text] = self.expand(piece, depth + 1)
                    piece = expanded[token.text]
                piece = _mark(piece, active)
            self._charge(use, len(piece))
            if pastes_left and piece and not left_is_empty:
                piece = [_paste(result.pop(), piece[0], active), *piece[1:]]
            left_is_empty = not piece and (left_is_empty or not pastes_left)
            result += piece
        return result

    def _charge(self, use: Token, tokens: int) -> None:
        self._produced += tokens
        if self._produced > limits.TOKENS:
            raise use.span.error(f"macros expand to more than {limits.TOKENS:,} tokens")

    def _place(self, token: Token) -> Token:
        file = token.span.file
        if token.text == "__FILE__":
            return Token("number", str(self._file_numbers.get(file, 0)), token.span)
        line = bisect(self._line_breaks(file), token.line_at or token.span.start) + 1
        return Token("number", str(line + self._line_shifts.get(file, 0)), token.span)


def _touch(left: Token, right: Token) -> bool:
    return not left.span.file.text[left.span.end : right.span.start].replace("\\\n", "")


def _mark(tokens: list[Token], active: frozenset[str]) -> list[Token]:
    # Tokens share few distinct sets; sharing the unions too keeps memory flat.
    unions = {earlier: earlier | active for earlier in {token.expanded_by for token in tokens}}
    return [
        Token(t.kind, t.text, t.span, False, unions[t.expanded_by], t.alias, t.line_at)
        for t in tokens
    ]


def _parameter_list(name: Token, tokens: list[Token]) -> tuple[tuple[str, ...], list[Token]]:
    texts = [token.text for token in tokens]
    close = texts.index(")") if ")" in texts else 0
    names, commas = tokens[1:close:2], texts[2:close:2]
    parameters = tuple(token.text for token in names)
    if (
        not close
        or any(token.kind != "name" for token in names)
        or commas != [","] * (len(names) - 1)
        or len(set(parameters)) < len(parameters)
    ):
        raise name.span.error(f"the parameters of macro '{name.text}' must be distinct names")
    return parameters, tokens[close + 1 :]


def _opens_arguments(pending: list[Token]) -> bool:
    following = next((token for token in reversed(pending) if token.kind not in TRIVIA), None)
    return following is not None and following.text == "("


def take_arguments(use: Token, pending: list[Token]) -> tuple[list[list[Token]], Token]:
    """Pop a list in parentheses off the stack, and return its items and the closing ')'."""
    arguments: list[list[Token]] = [[]]
    depth = 0
    while pending:
        token = pending.pop()
        if token.kind in TRIVIA:
            continue
        depth += (token.text == "(") - (token.text == ")")
        if depth == 0:
            return arguments, token
        if depth == 1 and token.text == ",":
            arguments.append([])
        elif depth > 1 or token.text != "(":
            arguments[-1].append(token)
    raise use.span.error(f"the arguments of macro '{use.text}' are never closed with ')'")


def _paste(left: Token, right: Token, active: frozenset[str]) -> Token:
    text = left.text + right.text
    if len(text) > limits.TOKEN_LENGTH:
        raise left.span.error(f"'##' makes a token of more than {limits.TOKEN_LENGTH} characters")
    joined = [] if text.startswith(("//", "/*")) else tokenize(SourceFile(NOWHERE.file.path, text))
    if len(joined) != 1:
        raise left.span.error(f"'##' makes '{text}', which is not one token")
    return Token(joined[0].kind, text, left.span, False, active)
