"""Run the front end on one source, and work out what kind of source it is."""

import math
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from shadergen.errors import UsageError, unknown
from shadergen.files import builtin_sources, source_name
from shadergen.front import snippets, tree
from shadergen.front.annotations import leaves, to_uniform
from shadergen.front.checker import check
from shadergen.front.dependencies import Dependencies
from shadergen.front.lexer import Token
from shadergen.front.lint import portability_warnings
from shadergen.front.loader import Loader, Option, OptionValue
from shadergen.front.parser import parse
from shadergen.front.preprocessor import preprocess
from shadergen.front.spans import SourceFile
from shadergen.front.traversal import declaration_expressions
from shadergen.front.tree import Callee, Declaration, Function, Module, Parameter
from shadergen.front.types import VEC2, VEC3, VEC4, VOID
from shadergen.textures.formats import FORMATS
from shadergen.textures.sizes import Size, parse_size

ENTRY_POINTS = (
    "vec4 effect(Inputs), void mainImage(out vec4, in vec2), void main() "
    "or vec4 field(vec2 or vec3)"
)
_DEFAULT_SIZES = {"picture": (640, 360), "field2": (256, 256), "field3": (64, 64, 64)}
BLOCK_SIDE = 4
_BLOCK_OPTION = Option(BLOCK_SIDE, (1, BLOCK_SIDE))
_BLOCK = re.compile(r"\s*@block (\w+)")
_SETTING = re.compile(r"//\s*@(?:(size)\s+(-?\d\S*)|(format)\s+(\S+))\s*")

# Uniforms that the host feeds, by their name without case, prefix or underscores.
_ROLES = {
    "time": ("time", ("float",)),
    "globaltime": ("time", ("float",)),
    "resolution": ("resolution", ("vec2", "vec3", "ivec2")),
    "frame": ("frame", ("int", "float")),
    "channeltime": ("time", ("float[4]",)),
    "channelresolution": ("channel_resolution", ("vec3[4]",)),
}


@dataclass(frozen=True, eq=False)
class Program:
    """A checked source, ready to be lowered for any target."""

    name: str
    path: Path
    kind: str  # effect, mainImage, main, field or library
    module: Module
    entry: Callee | None
    size: Size
    format: str
    parameters: Mapping[str, Parameter]
    options: Mapping[str, Option]
    warnings: tuple[str, ...]
    # The comment at the top of the source.
    header: tuple[str, ...]
    # A global to draw in place of the entry point's result, for `render --stage`.
    shown: tree.Variable | None = None
    # For a field, the texels along each side of an invocation's block; None unless it was chosen.
    block_side: int | None = None

    @property
    def is_picture(self) -> bool:
        return self.kind not in ("field", "library")

    @property
    def dimensions(self) -> int:
        return len(self.size)


def read_program(
    path: Path,
    options: Mapping[str, OptionValue],
    include: Sequence[Path] = (),
    project: Path | None = None,
    only: Sequence[str] = (),
) -> Program:
    loader = Loader(path, options, include, project)
    file = loader.load(path.resolve())
    tokens = preprocess(file, loader)
    predeclared = snippets.predeclared()
    own = check(parse(tokens), snippets.meanings(predeclared))
    kind, entry = _entry_point(own)
    header: tuple[str, ...] = ()
    if own and isinstance(own[0], tree.Comment) and own[0].span.file is file:
        header, own = own[0].lines, own[1:]

    warnings: list[str] = []
    declarations = [
        _with_bake_source(to_uniform(item, _role(item, kind), warnings), loader)
        if isinstance(item, tree.Global) and item.variable.storage == "uniform"
        else item
        for item in (*predeclared, *own)
    ]
    dependencies = Dependencies(declarations)
    dependencies.closure(dependencies.declared)  # recursion is an error even in unused code
    roots = (entry,) if entry else _exports(declarations, only)
    if not roots:
        raise tokens[-1].span.error("the source defines no function")
    module = Module(tuple(declarations), roots, is_library=entry is None)
    kept: list[tree.Symbol] = [
        *roots,
        *(u.variable for u in module.uniforms if not u.variable.synthetic),
    ]
    kept += [g.variable for g in module.globals if g.value and not g.known]
    used = [dependencies.declared[symbol] for symbol in dependencies.closure(kept)]
    _require_definitions(used, dependencies)

    shape = f"field{entry.types[0].rows}" if entry and kind == "field" else "picture"
    size, format_ = _defaults(tokens, file, _DEFAULT_SIZES[shape], kind)
    parameters = {
        leaf.name: leaf
        for uniform in module.uniforms
        if uniform in used
        for leaf in leaves(uniform.parameter)
    }
    block_side = None
    if kind == "field" and "block" not in loader.options:
        loader.options["block"] = _BLOCK_OPTION
        sides = {str(side): int(side) for side in _BLOCK_OPTION.choices}
        if "block" in options and (block_side := sides.get(str(options["block"]))) is None:
            raise unknown("value for option 'block':", str(options["block"]), sides)
    return Program(
        source_name(path),
        path,
        kind,
        module,
        entry,
        size,
        format_,
        parameters,
        loader.options,
        (*warnings, *portability_warnings(used)),
        header,
        block_side=block_side,
    )


def require_options(settings: Mapping[str, object], programs: Sequence[Program]) -> None:
    declared = {name for program in programs for name in program.options}
    for name in settings:
        if name not in declared:
            raise unknown("option", name, sorted(declared))


def _entry_point(declarations: list[Declaration]) -> tuple[str, Callee | None]:
    functions = [item.callee for item in declarations if isinstance(item, Function)]
    for kind in ("main", "mainImage", "effect", "field"):
        named = [callee for callee in functions if callee.name == kind]
        fitting = [callee for callee in named if _fits(callee)]
        if fitting:
            return kind, max(fitting, key=lambda callee: sum(t.size for t in callee.types))
        if named and kind.startswith("main"):
            raise named[0].span.error(f"an entry point is one of {ENTRY_POINTS}")
    for callee in functions:
        if callee.name in ("mainSound", "mainCubemap", "mainVR"):
            raise callee.span.error("only a Shadertoy's single Image pass is supported")
    return "library", None


def _fits(callee: Callee) -> bool:
    if callee.name == "main":
        return callee.returns is VOID and not callee.types
    if callee.name == "mainImage":
        return callee.types == (VEC4, VEC2) and callee.directions[0] != "in"
    if callee.returns is not VEC4 or callee.directions != ("in",):
        return False
    if callee.name == "effect":
        return callee.types[0].kind == "struct" and callee.types[0].name == "Inputs"
    return callee.types[0] in (VEC2, VEC3)


def _with_bake_source(uniform: tree.Uniform, loader: Loader) -> tree.Uniform:
    """`@bake` names a built-in, or a file that the source could also include."""
    parameter = uniform.parameter
    if not parameter.bake or parameter.bake in builtin_sources():
        return uniform
    path = loader.find(parameter.bake, uniform.variable.span, relative=True)
    return replace(uniform, parameter=replace(parameter, bake_path=path))


def _role(declaration: tree.Global, kind: str) -> str:
    variable = declaration.variable
    is_shadertoy_name = re.match(r"i[A-Z]", variable.name)
    if declaration.value or not (is_shadertoy_name or kind == "main"):
        return ""
    plain = re.sub(r"^(?:[ui]_|[ui](?=[A-Z]))|_", "", variable.name).lower()
    role, types = _ROLES.get(plain, ("", ()))
    return role if variable.type.name in types else ""


def block_twins(declarations: Sequence[Declaration]) -> dict[Callee, Callee]:
    """Functions marked `// @block NAME`, with the twin that computes a block of results at once."""
    functions = [item for item in declarations if isinstance(item, Function)]
    by_signature = {(f.callee.name, f.callee.types, f.callee.returns.name): f for f in functions}
    twins = {}
    for function in functions:
        for match in filter(None, map(_BLOCK.fullmatch, function.above)):
            callee, twin = function.callee, None
            if callee.types[:1] in ((VEC2,), (VEC3,)) and callee.returns.name == "float":
                axes = callee.types[0].rows
                types = (*(VEC4,) * axes, *callee.types[1:])
                twin = by_signature.get((match[1], types, "Block" if axes == 3 else "mat4"))
            if twin is None:
                raise callee.span.error(
                    f"@block needs a float function of a vec2 or vec3, and a mat4 or Block "
                    f"'{match[1]}' that takes a vec4 for each axis in the place of that vector"
                )
            twins[callee] = twin.callee
    return twins


def _exports(declarations: list[Declaration], only: Sequence[str]) -> tuple[tree.Symbol, ...]:
    """A library's functions, and then the constants that stand in the same files."""
    twins = set(block_twins(declarations).values())
    public = [
        item.callee
        for item in declarations
        if isinstance(item, Function)
        and item.callee not in twins
        and not any(line.strip() == "@internal" for line in item.above)
    ]
    for name in only:
        if not any(callee.name == name for callee in public):
            raise unknown("function", name, dict.fromkeys(callee.name for callee in public))
    functions = [callee for callee in public if not only or callee.name in only]
    files = {callee.span.file for callee in functions}
    constants = (
        item.variable
        for item in declarations
        if isinstance(item, tree.Global)
        and item.variable.span.file in files
        and item.variable.constant
        and all(map(math.isfinite, item.variable.constant))
    )
    return (*functions, *constants)


def _require_definitions(used: list[Declaration], dependencies: Dependencies) -> None:
    for declaration in used:
        for expression in declaration_expressions(declaration):
            if isinstance(expression, tree.Call) and expression.callee not in dependencies.declared:
                name = expression.callee.name
                raise expression.span.error(f"'{name}' is declared but never defined")


def _defaults(tokens: list[Token], file: SourceFile, size: Size, kind: str) -> tuple[Size, str]:
    """Read `// @size` and `// @format`."""
    format_ = "rgba8" if kind == "field" else "rgba32f"
    for token in tokens:
        match = _SETTING.fullmatch(token.text) if token.kind == "comment" else None
        if not match or token.span.file is not file:
            continue
        try:
            if match[1]:
                size = parse_size(match[2], len(size))
            elif match[4] not in FORMATS:
                raise unknown("format", match[4], FORMATS)
            elif kind == "field":
                format_ = match[4]
        except UsageError as error:
            raise token.span.error(str(error)) from None
    return size, format_
