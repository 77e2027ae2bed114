"""Read the directives in comments, such as `@range(0, 1)` and `@size 32`.

Comments also hold documentation tags, addresses and people's handles. So a word that is not in the
table is an error only if it looks like a directive in what follows it, or in where it stands.
"""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from shadergen.front.log import Log
from shadergen.front.syntax import Remark
from shadergen.ir.parameters import Range
from shadergen.support.errors import UsageError, close_names
from shadergen.support.formats import FORMATS, require_format
from shadergen.support.spans import Span
from shadergen.support.stages import FRAGMENT

# Where a directive belongs, in the words of a message.
SOURCE = "in a comment of its own"
UNIFORM = "beside or above a uniform"
FUNCTION = "above a function"
STATEMENT = "beside or above a statement"


class Rule(NamedTuple):
    place: str
    # What an editor says of it.
    about: str
    usage: str
    # Takes the argument's text, and raises ValueError if that is malformed.
    parse: Callable[[str], Any]
    # Whether it applies to its whole file when it is not in its place.
    may_cover_file: bool = False
    choices: tuple[str, ...] = ()


def _nothing(text: str) -> bool:
    if text:
        raise ValueError
    return True


def _matching(pattern: str) -> Callable[[str], str]:
    def parse(text: str) -> str:
        if not re.fullmatch(pattern, text):
            raise ValueError
        return text

    return parse


def _range(text: str) -> Range:
    numbers = [float(number) for number in text.split(",")]
    is_sound = len(numbers) in (2, 3) and all(map(math.isfinite, numbers))
    if not is_sound or numbers[0] > numbers[1] or min(numbers[2:], default=1) <= 0:
        raise ValueError
    return Range(*numbers)


def _numbered_name(text: str) -> tuple[float, str]:
    if not (match := re.fullmatch(r"(?:(\d{1,9})\.\s+)?([^(:=].*)", text)):
        raise ValueError
    return int(match[1]) if match[1] else math.inf, match[2]


def _binding(text: str) -> tuple[int, ...]:
    return tuple(map(int, _matching(r"\d\s+\d{1,3}")(text).split()))


def _threshold(text: str) -> float:
    if not 0 < (threshold := float(text or 0.5)) <= 1:
        raise ValueError
    return threshold


def _choice(name: str, about: str, *choices: str) -> Rule:
    usage = f"@{name}(one of {', '.join(choices)})"
    return Rule(UNIFORM, about, usage, _matching("|".join(choices)), choices=choices)


# A uniform's directives take their argument in parentheses. The others take the rest of the line.
# fmt: off
DIRECTIVES = {
    "range": Rule(UNIFORM, "The range of the slider. A value outside it gets a warning.",
        "@range(low, high) or @range(low, high, step), with numbers", _range),
    "limit": Rule(UNIFORM, "A value outside these limits is refused.",
        "@limit(low, high), with numbers", _range),
    "color": Rule(UNIFORM, "It is a colour, given as sRGB.", "@color alone", _nothing),
    "srgb": Rule(UNIFORM, "The sampler's results are decoded from sRGB.", "@srgb alone", _nothing),
    "filter": _choice("filter", "How the sampler is filtered.", "linear", "nearest", "mipmap"),
    "wrap": _choice("wrap", "What the sampler reads past an edge.", "repeat", "clamp", "mirror"),
    "bake": Rule(UNIFORM, "The sampler reads this field, unless it is set.",
        "@bake(a built-in or a file)", _matching(".+")),
    "pass": Rule(UNIFORM, "The sampler reads this picture, which is drawn in each frame.",
        "@pass(a picture's file)", _matching(".+")),
    "flip": Rule(UNIFORM, "v = 0 is the top of the sampler's image.", "@flip alone", _nothing),
    "keyboard": Rule(UNIFORM, "In a drop, the sampler reads the keys.",
        "@keyboard alone", _nothing),
    "instance": Rule(UNIFORM, "Each instance of the material has its own value.",
        "@instance alone", _nothing),
    "screen": Rule(UNIFORM, "The sampler reads the colour behind the material.",
        "@screen alone", _nothing),
    "depth": Rule(UNIFORM, "The sampler reads the distance to what is behind the material.",
        "@depth alone", _nothing),
    "double_sided": Rule(SOURCE, "Both sides of the material are drawn.",
        "@double_sided alone", _nothing),
    "additive": Rule(SOURCE, "The material adds its light to what is behind it.",
        "@additive alone", _nothing),
    "unshaded": Rule(SOURCE, "The material is not lit.", "@unshaded alone", _nothing),
    "alpha_test": Rule(SOURCE, "The material is cut away where its alpha is below the threshold.",
        "@alpha_test alone, or with a number above 0 and up to 1", _threshold),
    "size": Rule(SOURCE, "The default size.", "@size N, WxH or WxHxD", _matching(r"-?\d\S*")),
    "format": Rule(SOURCE, "The format of a field or a pass.",
        f"@format and one of {', '.join(FORMATS)}",
        lambda text: require_format(_matching(r"\w+")(text)), choices=tuple(FORMATS)),
    "bind": Rule(SOURCE, "Where a library's uniforms and textures are bound.",
        "@bind GROUP FIRST_BINDING, such as @bind 2 0", _binding),
    "fragment": Rule(SOURCE, "The source is a vertex shader, with this fragment shader.",
        "@fragment and the fragment shader's file", _matching(r"\S.*\.\w+")),
    "block": Rule(FUNCTION, "The function that computes a whole block of its results at once.",
        "@block and the block function's name", _matching(r"\w+")),
    "gradient": Rule(FUNCTION, "Declares NAMEGrad, which also gives the function's gradient.",
        "@gradient alone, or with the name of one that you wrote", _matching(r"\w*")),
    "iterations": Rule(FUNCTION, "Promises a bound on the function's loops.",
        "@iterations N", lambda text: int(_matching(r"\d{1,9}")(text))),
    "antialias": Rule(FUNCTION, "Whether detail that is finer than a pixel is faded.",
        "@antialias on or @antialias off", _matching("on|off"), True, ("on", "off")),
    "grid": Rule(FUNCTION, "The CPU twins get a function that fills an array with its samples.",
        "@grid alone, or with 2 or 3 for its coordinates", _matching("[23]?")),
    "internal": Rule(FUNCTION, "A library does not export it.", "@internal alone", _nothing),
    "stage": Rule(STATEMENT, "A checkpoint, which can be drawn in place of the result.",
        "@stage NAME or @stage 2. NAME", _numbered_name),
}
# fmt: on

# What engines call the same things, in lower case and without underscores.
_ENGINE_WORDS = {
    word: name
    for name, words in {
        "double_sided": "doublesided doubleside twosided culldisabled",
        "additive": "blendadd additiveblending",
        "unshaded": "unlit",
        "alpha_test": "alphatest alphascissor alphacut alphacutoff alphaclip cutout",
        "instance": "perinstance",
        "screen": "hintscreentexture screentexture",
        "depth": "hintdepthtexture depthtexture",
    }.items()
    for word in words.split()
}
# Doxygen's and JSDoc's tags and WGSL's attributes, which could be mistaken for directives.
_OTHER_TAGS = frozenset(
    """author authors copyright date default deprecated example external file interface interval
    license link note page param ref return returns see since site state storage todo type usage
    version align binding builtin group id location""".split()
)
_LINE = re.compile(r"[/!]?\s*(@([A-Za-z]\w*)(.*?))\s*")
_INLINE = re.compile(r"(?<![^\s)])@([A-Za-z]\w*)(\([^()]*\)?)?")
_PROSE = re.compile(r":\s+[A-Za-z]+\b|\s+[A-Za-z]+,?\s+[A-Za-z]+,?\s+\S|[.@'-]\w")


class Directive(NamedTuple):
    name: str
    value: Any
    span: Span


# The lines of some comments, and the directives that were taken out of them.
Reading = tuple[tuple[str, ...], list[Directive]]


class DirectiveReader:
    def __init__(self, log: Log) -> None:
        self._log = log
        # The lines that `finish` must leave alone.
        self.seen: set[Remark] = set()
        self.of_source: list[Directive] = []

    def lines(self, remarks: Sequence[Remark], place: str = SOURCE) -> Reading:
        """Split comments into their text and the directives that have a line to themselves."""
        lines: list[str] = []
        directives: list[Directive] = []
        for remark in remarks:
            directive = self._whole_line(remark, place) if "@" in remark.text else None
            if directive is None or DIRECTIVES[directive.name].place == UNIFORM:
                lines.append(remark.text)
            if directive is None:
                continue
            belongs = (rule := DIRECTIVES[directive.name]).place
            belongs = SOURCE if rule.may_cover_file and place != belongs else belongs
            if belongs in (SOURCE, place):
                (self.of_source if belongs == SOURCE else directives).append(directive)
            elif directive.name != "internal":  # Doxygen has an @internal too
                message = f"@{directive.name} does nothing here; it goes {belongs}"
                self._log.warn(directive.span, message)
        return tuple(lines), directives

    def uniform(self, above: Sequence[Remark], beside: Sequence[Remark]) -> tuple[Reading, str]:
        """Read a uniform's comments. Also return its label: the words among its directives."""
        own = [remark for remark in above if _opening_place(remark) == UNIFORM]
        label, directives = self.inline([*own, *beside])
        lines = self.lines([remark for remark in above if remark not in own], UNIFORM)[0]
        return (lines, directives), label

    def inline(self, remarks: Sequence[Remark]) -> tuple[str, list[Directive]]:
        """Return a uniform's label, and the directives among its words."""
        directives: list[Directive] = []
        words: list[str] = []
        for remark in remarks:
            if _opening_place(remark) not in (None, UNIFORM):
                words += self.lines([remark], UNIFORM)[0]
                continue
            self.seen.add(remark)
            text = remark.text
            for match in _INLINE.finditer(text):
                span, rule = _locate(remark, match[0]), DIRECTIVES.get(match[1])
                if rule is None:
                    self._refuse_if_meant(match[1], match[2] or "", span, UNIFORM)
                elif rule.place == UNIFORM:
                    directives += filter(None, [self._parse(match[1], match[2] or "", span)])
                    text = text.replace(match[0], " ", 1)
            words.append(text)
        return " ".join(" ".join(words).split()), directives

    def finish(self, remarks: Iterable[Remark]) -> None:
        """Read the comments that belong to no declaration or statement."""
        self.lines([remark for remark in remarks if remark not in self.seen])

    def _whole_line(self, remark: Remark, place: str) -> Directive | None:
        self.seen.add(remark)
        if not (match := _LINE.fullmatch(remark.text)):
            return None
        word, rest, span = match[2], match[3], _locate(remark, match[1])
        if (rule := DIRECTIVES.get(word)) is None:
            self._refuse_if_meant(word, rest, span, place)
            return None
        if rule.place == UNIFORM:  # it is misplaced, or only prose
            has_argument = rest.startswith("(") and ")" in rest
            return Directive(word, None, span) if has_argument or not rest else None
        if word == FRAGMENT.name and not _fits(rule, rest):  # WGSL has such an attribute
            return None
        if _PROSE.match(rest) and not _fits(rule, rest):
            return None
        return self._parse(word, rest, span)

    def _parse(self, name: str, written: str, span: Span) -> Directive | None:
        rule = DIRECTIVES[name]
        try:
            return Directive(name, rule.parse(_argument(rule, written)), span)
        except UsageError as error:
            self._log.error(span, str(error))
        except ValueError:
            bare = written.strip("():= \t")
            is_misplaced = rule.place != UNIFORM and bare and _fits(rule, f" {bare}")
            usage = f"@{name} {bare}" if is_misplaced else rule.usage
            self._log.error(span, f"malformed @{name}; write {usage}")
        return None

    def _refuse_if_meant(self, word: str, rest: str, span: Span, place: str) -> None:
        if word.lower() in _OTHER_TAGS:
            return
        here = {name: rule for name, rule in DIRECTIVES.items() if rule.place in (place, SOURCE)}
        is_call = rest.startswith("(")
        meant = [
            name
            for name in close_names(word.lower(), DIRECTIVES if is_call else here, cutoff=0.75)
            if is_call or _fits(DIRECTIVES[name], rest)
        ]
        # A hyphen or a space in place of an underscore leaves some of the name in `rest`.
        letters = re.sub(r"[-_\s\d.]", "", (word if is_call else word + rest).lower())
        if known := _ENGINE_WORDS.get(letters):
            meant.insert(0, known)
        # No documentation tag is followed by a format or a size.
        meant += ["format"] * (rest.strip() in FORMATS)
        meant += ["size"] * bool(re.fullmatch(r"\s+[1-9]\d*(x\d+){1,2}", rest))
        if meant:
            self._log.error(span, f"unknown directive '@{word}'; did you mean '@{meant[0]}'?")
        elif is_call and place == UNIFORM:
            known = ", ".join(f"@{name}" for name, rule in here.items() if rule.place == UNIFORM)
            self._log.error(span, f"unknown directive '@{word}'; a uniform takes {known}")


def _opening_place(remark: Remark) -> str | None:
    """If the line starts with a directive, return where that directive belongs."""
    match = _LINE.fullmatch(remark.text)
    return DIRECTIVES[match[2]].place if match and match[2] in DIRECTIVES else None


def _argument(rule: Rule, written: str) -> str:
    form = r"\((.*)\)|" if rule.place == UNIFORM else r"\s+(.*)|"
    if not (match := re.fullmatch(form, written)):
        raise ValueError
    return (match[1] or "").strip()


def _fits(rule: Rule, written: str) -> bool:
    with suppress(ValueError, UsageError):
        rule.parse(_argument(rule, written))
        return True
    return False


def _locate(remark: Remark, text: str) -> Span:
    file, start, end, _ = remark.span
    found = file.text.find(text, start, end)
    return remark.span if found < 0 else Span(file, found, found + len(text))
