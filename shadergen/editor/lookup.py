"""Find what a name at the cursor means, for hovers, definitions and the help with a call."""

import re
from collections.abc import Iterator, Sequence
from functools import cache, cached_property

from shadergen.editor import symbols
from shadergen.editor.indexing import spell_parameter
from shadergen.editor.symbols import Index, Symbol
from shadergen.editor.texts import Cursor, OpenCall, end_of_scope
from shadergen.front.directives import DIRECTIVES
from shadergen.ir import builtins
from shadergen.ir.stage_values import STAGE_VALUES
from shadergen.ir.types import NAMED, vector

_DECLARATION = re.compile(r"\b(\w+)[ \t]+([A-Za-z_]\w*)\s*(\[[^\]]*\])?\s*(?=[=;,)])")
_ALPHABETS = ("xyzw", "rgba")


@cache
def of_glsl() -> list[Symbol]:
    """Return GLSL's own functions, each overload by itself, and its variables."""
    found = [
        Symbol(v.name, symbols.VARIABLE, f"{v.type} {v.name}", type=v.type.name)
        for v in STAGE_VALUES
    ]
    for name in sorted(builtins.NAMES):
        for callee in builtins.overloads(name):
            taken = tuple(map(spell_parameter, callee.directions, callee.types))
            signature = f"{callee.returns} {name}({', '.join(taken)})"
            found.append(
                Symbol(name, symbols.FUNCTION, signature, "", None, callee.returns.name, taken)
            )
    return found


def directive(name: str) -> Symbol:
    rule = DIRECTIVES[name]
    return Symbol(
        name, symbols.KEYWORD, f"// @{name}", f"{rule.about}\nWrite {rule.usage}, {rule.place}."
    )


class Names:
    """The names that can be used at a cursor. The index may be of an earlier text."""

    def __init__(self, cursor: Cursor, index: Index, library: Sequence[Symbol]) -> None:
        self.cursor, self.index = cursor, index
        self._known = [*index.symbols[::-1], *library]

    @cached_property
    def visible(self) -> dict[str, list[Symbol]]:
        """By name, the innermost meaning, or all the overloads of a function."""
        found: dict[str, list[Symbol]] = {}
        path, line = self.cursor.path, self.cursor.line
        seen = [each for each in self._known if each.is_seen_from(path, line)]
        for each in (*self._just_declared(seen), *seen, *of_glsl()):
            meanings = found.setdefault(each.name, [])
            if not meanings or (meanings[0].kind == each.kind == symbols.FUNCTION):
                meanings.append(each)
        return found

    def _just_declared(self, seen: list[Symbol]) -> Iterator[Symbol]:
        """Yield the variables that the text declares in code which the parser has had to skip."""
        cursor = self.cursor
        types = {*NAMED, *(each.name for each in self._known if each.kind == symbols.STRUCT)}
        indexed = {
            (each.name, each.type.partition("[")[0])
            for each in seen
            if each.is_local or not each.include
        }
        for match in reversed(list(_DECLARATION.finditer(cursor.code, 0, cursor.offset))):
            type_, name, sizes = match.groups("")
            is_new = type_ in types and (name, type_) not in indexed
            if is_new and end_of_scope(cursor.code, match.end()) >= cursor.offset:
                yield Symbol(name, symbols.VARIABLE, f"{type_} {name}{sizes}", type=type_ + sizes)

    def members(self, steps: Sequence[str]) -> list[Symbol]:
        """Return the fields or the components of what `Cursor.receiver` describes."""
        return self._members_of(self._type_of(steps))

    def _type_of(self, steps: Sequence[str]) -> str:
        first, *rest = steps
        # Without the arguments' types, any overload's result may be meant; the widest has them all.
        types = [first] if first in NAMED else [each.type for each in self.visible.get(first, ())]
        type_ = max(types, key=lambda name: NAMED[name].size if name in NAMED else 5, default="")
        for step in rest:
            if step == "[":
                item = NAMED[type_].item if type_ in NAMED else None
                type_ = item.name if item else re.sub(r"\[[^\]]*\]", "", type_, count=1)
            elif step != "(" and type_ in NAMED:
                type_ = vector(NAMED[type_].scalar or "float", min(max(len(step), 1), 4)).name
            elif step != "(":
                type_ = next(
                    (each.type for each in self._members_of(type_) if each.name == step), ""
                )
        return type_

    def _members_of(self, name: str) -> list[Symbol]:
        if "[" in name:
            return [Symbol("length", symbols.FUNCTION, "int length()", type="int")]
        if name not in NAMED:
            fields = (each for each in self._known if name and each.parent == name)
            return list({each.name: each for each in reversed(list(fields))}.values())
        type_ = NAMED[name]
        starts = [letters[: type_.rows] for letters in _ALPHABETS if type_.kind == "vector"]
        picks = [*"".join(starts), *(each[:n] for each in starts for n in range(2, len(each) + 1))]
        typed = ((pick, vector(type_.scalar, len(pick)).name) for pick in picks)
        return [Symbol(pick, symbols.FIELD, f"{own} {pick}", type=own) for pick, own in typed]

    def meant(self) -> list[Symbol]:
        """Return what the word at the cursor means: as it was checked, or else by its name."""
        cursor, word = self.cursor, self.cursor.word
        if checked := list(dict.fromkeys(self.index.at(cursor.path, cursor.line, cursor.column))):
            return [self._as_listed(each) for each in checked]
        if cursor.is_hidden:
            is_marked = cursor.before.removesuffix(cursor.prefix).endswith("@")
            return [directive(word)] if is_marked and word in DIRECTIVES else []
        if (steps := cursor.receiver()) is not None:
            fields = [each for each in self.members(steps) if each.name == word]
            is_swizzle = self._type_of(steps) in NAMED and re.fullmatch("[xyzwrgbastpq]{1,4}", word)
            swizzle = Symbol(word, symbols.FIELD, f"{self._type_of([*steps, word])} {word}")
            return [swizzle] if is_swizzle else fields
        return self.visible.get(word, [])

    def likeliest(self, call: OpenCall, forms: Sequence[Symbol]) -> int:
        """Return which overload a call was checked to mean, or else fits its first argument."""
        cursor = self.cursor
        line = cursor.code.count("\n", 0, call.offset) + 1
        column = call.offset - cursor.code.rfind("\n", 0, call.offset)
        checked = {each.signature for each in self.index.at(cursor.path, line, column)}
        first = re.match(r"\w+\s*\(\s*([\w.]*)", cursor.code[call.offset : cursor.offset])
        *steps, last = first[1].split(".") if first else [""]
        given = self.members(steps) if steps else self.visible.get(last, [])
        types = {last, *(each.type for each in given if each.name == last)}

        def fit(number: int) -> tuple[bool, ...]:
            form = forms[number]
            takes_it = form.parameters[0].split()[0] in types
            return len(form.parameters) > call.argument, form.signature in checked, takes_it

        return max(range(len(forms)), key=lambda n: (*fit(n), -len(forms[n].parameters)))

    def _as_listed(self, symbol: Symbol) -> Symbol:
        """The library's own list has the comments of a function's shorter forms."""
        same = (e for e in self._known if e.include and e.signature == symbol.signature)
        return next(same, symbol) if symbol.include else symbol


def describe(meanings: Sequence[Symbol], *, has_signatures: bool = True) -> str:
    """Return Markdown for a symbol, or for the overloads of a function."""
    first, signatures = meanings[0], "\n".join(dict.fromkeys(each.signature for each in meanings))
    fence = "`" * (3 + max(map(len, re.findall("`+", signatures)), default=0))
    comment = next((each.comment for each in meanings if each.comment), "")
    # A comment is the user's text, in which only the backticks are meant as Markdown.
    pieces = comment.split("`")
    pieces[::2] = [re.sub(r"[\\*<]|\](?=[(\[:])", r"\\\g<0>", piece) for piece in pieces[::2]]
    facts = re.sub(r"\s(Range|Period|Cost):", r"\n\n\1:", "`".join(pieces))
    parts = [f"{fence}glsl\n{signatures}\n{fence}" * has_signatures, facts]
    return "\n\n".join(filter(None, [*parts, first.include and f"`#include <{first.include}>`"]))
