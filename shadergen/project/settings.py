"""Read the values that users give to parameters."""

import math
import numbers
import os
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from shadergen.ir import camera
from shadergen.ir.arithmetic import narrow
from shadergen.ir.parameters import Parameter
from shadergen.ir.program import Program
from shadergen.ir.types import NAMED, Scalar, Value
from shadergen.project.model import Project
from shadergen.run.draws import Texture
from shadergen.support.errors import UsageError, unknown, warn
from shadergen.support.paths import builtin_sources
from shadergen.support.sizes import Size

_HEX_COLOR = re.compile(r"#((?:[0-9a-fA-F]{2}){3,4}|[0-9a-fA-F]{3,4})")
_NOUNS = {"float": "number", "bool": "true or false value", "int": "whole number"}
_WORDS = {"true": 1, "on": 1, "false": 0, "off": 0}


class Bound(NamedTuple):
    values: dict[str, Value]
    textures: dict[str, Texture]
    # The samplers that are set to a field, which has yet to be baked.
    fields: dict[str, Path]
    # What attributes, buffers and images are set to: an array, numbers, a path or `Zeros`. A block
    # may have a mapping of those.
    arrays: dict[str, Any]


class Zeros(NamedTuple):
    """The setting `zeros`, `zeros:N` or `zeros:WxH`."""

    size: Size


def parameters_of(program: Program) -> Mapping[str, Parameter]:
    """Return the program's parameters, and the camera's matrices that only their products use."""
    followed = {parameter.follows for parameter in program.parameters.values()}
    factors = (camera.MODEL, camera.VIEW, camera.PROJECTION) if followed & camera.FOLLOWED else ()
    implied = (Parameter(n, NAMED["mat4"], (), follows=n) for n in factors if n not in followed)
    return {**{each.name: each for each in implied}, **program.parameters}


@dataclass
class Declared:
    """The options and parameters of several programs. A setting has to fit only one of them."""

    options: set[str] = field(default_factory=set)
    parameters: dict[str, Parameter] = field(default_factory=dict)
    arrays: set[str] = field(default_factory=set)

    @classmethod
    def by(cls, programs: Iterable[Program]) -> "Declared":
        declared = cls()
        for program in programs:
            declared.add(program)
        return declared

    def add(self, program: Program) -> None:
        self.options |= program.options.keys()
        self.parameters |= parameters_of(program)
        self.arrays |= program.interface.arrays.keys()

    def require(self, options: Iterable[str], parameters: Iterable[str]) -> None:
        for name in options:
            if name not in self.options:
                raise unknown("option", name, sorted(self.options))
        settable = [name for name, parameter in self.parameters.items() if not parameter.role]
        settable += sorted(self.arrays)
        for name in parameters:
            if name in self.parameters and name not in settable:
                raise UsageError(f"'{name}' follows --size and --time, and cannot be set")
            if name not in settable:
                raise unknown("parameter", name, settable)


def bind(program: Program, settings: Mapping[str, Any], saved_in: Project | None = None) -> Bound:
    """Read settings for a program. If they are `saved_in` a project, paths are that project's."""
    bound, project = Bound({}, {}, {}, {}), saved_in or Project()
    parameters = parameters_of(program)
    for name, setting in settings.items():
        parameter = parameters.get(name)
        if name in program.interface.arrays:
            bound.arrays[name] = _array_setting(name, setting, project)
        elif parameter and parameter.sampling and _names_a_source(setting):
            bound.fields[name] = project.find_source(setting)
        elif parameter and parameter.sampling:
            from shadergen.textures.sampled import load_texture

            is_path = isinstance(setting, str | os.PathLike)
            given = (
                project.require_readable((project.root or Path()) / setting) if is_path else setting
            )
            bound.textures[name] = load_texture(parameter, given)
        elif parameter and not parameter.role:
            bound.values[name] = _value(parameter, setting)
    return bound


def _array_setting(name: str, setting: Any, project: Project) -> Any:
    if isinstance(setting, Mapping):
        return {k: _array_setting(f"{name}.{k}", each, project) for k, each in setting.items()}
    if isinstance(setting, str) and setting.partition(":")[0] == "zeros":
        if not re.fullmatch("zeros(:[0-9]{1,20}(x[0-9]{1,20})*)?", setting):
            raise UsageError(f"write {name}=zeros, zeros:N or zeros:WxH, not '{setting}'")
        return Zeros(tuple(map(int, re.findall("[0-9]+", setting))))
    if isinstance(setting, str):
        with suppress(ValueError):
            return _numbers(setting, 3)
    if isinstance(setting, str | os.PathLike):
        return project.require_readable((project.root or Path()) / setting)
    return setting


def _names_a_source(setting: object) -> bool:
    return isinstance(setting, str | os.PathLike) and (
        setting in builtin_sources() or Path(setting).suffix.lower() in (".glsl", ".jinja")
    )


def require_time(time: float) -> float:
    if not 0 <= time < 2**32:
        raise UsageError(f"bad time '{time:g}': it must be from 0 to {2**32 - 1} seconds")
    return time


def _value(parameter: Parameter, setting: Any) -> Value:
    type_, name = parameter.type, parameter.name
    base = type_.base
    try:
        given = _numbers(setting, base.rows if base.scalar == "float" else 0)
    except (TypeError, ValueError, OverflowError):
        given = []
    if len(given) == 1 and type_.kind == "vector":
        given *= type_.size
    if len(given) != type_.size or not all(_fits(number, base.scalar) for number in given):
        what = _NOUNS.get(base.scalar, "whole number from 0")
        several = f"{type_.size} comma-separated values, each " * (type_.size > 1)
        color = ", or a colour such as #3873d1" if type_.name in ("vec3", "vec4") else ""
        raise UsageError(
            f"parameter '{name}' is {type_} and takes {several}a {what}{color}, not '{setting}'"
        )
    for bounds in filter(None, (parameter.limit, parameter.range)):
        if not all(bounds.low <= number <= bounds.high for number in given):
            span = f"{bounds.low:g} to {bounds.high:g}"
            if bounds is parameter.limit:
                raise UsageError(f"parameter '{name}' must be from {span}, not {setting}")
            warn(f"'{name}' is {setting}, outside its usual range of {span}")
    return tuple(narrow(number, base.scalar) for number in given)


def _numbers(setting: Any, channels: int) -> list[float]:
    if isinstance(setting, numbers.Real):
        return [float(setting)]
    if not isinstance(setting, str):
        return [number for item in setting for number in _numbers(item, channels)]
    found: list[float] = []
    for word in map(str.strip, setting.split(",")):
        if (color := _HEX_COLOR.fullmatch(word)) and channels >= 3:
            digits = color[1] if len(color[1]) > 4 else "".join(digit * 2 for digit in color[1])
            found += [byte / 255 for byte in bytes.fromhex(digits.ljust(2 * channels, "f"))]
        elif word.lower().startswith("0x"):
            found.append(int(word, 16))
        else:
            found.append(_WORDS[word.lower()] if word.lower() in _WORDS else float(word))
    return found


def _fits(number: Scalar, scalar: str) -> bool:
    narrowed = narrow(number, scalar)
    return math.isfinite(narrowed) if scalar == "float" else narrowed == number
