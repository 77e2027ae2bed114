"""Complete sources, parameters and options when the user presses Tab in a shell."""

import warnings
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

import click

import shadergen
from shadergen.project.model import MESH_NAMES
from shadergen.support.errors import ShadergenError
from shadergen.support.paths import builtin_sources

if TYPE_CHECKING:
    from click.shell_completion import CompletionItem

    from shadergen.ir.program import Program

SHELLS = ("bash", "zsh", "fish")
files, folders = click.Path().shell_complete, click.Path(file_okay=False).shell_complete
_Completer = Callable[[click.Context, click.Parameter, str], list[str]]


def script(commands: click.Command, shell: str) -> str:
    from click.shell_completion import get_completion_class

    completer = get_completion_class(shell)
    assert completer
    return completer(commands, {}, "shadergen", "_SHADERGEN_COMPLETE").source()


def words(choices: Iterable[str]) -> _Completer:
    return lambda _context, _parameter, typed: [w for w in choices if w.startswith(typed)]


def _names_or_files(
    names: Callable[[], Iterable[str]],
) -> "Callable[[click.Context, click.Parameter, str], list[str] | list[CompletionItem]]":
    def complete(
        context: click.Context, parameter: click.Parameter, typed: str
    ) -> "list[str] | list[CompletionItem]":
        """Bash offers either our words or file names, so if a built-in matches we list both."""
        builtins = words(names())(context, parameter, typed)
        nearby = sorted(path.name for path in Path().glob("*") if path.name.startswith(typed))
        nearby = [name for name in nearby if not name.startswith(".")]
        return builtins + nearby if builtins else files(context, parameter, typed)

    return complete


source_names, mesh_names = _names_or_files(builtin_sources), _names_or_files(lambda: MESH_NAMES)


def _programs(context: click.Context) -> "list[Program]":
    given = context.params
    named = [given["source"]] if given.get("source") else given.get("sources") or context.args
    with suppress(ShadergenError), warnings.catch_warnings(action="ignore"):
        return shadergen.describe(named, include=given.get("include") or ())
    return []


def parameter_names(context: click.Context, parameter: click.Parameter, typed: str) -> list[str]:
    programs = _programs(context)
    names = {p.name for each in programs for p in each.parameters.values() if not p.role}
    names |= {name for each in programs for name in each.interface.arrays}
    return words(sorted(f"{name}=" for name in names))(context, parameter, typed)


def option_names(context: click.Context, parameter: click.Parameter, typed: str) -> list[str]:
    names = {f"{name}=" for each in _programs(context) for name in each.options}
    return words(sorted(names))(context, parameter, typed)


def case_names(context: click.Context, parameter: click.Parameter, typed: str) -> list[str]:
    from shadergen.golden.cases import list_cases
    from shadergen.project.file import find_project

    with suppress(ShadergenError):
        cases = list_cases(find_project(), context.params.get("sources") or context.args)
        return words(case.name for case in cases)(context, parameter, typed)
    return []
