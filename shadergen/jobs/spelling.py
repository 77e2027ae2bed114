"""Spell a request as a user would give it: on the command line, or in shadergen.toml."""

import json
import os
import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from shadergen.jobs.kinds import SPECIAL_SETTINGS
from shadergen.jobs.request import Request
from shadergen.support.paths import builtin_sources, display, relative, source_name
from shadergen.support.shells import shell_line
from shadergen.support.sizes import format_size


def source_word(path: Path, folder: Path | None = None) -> str:
    """Name a built-in, or give a path relative to `folder` or else to the current folder."""
    if path in builtin_sources().values():
        return source_name(path)
    word = relative(path, folder) if folder else display(path)
    return f"./{word}" if word.startswith("-") else word


def command_line(*words: str) -> str:
    return shell_line(["shadergen", *words])


def setting_flags(request: Request) -> list[str]:
    single = {"--size": _size(request), "--time": request.time, "--format": request.format}
    single |= {"--view": request.view, "--stage": request.checkpoint}
    single |= {f"--{name}": vars(request)[name] for name in SPECIAL_SETTINGS}
    pairs = [(flag, _word(value)) for flag, value in single.items() if value is not None]
    pairs += [("--set", f"{name}={_word(value)}") for name, value in request.parameters.items()]
    pairs += [("-D", f"{name}={_word(value)}") for name, value in request.options.items()]
    pairs += [("-I", str(folder)) for folder in request.include]
    return [word for pair in pairs for word in pair]


def case_table(name: str, source: Path, request: Request) -> str:
    entries = {
        "name": name,
        "source": source_word(source, request.project.folder),
        "size": _size(request),
        "time": request.time,
        "view": request.view,
        "stage": request.checkpoint,
        **{name: vars(request)[name] for name in SPECIAL_SETTINGS},
        "parameters": request.parameters or None,
        "options": request.options or None,
    }
    lines = (f"{key} = {_toml(value)}\n" for key, value in entries.items() if value is not None)
    return "[[case]]\n" + "".join(lines)


def _size(request: Request) -> str | int | None:
    return request.size if isinstance(request.size, str | int | None) else format_size(request.size)


def _word(value: object) -> str:
    if isinstance(value, Sequence) and not isinstance(value, str):
        return ",".join(map(_word, value))
    if isinstance(value, bool):
        return str(value).lower()
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def _toml(value: object) -> str:
    if isinstance(value, Mapping):
        keys = (key if re.fullmatch(r"\w+", key, re.ASCII) else _toml(key) for key in value)
        pairs = (f"{key} = {_toml(each)}" for key, each in zip(keys, value.values(), strict=True))
        return f"{{ {', '.join(pairs)} }}"
    if isinstance(value, str | os.PathLike):
        return json.dumps(str(value), ensure_ascii=False)
    return f"[{', '.join(map(_toml, value))}]" if isinstance(value, Sequence) else _word(value)
