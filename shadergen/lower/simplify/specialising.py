"""Fit the noise library to the constants that it is called with, as a person would by hand.

    perlin(p, ivec2(0), seed)    ->    perlin(p, seed)        a copy with no period to wrap by

A shader's own compiler folds constants and inlines well, so there only the constants that switch
code off are used. A CPU's compiler may not, so a twin's copies take all constants, and the
library's helpers are inlined. The user's own functions keep their shape. The module must be pruned.
"""

import math
import re
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import ClassVar

from shadergen.analysis.effects import Effects
from shadergen.analysis.origins import is_in_noise_library, is_library_noise
from shadergen.ir import nodes, tree
from shadergen.ir.arithmetic import float_text
from shadergen.ir.constants import constant_value
from shadergen.ir.naming import joined
from shadergen.ir.signatures import Copies, forwarded_to, replace_functions, with_signature
from shadergen.ir.traversal import (
    clone,
    find,
    find_everywhere,
    function_expressions,
    rewrite_function,
    with_body,
)
from shadergen.ir.tree import Callee, Expr, Function, Module
from shadergen.ir.types import FLOAT, INT
from shadergen.lower.simplify import rules
from shadergen.lower.simplify.propagation import Inlined, Policy, can_be_inlined, propagate
from shadergen.lower.simplify.prune import prune
from shadergen.lower.simplify.temporaries import tidied

_TINY_NODES, _SMALL_NODES, _NOISE_NODES = 20, 40, 100
# Past this, further copies of a function are made only for constants that switch code off.
_MOST_COPIES = 4
# A library with more exports than this, such as all the noises, is kept short: a shader gets no
# copies, and a twin calls each whole noise in place of inlining it.
_MANY_EXPORTS = 32

# The constant arguments of a call, by position.
Fixed = dict[int, Expr]


def specialise_library(module: Module, *, for_cpu: bool = False) -> Module:
    """Specialise the library's functions. With `for_cpu`, the module must be all scalars."""
    is_large = len(module.roots) > _MANY_EXPORTS
    if not for_cpu and (is_large or not any(map(is_library_noise, module.functions))):
        return module
    specialiser = (_ForCpu if for_cpu else _ForShaders)(module, is_large)
    for callee in module.by_callee:
        if callee in module.roots or not is_library_noise(specialiser.copies.originals[callee]):
            specialiser.copy(callee, {})
    for call in find_everywhere(replace(module, declarations=(*module.globals,)), tree.Call):
        specialiser.copy(call.callee, {})
    module = prune(specialiser.copies.placed_in(module, keeps=lambda _: False))
    return _name_copies(_merge_forwarders(module, set(specialiser.settings)), specialiser.settings)


def _size(function: Function) -> float:
    return math.inf if find(function, tree.Loop) else len(function_expressions(function))


def _spelt(constant: Expr) -> str:
    if isinstance(constant, tree.Name):
        return constant.variable.name
    number = (constant_value(constant) or (0,))[0]
    return float_text(number) if isinstance(number, float) else str(number).lower()


def _switches_code_off(position: int, constant: Expr) -> bool:
    """True for no period, no rotation or the like, and for one of the library's named choices."""
    if (named := nodes.variable_of(constant)) and is_in_noise_library(named.span):
        return constant.type is INT
    is_setting = constant.type.scalar == "int" or constant.type is FLOAT
    return position > 0 and is_setting and rules.is_all(constant, 0)


class _Specialiser(ABC):
    is_thorough: ClassVar[bool]
    # For the library's code, and for the user's.
    rule_sets: ClassVar[tuple[Sequence[rules.Rule], Sequence[rules.Rule]]]

    def __init__(self, module: Module, is_large: bool) -> None:
        self.copies = Copies(module)
        # For each copy, the text of its constants by their parameters' names.
        self.settings: dict[Callee, dict[str, str]] = {}
        self._roots, self._is_large, self._effects = module.roots, is_large, Effects(module)

    @abstractmethod
    def call(self, call: tree.Call, has_room: bool, in_library: bool) -> Expr | Inlined: ...

    def constants(self, call: tree.Call) -> Fixed:
        if not is_in_noise_library(call.callee.span) or call.callee not in self.copies.originals:
            return {}
        return {n: each for n, each in enumerate(call.operands) if constant_value(each)}

    def redirected(self, call: tree.Call, fixed: Fixed) -> tree.Call:
        callee = self.copy(call.callee, fixed).callee
        rest = tuple(each for n, each in enumerate(call.operands) if n not in fixed)
        return replace(call, operands=rest, callee=callee) if fixed else call

    def copy(self, callee: Callee, fixed: Fixed) -> Function:
        return self.copies.find(callee, _key(fixed), partial(self._make, fixed=fixed))

    def _make(self, function: Function, fixed: Fixed) -> Function:
        in_library = is_library_noise(function)
        if fixed:
            given = {function.parameters[n]: constant for n, constant in fixed.items()}
            own = {p: nodes.temporary(p.name, p.type) for p in given}
            starts = (tree.Declare(own[p], constant) for p, constant in given.items())
            body = (*starts, *clone(function.body, {p: nodes.name(own[p]) for p in own}))
            settings = {p.name: _spelt(constant) for p, constant in given.items()}
            told = ", ".join(f"{name} {text}" for name, text in settings.items())
            *above, last = function.above or [""]
            notes = (
                [f"{last[:-1]}, {told}."] if last.startswith(" With ") else [last, f" With {told}."]
            )
            function = replace(function, above=(*above, *filter(None, notes)))
            function = with_signature(
                function, (p for p in function.parameters if p not in given), body
            )
            self.settings[function.callee] = settings

        def call(call: tree.Call, has_room: bool) -> Expr | Inlined:
            """A call of a copy, or of a wrapper's function, stays as it is."""
            is_original = call.callee in self.copies.originals
            return self.call(call, has_room, in_library) if is_original else call

        policy = Policy(self.rule_sets[not in_library], self.is_thorough, in_library, call)
        result = self._simplified(function, policy)
        self._effects.add(result)
        return result

    def _simplified(self, function: Function, policy: Policy) -> Function:
        return tidied(with_body(function, propagate(function.body, policy)), self._effects)


class _ForShaders(_Specialiser):
    is_thorough, rule_sets = False, (rules.FOR_SHADERS, ())

    def _fixed(self, call: tree.Call) -> Fixed:
        """Choose the arguments to fix. An export gets no copy, since it is there in full anyway."""
        constants = {} if call.callee in self._roots else self.constants(call)
        return {n: constant for n, constant in constants.items() if _switches_code_off(n, constant)}

    def _simplified(self, function: Function, policy: Policy) -> Function:
        def redirect(call: tree.Call) -> Expr:
            is_original = call.callee in self.copies.originals
            return self.redirected(call, self._fixed(call)) if is_original else call

        if function.callee in self.settings or (
            policy.replaces_variables and any(map(self._fixed, find(function, tree.Call)))
        ):
            return super()._simplified(function, policy)
        return rewrite_function(function, redirect, tree.Call)

    def call(self, call: tree.Call, has_room: bool, in_library: bool) -> Expr | Inlined:
        """Inline a helper that has little left to do, or that chooses between two equal values."""
        function = self.copy(call.callee, fixed := self._fixed(call))
        call = self.redirected(call, fixed)
        is_moot = len(call.operands) > 2 and rules.is_same(*call.operands[:2])
        is_worth_it = (fixed or is_moot) and _size(function) <= _TINY_NODES * (1 + is_moot)
        if has_room and is_worth_it and function.is_internal and can_be_inlined(function):
            return function, call.operands
        return call


class _ForCpu(_Specialiser):
    is_thorough, rule_sets = True, (rules.FOR_CPU_NOISE, rules.FOR_CPU)

    def call(self, call: tree.Call, has_room: bool, in_library: bool) -> Expr | Inlined:
        function = self.copies.originals[call.callee]
        if has_room and can_be_inlined(function) and self._is_worth_inlining(function, in_library):
            return function, call.operands
        # Floats are worth a copy where they set up a loop, as a fractal's do.
        fixed = {
            n: constant
            for n, constant in self.constants(call).items()
            if constant.type.kind == "scalar"
            and (constant.type is not FLOAT or find(function, tree.Loop))
        }
        made = self.copies.of(call.callee)
        if self._is_large or (_key(fixed) not in made and len(made) >= _MOST_COPIES):
            fixed = {
                n: each for n, each in fixed.items() if each.type is INT and rules.is_all(each, 0)
            }
        return self.redirected(call, fixed)

    def _is_worth_inlining(self, function: Function, in_library: bool) -> bool:
        if not in_library:
            only_forwards = len(find(function, tree.Call)) == 1 and not find(function, tree.Binary)
            return is_library_noise(function) and _size(function) <= _SMALL_NODES and only_forwards
        is_noise = (
            function.callee.returns is FLOAT and len(function_expressions(function)) > _NOISE_NODES
        )
        is_helper = function.is_internal and not (is_noise and self._is_large)
        return _size(function) <= _SMALL_NODES or function.callee.synthetic or is_helper


def _key(fixed: Fixed) -> Hashable:
    return tuple((n, repr(constant_value(constant))) for n, constant in fixed.items())


def _merge_forwarders(module: Module, copies: set[Callee]) -> Module:
    """Give a copy's body to the library's function that only calls it, and drop the copy."""
    for callee in module.by_callee:
        function = (functions := module.by_callee)[callee]
        if (copy := forwarded_to(function)) and copy in copies and is_library_noise(function):
            copies.remove(copy)
            above = function.above or functions[copy].above
            merged = replace(
                functions[copy], callee=callee, above=above, is_internal=function.is_internal
            )
            rest = tuple(item for item in module.declarations if item is not function)
            module = replace_functions(replace(module, declarations=rest), {copy: merged})
    return module


def _name_copies(module: Module, settings: Mapping[Callee, Mapping[str, str]]) -> Module:
    """Name the copies of one function after the constants that tell them apart: `perlinSeed7`."""
    families: dict[str, list[Function]] = defaultdict(list)
    for function in module.functions:
        families[f"{function.callee.name} {function.callee.span.start}"].append(function)
    renamed = {}
    for family in families.values():
        for function in (each for each in family if each.callee in settings):
            own, words = settings[function.callee], [function.callee.name]
            rivals = [settings.get(each.callee, {}) for each in family if each is not function]
            for name, text in own.items():
                if rivals != (rivals := [each for each in rivals if each.get(name) == text]):
                    words += (
                        ["no", name]
                        if text in ("0", "0.0")
                        else [name, re.sub(r"\W|_", "", text.title())]
                    )
            callee = replace(function.callee, name=joined(*words, like=words[0]))
            renamed[function.callee] = replace(function, callee=callee)
    return replace_functions(module, renamed)
