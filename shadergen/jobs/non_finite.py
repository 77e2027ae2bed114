"""Follow a NaN or an infinity back to the operation that made it, and say why it did."""

from __future__ import annotations

import warnings
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import takewhile

from shadergen.ir import nodes, tree
from shadergen.ir.constants import constant_value
from shadergen.ir.host_inputs import frame_at, time_of
from shadergen.ir.tree import Expr
from shadergen.ir.types import Value
from shadergen.jobs.census import take_census
from shadergen.jobs.devices import with_workarounds
from shadergen.jobs.execution import collect
from shadergen.jobs.job import Job
from shadergen.jobs.readings import Frame, spell_frames, spell_value
from shadergen.jobs.traces import (
    FINITE,
    FIRST,
    FIRST_FAULT,
    FIRST_NAN,
    INFINITE,
    LAST,
    NAN,
    Record,
    Tape,
    Tracer,
    can_trace,
    fault_of,
)
from shadergen.lower.tracing.fragments import is_varying
from shadergen.lower.tracing.sheet import QUESTIONS
from shadergen.lower.tracing.sites import Cell, cell_of, cells_read, is_users
from shadergen.support.diagnostics import Diagnostic
from shadergen.support.errors import ShadergenError
from shadergen.support.sizes import Size

_NOUNS = {NAN: "NaN", INFINITE: "infinity"}
# Each step back in time is a draw. After this many, the pixel's first fault is taken.
_MOST_DRAWS = 48


def explain(job: Job, at: Size, passes_seen: frozenset[str] = frozenset()) -> list[Diagnostic]:
    """Return notes on what makes this texel NaN or infinite, or none if it cannot be traced."""
    with suppress(ShadergenError), warnings.catch_warnings(action="ignore"):
        if can_trace(job.program):
            return _explained(Tracer(job, at, lines=()), passes_seen)
    return []


def _explained(tracer: Tracer, passes_seen: frozenset[str]) -> list[Diagnostic]:
    with tracer.tape() as tape:
        origins = origins_of_result(tape)
    return describe_origins(tracer, origins, passes_seen)


def describe_origins(
    tracer: Tracer, origins: Sequence[Record], passes_seen: frozenset[str] = frozenset()
) -> list[Diagnostic]:
    """Describe where the result's faults start. If that is in an untraced function, look inside."""
    for origin in origins:
        call = origin.site.cell.holder if origin.site.cell else None
        if isinstance(call, tree.Call) and call.callee in tracer.untraced:
            return _explained(tracer.opening(call.callee), passes_seen)
    return [note for each in origins for note in describe(tracer, each, passes_seen)]


def first_faults(tape: Tape) -> list[Record]:
    """Return the first NaN and the first infinity that the pixel computes."""
    answers = tape.ask(range(len(tape.sites)), range(FIRST_NAN, FIRST_FAULT + 1))
    return _earliest([each for both in answers for each in both if each])


def _earliest(records: Sequence[Record]) -> list[Record]:
    in_order = sorted(records, key=lambda each: each.time)
    found = (next((each for each in in_order if each.fault == fault), None) for fault in _NOUNS)
    return list(filter(None, found))


def origins_of_result(tape: Tape) -> list[Record]:
    """Return where the result's NaN was made, and the infinity that it is or that made it."""
    last = len(tape.sites) - 1
    ((result,),) = tape.ask(range(last, last + 1), range(LAST, LAST + 1))
    pending, origins = [result] if result and result.fault else [], []
    history, visits = _History(tape), dict[int, int]()
    while pending and history.draws < _MOST_DRAWS:
        pending.sort(key=lambda each: each.time)
        record = pending.pop()
        visits[id(record.site)] = visit = visits.get(id(record.site), 0) + 1
        # A site that is met again is in a loop that hands the fault on; go to where that began.
        record = history.start_of_run(record) if visit > 1 else record
        inputs = [each for each in history.inputs_of(record) if each.fault]
        if all(each.fault < record.fault for each in inputs):
            origins.append(record)
        worst = max((each.fault for each in inputs), default=FINITE)
        waiting = {each.time for each in pending}
        pending += (each for each in inputs if each.fault == worst and each.time not in waiting)
    return first_faults(tape) if pending else _earliest(origins)


class _History:
    """Finds the values that a record was computed from. It is asked about ever earlier times."""

    def __init__(self, tape: Tape) -> None:
        self._tape, self.draws = tape, 0
        self._numbers = {id(site): number for number, site in enumerate(tape.sites)}
        # A time, and each site's last value before then.
        self._until, self._last = -1, list[Record | None]()

    def start_of_run(self, record: Record) -> Record:
        """Go back through the site's values for as long as they have the same fault."""
        site, self.draws = self._numbers[id(record.site)], self.draws + 1
        before = range(FIRST, FIRST + record.number - 1)[-QUESTIONS:]
        (earlier,) = self._tape.ask(range(site, site + 1), before)
        alike = takewhile(lambda each: each.fault == record.fault, filter(None, earlier[::-1]))
        return [record, *alike][-1]

    def inputs_of(self, record: Record) -> Iterator[Record]:
        read = dict.fromkeys(cells_read(record.site, self._tape.opaque))
        sites = enumerate(self._tape.sites)
        writers = [n for n, site in sites if site.cell and any(map(site.cell.overlaps, read))]
        if not all(self._is_known(number, record.time) for number in writers):
            self._learn(record.time)
        latest = filter(None, (self._last[number] for number in writers))
        replaced: list[Cell] = []
        for each in sorted(latest, key=lambda each: -each.time):
            cell = each.site.cell
            assert cell
            wanted = (
                max(cell, one, key=lambda c: len(c.part)) for one in read if one.overlaps(cell)
            )
            if any(not any(later.contains(one) for later in replaced) for one in wanted):
                yield each
            replaced += [cell] * each.site.fills_cell

    def _is_known(self, number: int, time: int) -> bool:
        return time <= self._until and not ((last := self._last[number]) and last.time >= time)

    def _learn(self, time: int) -> None:
        self.draws += 1
        answers = self._tape.ask(range(len(self._tape.sites)), range(LAST, LAST + 1), time)
        self._until, self._last = time, [record for (record,) in answers]


def frames_of(record: Record, tape: Tape) -> tuple[Frame, ...]:
    frames, numbers = [], list(record.path)
    scope = record.site.scope
    while numbers:
        for loop in scope.loops[::-1][: len(numbers)]:
            frames.append(Frame(loop.place, turn=numbers.pop(0)))
        if not (numbers and (caller := tape.callers[numbers.pop(0)])):
            break
        frames.append(Frame(caller.span.place, scope.function))
        scope = caller.scope
    return tuple(frames)


def describe(
    tracer: Tracer, origin: Record, passes_seen: frozenset[str] = frozenset()
) -> list[Diagnostic]:
    """Return a note at the operation that made the fault, and notes on the pass it came from."""
    noun, expression = _NOUNS[origin.fault], origin.site.sources[0]
    if origin.site.is_ours:
        return [
            Diagnostic("note", f"{noun} is made in the code around the source, such as lighting")
        ]
    with tracer.tape(expression) as details:
        answers = details.ask(range(len(details.sites)), range(LAST, LAST + 1), origin.time + 1)
    records = [each for (each,) in answers if each]
    values = {each.site.sources[0]: each.value for each in records[1:]}
    culprit = _culprit(expression, origin.fault, values)
    span = next(filter(is_users, (culprit.span, origin.site.span)), origin.site.scope.span)
    sampler = next((each for each in culprit.operands if each.type.kind == "sampler"), None)
    if is_varying(culprit):
        message = f"{noun} comes from the vertex shader"
    elif sampler or cell_of(culprit):
        variable = nodes.root_variable(sampler or culprit)
        message = f"{noun} is read here" + (f" from '{variable.name}'" if variable else "")
    else:
        message = f"{noun} is first made here: {_spell_operation(culprit, values)}"
    frames = spell_frames(frames_of(records[0], details), span.place) if records else ""
    note = span.diagnostic("note", message + (f", {frames}" if frames else ""))
    return [note, *(_in_pass(tracer, sampler, origin.fault, passes_seen) if sampler else ())]


def _culprit(node: Expr, fault: int, values: Mapping[Expr, Value]) -> Expr:
    """Descend to the operation whose operands are all better than its result."""
    operands = node.operands
    if nodes.is_lazy(node):  # the other branch may have a value from an earlier turn
        test = values.get(operands[0], (True,))[0]
        operands = (operands[1 if test else -1],)
    for operand in operands:
        if operand in values and fault_of(values[operand]) >= fault:
            return _culprit(operand, fault, values)
    return node


def _spell_operation(node: Expr, values: Mapping[Expr, Value]) -> str:
    def spelt(operand: Expr) -> str:
        value = values.get(operand) or constant_value(operand)
        is_plain = operand.type.kind in ("scalar", "vector")
        return spell_value(value) if value and is_plain else f"a {operand.type}"

    *others, last = [*map(spelt, node.operands)] or ["nothing"]
    if isinstance(node, tree.Binary):
        return f"{others[0]} {node.operator} {last}"
    name = node.callee.name if isinstance(node, tree.Call) else nodes.detail(node) or node.type
    return f"{name} of {' and '.join(filter(None, (', '.join(others), last)))}"


def _in_pass(tracer: Tracer, sampler: Expr, fault: int, seen: frozenset[str]) -> list[Diagnostic]:
    """Explain the first frame in which the pass that a sampler reads has such a fault."""
    job, variable = tracer.job, nodes.root_variable(sampler)
    feeds = (u.parameter.feed for u in job.program.module.uniforms if u.variable is variable)
    feed = next(feeds, None)
    source = next((each for each in job.program.passes if feed and each.name == feed.name), None)
    if not source or source.name in seen or source.output.is_cube:
        return []
    shown = with_workarounds(replace(job.of_pass(source), is_watched=False))

    def first_texel(frame: int) -> Size | None:
        census = take_census([collect(shown.at(time_of(frame)))])
        return census.first if census.nans or fault == INFINITE else None

    frames = range(frame_at(job.time) + 1)
    frame = bisect_left(frames, True, hi=len(frames) - 1, key=lambda n: bool(first_texel(n)))
    if not (at := first_texel(frame)):
        return []
    start = f"the pass {source.name} first has it in frame {frame}, at {at[0]},{at[1]}"
    return [Diagnostic("note", start), *explain(shown.at(time_of(frame)), at, seen | {source.name})]
