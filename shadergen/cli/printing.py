"""Print what the API returns."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from click import echo

from shadergen.files import display

if TYPE_CHECKING:
    from shadergen import BuiltShader, Finding, Report
    from shadergen.front.program import Program
    from shadergen.front.tree import Parameter


def built(shaders: Sequence[BuiltShader]) -> None:
    for each in shaders:
        validation = f"validation not run: {each.not_validated}" if each.not_validated else "valid"
        echo(f"{display(each.path)}: {'out of date' if each.difference else validation}")
        echo(each.difference, nl=False)


def report(report: Report) -> None:
    echo(report.table() + "\n")
    # The same fault on several targets is told once.
    faults: dict[tuple[str, str], list[str]] = {}
    for result in report.results:
        if result.message:
            faults.setdefault((result.case, result.message), []).append(result.target)
    for (case, message), targets in faults.items():
        echo(f"{case} on {', '.join(targets)}:\n{message}\n")
    images = [path for result in report.results for path in result.images]
    if images:
        echo(f"expected, actual and diff images: {display(images[0].parent)}")
    for path in report.updated:
        echo(f"wrote {display(path)}")
    for target, driver in report.drivers.items():
        echo(f"{target}: {driver}")
    summary = f"{report.count('passed')} passed, {report.count('failed')} failed"
    if missing := report.count("not run"):
        summary += f", {missing} not run; `shadergen doctor` says what is missing"
    echo(summary)


def programs(programs: Sequence[Program]) -> None:
    for program in programs:
        size = "x".join(map(str, program.size))
        kind = {"field": f"field, {size} {program.format}", "library": "library"}
        echo(f"{program.name} ({kind.get(program.kind, f'picture, {size}')})")
        for line in program.header[:1]:
            echo(f"    {line.strip()}")
        for parameter in program.parameters.values():
            if not parameter.role:
                echo(f"    --set {_setting(parameter):<28} {_meaning(parameter)}".rstrip())
        for name, option in program.options.items():
            choices = "|".join(map(str, option.choices))
            default = (
                str(option.default).lower() if isinstance(option.default, bool) else option.default
            )
            echo(f"    -D {f'{name}={default}':<31} {choices}".rstrip())
        echo()


def _setting(parameter: Parameter) -> str:
    numbers = (f"{n:g}" if isinstance(n, float) else str(n).lower() for n in parameter.default)
    return f"{parameter.name}={','.join(numbers) or parameter.bake or 'FILE'}"


def _meaning(parameter: Parameter) -> str:
    bounds = parameter.range
    return " ".join(
        filter(None, [parameter.label, bounds and f"({bounds.low:g} to {bounds.high:g})"])
    )


def findings(findings: Sequence[Finding]) -> None:
    for finding in findings:
        echo(f"{'ok' if finding.works else 'MISSING':<8}{finding.tool:<9}{finding.detail}")
        if not finding.works:
            echo(f"{'':<17}It {finding.purpose}. To get it: {finding.remedy}.")
