"""Read a text that may not parse, as far as an editor needs to around the cursor."""

import re
import string
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

_HIDDEN = re.compile(r"//[^\n]*|/\*.*?(?:\*/|\Z)|\{#.*?#\}|\{%.*?%\}|\{\{ .*? \}\}", re.DOTALL)
_PUNCTUATION = re.compile(r"[(){};]")
_WORD = string.ascii_letters + string.digits + "_"


def only_code(text: str) -> str:
    """Replace comments and Jinja's tags by spaces, so that offsets and lines stay the same."""
    return _HIDDEN.sub(lambda m: "\n".join(" " * len(line) for line in m[0].split("\n")), text)


def end_of_scope(code: str, offset: int, *, is_header: bool = False) -> int:
    """Return where the block around an offset ends.

    In parentheses, or with `is_header`, it is the block or the statement that follows.
    """
    braces = parentheses = 0
    for match in _PUNCTUATION.finditer(code, offset):
        mark = match[0]
        braces += (mark == "{") - (mark == "}")
        parentheses += (mark == "(") - (mark == ")")
        if parentheses < 0:
            is_header, parentheses = True, 0
        is_last = is_header and not braces and (mark == "}" or (mark == ";" and not parentheses))
        if braces < 0 or is_last:
            return match.start()
    return len(code)


class OpenCall(NamedTuple):
    name: str
    offset: int
    # Which argument is being written, from 0.
    argument: int


class Cursor:
    """A place in a file's text. The line and the column count from 1, as a `Place`'s do."""

    def __init__(self, path: Path, text: str, line: int, column: int) -> None:
        self.path, self.text, self.line, self.column = path, text, line, column
        lines = text.split("\n")
        self.whole_line = lines[line - 1]
        self.before = self.whole_line[: column - 1]
        self.offset = sum(map(len, lines[: line - 1])) + line - 1 + len(self.before)

    @cached_property
    def code(self) -> str:
        return only_code(self.text)

    @cached_property
    def is_hidden(self) -> bool:
        """True in a comment, or in one of Jinja's tags."""
        last = self.text[: self.offset] + "x" + self.text[self.offset :]
        return only_code(last)[self.offset] == " "

    @cached_property
    def prefix(self) -> str:
        """The part of a word that stands before the cursor."""
        return self.before[len(self.before.rstrip(_WORD)) :]

    @property
    def word(self) -> str:
        after = self.whole_line[len(self.before) :]
        return self.prefix + after[: len(after) - len(after.lstrip(_WORD))]

    def receiver(self) -> list[str] | None:
        """After `lights[n].colour.`, return `lights`, `[` and `colour`; a call's step is `(`."""
        code, steps = self.code[: self.offset - len(self.prefix)].rstrip(), list[str]()
        if not code.endswith("."):
            return None
        while code.endswith((".", "(", "[")) or not steps:
            code = code[:-1].rstrip()
            if code.endswith((")", "]")):
                code = code[: _opening(code) + 1]
                steps.append(code[-1:])
                continue
            name = code[len(code.rstrip(_WORD)) :]
            steps.append(name)
            if not (code := code.removesuffix(name).rstrip()).endswith("."):
                break
        return steps[::-1]

    def open_call(self) -> OpenCall | None:
        """Return the innermost call whose arguments the cursor is in."""
        depth = commas = 0
        for offset in reversed(range(self.offset)):
            if (mark := self.code[offset]) in ";{}":
                break
            commas += mark == "," and not depth
            depth += (mark in ")]") - (mark in "([")
            if depth < 0:
                before = self.code[:offset].rstrip()
                name = before[len(before.rstrip(_WORD)) :]
                if mark == "(" and name.isidentifier():
                    return OpenCall(name, len(before) - len(name), commas)
                depth = commas = 0
        return None


def _opening(code: str) -> int:
    """Return the offset of the bracket that the last character closes, or -1."""
    depth = 0
    for offset in reversed(range(len(code))):
        depth += (code[offset] in ")]") - (code[offset] in "([")
        if not depth:
            return offset
    return -1
