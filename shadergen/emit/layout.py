"""Plain text layout: comments and long lines."""

import re
from collections.abc import Iterable

LINE_WIDTH = 100


def comment(text: str, mark: str = "//") -> str:
    """One line of comment that nothing in `text` can break out of."""
    if not text.isprintable():
        text = "".join(c if c.isprintable() or c == "\t" else " " for c in text)
    # Hosts such as three.js look for includes with a pattern that knows nothing of comments.
    text = text.replace("#include", "# include").replace("??/", "?? /").rstrip("\\ \t")
    # GDScript gives `#region` a meaning.
    return mark + " " * (mark == "#" and text[:1].isalpha()) + text


def comments(lines: Iterable[str], mark: str = "//") -> list[str]:
    return [comment(line, mark) for line in lines]


def wrap(line: str, margin: str, indent: str) -> list[str]:
    """Break a line of code after commas or before operators, as far out as will fit."""
    room = LINE_WIDTH - len(margin.expandtabs(4))
    if len(line) <= room:
        return [margin + line]
    breaks = []
    depth = 0
    for match in re.finditer(r"[()\[\]]|[,;] | (?=(?:[-+*/?:|^]|&&|\|\||and|or) )", line):
        depth += (match[0] in "([") - (match[0] in ")]")
        if match[0].endswith(" "):
            binding = 0 if match[0] != " " else 2 if line[match.end()] in "*/" else 1
            breaks.append((match.end(), 3 * depth + binding))
    lines: list[str] = []
    start = first = 0
    while len(line) - start > room and first < len(breaks):
        last = first
        while last + 1 < len(breaks) and breaks[last + 1][0] - start <= room:
            last += 1
        fitting = [n for n in range(first, last + 1) if breaks[n][0] - start > room // 3] or [last]
        best = min(reversed(fitting), key=lambda n: breaks[n][1])
        lines.append(line[start : breaks[best][0]].rstrip())
        start, first = breaks[best][0], best + 1
        room = LINE_WIDTH - len((margin + indent).expandtabs(4))
    return [margin + indent * bool(n) + text for n, text in enumerate([*lines, line[start:]])]
