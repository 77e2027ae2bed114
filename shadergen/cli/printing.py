"""Print what the API returns, for a terminal and as GitHub Actions annotations."""

from __future__ import annotations

import json
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click import echo

from shadergen.support.diagnostics import Diagnostic
from shadergen.support.errors import (
    MissingToolError,
    NotExecutedError,
    ShadergenError,
    ShaderWarning,
)
from shadergen.support.paths import display

if TYPE_CHECKING:
    from shadergen import BuiltShader, Cost, DroppedFile, Finding, Flipbook, Report, Result, Written
    from shadergen.ir.parameters import Parameter
    from shadergen.ir.program import Program
    from shadergen.ir.tree import Memory, Port
    from shadergen.textures.arrays import Arrays


def built(shaders: Sequence[BuiltShader]) -> None:
    for each in shaders:
        validation = f"validation not run: {each.not_validated}" if each.not_validated else "valid"
        echo(f"{display(each.path)}: {'out of date' if each.difference else validation}")
        echo(each.difference, nl=False)
        if each.difference:
            advice = Diagnostic("error", "Run `shadergen build`, and commit.")
            annotate(advice, "Out of date", each.path)


def baked(written: Written) -> None:
    echo(f"wrote {display(written.path)}" + (f"; {written.loss}" if written.loss else ""))


def rendered(output: str, grid: Flipbook | None) -> None:
    about = grid and f": {grid.frames} frames in {grid.columns} columns and {grid.rows} rows"
    echo(f"wrote {output}{about or ''}")


def ran(output: str, arrays: Arrays) -> None:
    shapes = (f"{name} {list(each.shape)}" if each.shape else name for name, each in arrays.items())
    echo(f"wrote {output}: {', '.join(shapes)}")


def dropped(files: Sequence[DroppedFile]) -> None:
    notes = {
        "kept": "kept {}, which you have edited; --force restores it",
        "blocked": "did not update {}, which you wrote or edited; --force overwrites it",
    }
    for file in files:
        if file.status != "unchanged":
            line = notes.get(file.status, "wrote {}").format(display(file.path))
            echo(line, err=file.status in notes)
    if unchanged := sum(file.status == "unchanged" for file in files):
        echo(f"{unchanged} up to date")


def fault(error: Exception) -> None:
    is_curable = isinstance(error, MissingToolError) and not isinstance(error, NotExecutedError)
    hint = "; `shadergen doctor` says how to get it" * is_curable
    plain = (Diagnostic("error", str(error)),)
    for diagnostic in error.diagnostics if isinstance(error, ShadergenError) else plain:
        echo(f"{diagnostic}{hint}", err=True)
        annotate(diagnostic, "shadergen")


def warning(message: object, *_: object, **__: object) -> None:
    plain = Diagnostic("warning", str(message))
    diagnostic = message.diagnostic if isinstance(message, ShaderWarning) else plain
    echo(diagnostic, err=True)
    annotate(diagnostic, "shadergen")


@contextmanager
def progress(label: str) -> Iterator[Callable[[float], None]]:
    """Yield a callback that shows a progress bar for work that takes more than one step."""
    with ExitStack() as stack:
        bars: list[Any] = []

        def advance(share: float) -> None:
            if not bars and share < 1 and sys.stderr.isatty():
                bar = click.progressbar(length=1000, label=label, file=sys.stderr)
                bars.append(stack.enter_context(bar))
            if bars:
                bars[0].update(round(1000 * share) - bars[0].pos)
            if share == 1:
                bars.clear()
                stack.close()

        yield advance


def report(report: Report) -> None:
    from shadergen.golden.results import UNUSED_ADVICE

    echo(report.table() + "\n")
    # The same fault on several targets is printed once.
    faults: dict[tuple[str, str], list[Result]] = {}
    for result in report.results:
        if result.message:
            faults.setdefault((result.case, result.message), []).append(result)
    for (case, message), results in faults.items():
        title = f"{case} on {', '.join(result.target for result in results)}"
        echo(f"{title}:\n{message}\n{results[0].advice}: {results[0].command}\n")
        for diagnostic in results[0].diagnostics or [Diagnostic("error", message)]:
            annotate(diagnostic, title, results[0].source)
    images = [path for result in report.results for path in result.images]
    if images:
        kind = "expected, actual and diff images" if images[0].suffix == ".png" else "actual arrays"
        echo(f"{kind}: {display(images[0].parent)}")
    for path in report.updated:
        echo(f"wrote {display(path)}")
    if report.page:
        echo(f"report: {display(report.page)}")
    for path in report.libraries:
        echo(f"not run, since it has no entry point: {display(path)}")
    for path in report.unused:
        echo(f"unused golden: {display(path)}; {UNUSED_ADVICE}")
        annotate(Diagnostic("error", UNUSED_ADVICE), "Unused golden", path)
    for target, driver in report.drivers.items():
        echo(f"{target}: {driver}")
    summary = f"{report.count('passed')} passed, {report.count('failed')} failed"
    summary += f", {len(report.unused)} unused golden(s)" * bool(report.unused)
    if missing := report.count("not run"):
        summary += f", {missing} not run; `shadergen doctor` says what is missing"
    echo(summary)


def costs(costs: Sequence[Cost], *, as_json: bool) -> None:
    if as_json:
        echo(json.dumps(list(map(asdict, costs)), indent=2))
        return
    line = "{:<14}{:>13}{:>11}{:>8}   {}".format
    echo(line("GPU", "instructions", "registers", "spills", "occupancy"))
    for each in costs:
        occupancy = f"{each.occupancy} of {each.full_occupancy}"
        echo(line(each.gpu, each.instructions, each.registers, each.spills, occupancy))
    echo("\nThese are the compilers' statistics, not times: a loop that stays rolled counts once.")


def programs(programs: Sequence[Program]) -> None:
    from shadergen.ir.camera import FOLLOWED

    for program in programs:
        size = "x".join(map(str, program.size))
        about = f", {size}" * program.can_run + f" {program.format}" * program.content.has_format
        if group := program.interface.workgroup_size:
            about = f", {'x'.join(map(str, group))} to a workgroup"
        echo(f"{program.name} ({program.content.noun}{about})")
        for line in program.header[:1]:
            echo(f"    {line.strip()}")
        for name, array in program.interface.arrays.items():
            echo(f"    --set {f'{name}=FILE.npy':<28} {_array_meaning(array)}")
        for parameter in program.parameters.values():
            if parameter.follows in FOLLOWED:
                meaning = f"{parameter.type}, by default the camera's {parameter.follows}"
                echo(f"    --set {f'{parameter.name}=NUMBERS':<28} {meaning}")
            elif not parameter.role:
                echo(f"    --set {_setting(parameter):<28} {_meaning(parameter)}".rstrip())
        for name, option in program.options.items():
            choices = "|".join(map(str, option.choices))
            default = option.default
            default = str(default).lower() if isinstance(default, bool) else default
            echo(f"    -D {f'{name}={default}':<31} {choices}".rstrip())
        for number, checkpoint in enumerate(program.checkpoint_names, start=1):
            echo(f"    --stage {number:<26} {checkpoint}")
        echo()


def _array_meaning(array: Port | Memory) -> str:
    from shadergen.ir.tree import Port

    type_ = array.variable.type
    if isinstance(array, Port):
        return f"attribute {type_}" + f", by default the mesh's {array.usual}" * bool(array.usual)
    access = [word for word in ("readonly", "writeonly") if word in array.qualifiers]
    if not array.layout:
        return " ".join([*access, array.format, type_.name])
    members = (f"{f.type.base} {f.name}{f.type.subscripts};" for f in array.layout.type.fields)
    return " ".join([*access, "buffer {", *members, "}"])


def _setting(parameter: Parameter) -> str:
    numbers = (f"{n:g}" if isinstance(n, float) else str(n).lower() for n in parameter.default)
    return f"{parameter.name}={','.join(numbers) or parameter.bake or 'FILE'}"


def _meaning(parameter: Parameter) -> str:
    bounds = parameter.range
    words = [parameter.label, bounds and f"({bounds.low:g} to {bounds.high:g})"]
    return " ".join(filter(None, words))


def findings(findings: Sequence[Finding]) -> None:
    for finding in findings:
        lacking = "no" if not finding.remedy else "optional" if finding.optional else "MISSING"
        echo(f"{'ok' if finding.works else lacking:<9}{finding.tool:<15}{finding.detail}")
        if finding.remedy:
            echo(f"{'':<24}It {finding.purpose}. To get it: {finding.remedy}.")
        if finding.note:
            echo(f"{'':<24}{finding.note}")


def annotate(diagnostic: Diagnostic, title: str, path: Path | None = None) -> None:
    """In GitHub Actions, annotate the diagnostic's line, or else the top of `path`."""
    if os.environ.get("GITHUB_ACTIONS") != "true":
        return
    properties, message = {}, diagnostic.message
    if place := diagnostic.place:
        path, message = place.path, str(diagnostic)
        properties = {"line": str(place.line), "col": str(place.column)}
    level = "notice" if diagnostic.severity == "note" else diagnostic.severity
    repository = Path(os.environ.get("GITHUB_WORKSPACE", ".")).resolve()
    if path and path.resolve().is_relative_to(repository):
        properties = {"file": path.resolve().relative_to(repository).as_posix(), **properties}
    listed = (f"{k}={_escape(v, ':,')}" for k, v in {**properties, "title": title}.items())
    echo(f"::{level} {','.join(listed)}::{_escape(message)}")


def _escape(text: str, also: str = "") -> str:
    return "".join(f"%{ord(c):02X}" if c in f"%\r\n{also}" else c for c in text)
