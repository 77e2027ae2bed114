"""Spell a command for the user's shell."""

import os
import re
import shlex
from collections.abc import Iterable


def shell_line(words: Iterable[str]) -> str:
    return " ".join(map(_for_windows if os.name == "nt" else shlex.quote, words))


def _for_windows(word: str) -> str:
    """Put a word in double quotes for cmd and PowerShell, escaping what PowerShell expands."""
    if re.fullmatch(r"[\w+=:./\\-]+", word):
        return word
    escaped = re.sub("[$`\u201c-\u201e]", r"`\g<0>", word).replace('"', '""')
    return '"' + re.sub(r"\\+$", r"\g<0>\g<0>", escaped) + '"'
