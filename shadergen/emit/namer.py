"""Choose the final name of everything. Users' names stay, unless the target cannot take them."""

import re
from collections.abc import Callable, Iterable

from shadergen.emit.placement import Placement
from shadergen.emit.reserved import Vocabulary
from shadergen.ir import tree
from shadergen.ir.dependencies import needs, symbol_of
from shadergen.ir.naming import joined
from shadergen.ir.overloads import by_signature, short_names
from shadergen.ir.stage_values import POSITION
from shadergen.ir.traversal import blocks, find
from shadergen.ir.tree import Block, Callee, Function, Module, Symbol, Variable
from shadergen.ir.types import Type

# glslang takes names of 1,024 characters, and prefixes and numbers may still be added.
_LONGEST_NAME, _SHORTENED_NAME = 1000, 64


class Names:
    def __init__(self, module: Module, vocabulary: Vocabulary, placement: Placement) -> None:
        if module.ports or module.memories:
            vocabulary = vocabulary._replace(wrapper=vocabulary.stage_wrapper)
        self._placement = placement
        self._vocabulary = vocabulary
        self._extras: dict[str, str] = {}
        self._reserved = vocabulary.keywords | vocabulary.predeclared | vocabulary.left_to_exports
        self._names: dict[Symbol, str] = {}
        self._samplers: dict[Variable, str] = {}
        self._fields: dict[Type, list[str]] = {}
        self._next_number: dict[str, int] = {}
        self._globals = set(vocabulary.wrapper)
        self._name_globals(module)
        structs = [symbol for symbol in self._names if isinstance(symbol, Type)]
        self._types = {self._names[struct] for struct in structs}
        self._unshadowable = self._types | {
            name
            for symbol, name in self._names.items()
            if vocabulary.guards_functions
            or (isinstance(symbol, Variable) and not vocabulary.shadowing)
        }
        for struct in structs:
            self._name_fields(struct)
        for function in module.functions:
            self._name_locals(function)

    def __getitem__(self, symbol: Symbol) -> str:
        return self._names.get(symbol, symbol.name)

    def field(self, struct: Type, position: int) -> str:
        return self._fields[struct][position]

    def sampler(self, texture: Variable) -> str:
        """Return the name of the sampler that goes with a texture, where those are separate."""
        return self._samplers[texture]

    def extra(self, wish: str) -> str:
        """Return a name for something that a printer or a wrapper adds, which nothing else has."""
        if wish not in self._extras:
            taken = {*self._globals, *self._names.values(), *self._extras.values()}
            self._extras[wish] = self._choose(wish, taken.__contains__, set(), entitled=False)
        return self._extras[wish]

    def _choose(
        self,
        wish: str,
        is_taken: Callable[[str], bool],
        promised: set[str],
        *,
        entitled: bool,
        qualifier: str = "",
    ) -> str:
        """Find a free name. Only those `entitled` may take one of the user's names in `promised`.

        If the name is in use, `qualifier` goes before it, and failing that a number after it.
        """

        def is_free(name: str) -> bool:
            return name not in self._reserved and not is_taken(name)

        stem = _legal(wish)
        if is_free(stem) and ((entitled and stem == wish) or stem not in promised):
            return stem
        stem = stem.rstrip("_") or "unnamed"
        is_ours = wish in self._reserved or wish in self._vocabulary.wrapper
        if is_ours and is_free(f"{stem}_") and f"{stem}_" not in promised:
            return f"{stem}_"
        qualified = joined(qualifier, stem, like=stem) if qualifier else stem
        if qualifier and is_free(qualified) and qualified not in promised:
            return qualified
        stem += "_" * stem[-1].isdigit()
        # Small numbers are reused between scopes; counting on from there keeps the search short.
        number = 2
        while not is_free(f"{stem}{number}") or f"{stem}{number}" in promised:
            number = max(number + 1, self._next_number.get(stem, 0) if number >= 20 else 0)
        self._next_number[stem] = number + 1
        return f"{stem}{number}"

    def _name_globals(self, module: Module) -> None:
        symbols = [s for s in map(symbol_of, module.declarations) if s is not None]
        prefix, public = self._placement.prefix, self._placement.public
        wishes = {} if self._vocabulary.overloads else _overload_names(module, self._placement)
        kept = (s for s in symbols if not _is_synthetic(s) and (s in public or not prefix))
        promised = {symbol.name for symbol in kept}
        shared: dict[tuple[str, bool], tuple[str, set[object]]] = {}
        # Uniforms and exports are the interface, so they choose first.
        uniforms = {uniform.variable for uniform in module.uniforms}
        attributes = {port.variable for port in module.ports if port.is_attribute}
        self._names |= _given_names(module, self._vocabulary)
        for symbol in sorted(
            (symbol for symbol in symbols if symbol not in self._names),
            key=lambda s: (
                s not in attributes,
                _is_synthetic(s),
                s not in uniforms,
                s not in public,
            ),
        ):
            wish = wishes.get(symbol, symbol.name)
            wish = wish if symbol in public else prefix + wish
            if isinstance(symbol, Callee):
                family = shared.get((wish, symbol.synthetic))
                if family and self._signature(symbol) not in family[1]:
                    self._names[symbol] = family[0]
                    family[1].add(self._signature(symbol))
                    continue
            entitled = wish == symbol.name and (symbol in attributes or not _is_synthetic(symbol))
            is_added = isinstance(symbol, Callee) and symbol.synthetic and wish in promised
            name = self._choose(
                wish,
                self._globals.__contains__,
                promised,
                entitled=entitled,
                qualifier="generated" * is_added,
            )
            if symbol in public and wish in self._vocabulary.left_to_exports - self._globals:
                name = wish
            self._names[symbol] = name
            self._globals.add(name)
            if isinstance(symbol, Callee) and self._vocabulary.overloads:
                shared.setdefault((wish, symbol.synthetic), (name, {self._signature(symbol)}))
        for uniform in module.uniforms:
            self._name_sampler(
                uniform.variable, self._globals, self._globals.__contains__, promised
            )

    def _signature(self, callee: Callee) -> object:
        """Return what the language tells this function from its overloads by."""
        is_nominal = self._vocabulary.nominal_structs
        return callee.types if is_nominal else tuple(map(_structure, callee.types))

    def _unlike_a_macro(self, name: str) -> str:
        is_risky = self._vocabulary.fears_capitals and re.fullmatch(r"[A-Z][A-Z\d_]*[A-Z\d]", name)
        return f"{name}_" if is_risky else name

    def _name_sampler(
        self,
        texture: Variable,
        scope: set[str],
        is_taken: Callable[[str], bool],
        promised: set[str],
    ) -> None:
        if texture.type.kind == "sampler":
            wish = f"{self._names[texture]}_sampler"
            self._samplers[texture] = self._choose(wish, is_taken, promised, entitled=False)
            scope.add(self._samplers[texture])

    def _name_fields(self, struct: Type) -> None:
        """A field may share the name of a built-in function, but not that of a keyword or type."""
        written = {field.name for field in struct.fields}
        chosen: list[str] = []
        for name in (field.name for field in struct.fields):
            wish = name if struct in self._placement.public else self._unlike_a_macro(name)
            if name in self._vocabulary.keywords or name in self._types or name != _legal(wish):
                name = self._choose(wish, chosen.__contains__, written, entitled=False)
            chosen.append(name)
        self._fields[struct] = chosen

    def _name_locals(self, function: Function) -> None:
        """Name its variables so that none hides another, as transforms move code inward."""
        declared = [statement.variable for statement in find(function, tree.Declare)]
        own = {*function.parameters, *declared}
        promised = {variable.name for variable in own if not variable.synthetic}
        used = [symbol for symbol in needs(function) if symbol not in own]
        visible = {self[symbol] for symbol in used}
        visible |= {
            self._samplers[s] for s in used if isinstance(s, Variable) and s in self._samplers
        }

        def is_taken(name: str) -> bool:
            return name in visible or name in self._unshadowable

        def qualifier(variable: Variable, siblings: list[str]) -> str:
            """Choose the word that sets a variable apart. Namesakes in one block are numbered."""
            if variable.name in self._globals:
                return "local"
            if variable.synthetic and variable in function.parameters:
                return "given"
            return "" if variable.name in siblings else "inner"

        def declare(variables: Iterable[Variable], siblings: list[str]) -> list[str]:
            names = []
            for variable in variables:
                wish = self._unlike_a_macro(variable.name)
                name = self._choose(
                    wish,
                    is_taken,
                    promised,
                    entitled=not variable.synthetic and wish == variable.name,
                    qualifier=qualifier(variable, siblings),
                )
                self._names[variable] = name
                visible.add(name)
                self._name_sampler(variable, visible, is_taken, promised)
                names.append(name)
            return names

        def visit(block: Block) -> list[str]:
            names: list[str] = []
            if self._vocabulary.hoists:
                block = tuple(sorted(block, key=lambda each: not isinstance(each, tree.Declare)))
            for statement in block:
                if isinstance(statement, tree.Declare):
                    names += declare([statement.variable], names)
                # A loop's header is in scope in its body.
                is_loop = isinstance(statement, tree.Loop)
                inner: list[str] = []
                for each in blocks(statement):
                    inner += visit(each)
                    if not is_loop:
                        visible.difference_update(inner)
                visible.difference_update(inner)
            return names

        declare(function.parameters, [])
        visit(function.body)


def _given_names(module: Module, vocabulary: Vocabulary) -> dict[Symbol, str]:
    """Return the names that the language itself gives to entry points and built-in variables."""
    spell = vocabulary.built_in_name
    names: dict[Symbol, str] = {
        port.variable: spell(port.builtin) for port in module.ports if port.builtin and spell
    }
    is_program = any(port.builtin is POSITION for port in module.ports)
    mains = (f for f in module.functions if f.workgroup_size or (f.stage and spell and is_program))
    return names | {function.callee: "main" for function in mains}


def _overload_names(module: Module, placement: Placement) -> dict[Symbol, str]:
    """Name overloads apart. An export's name depends on no overload that comes after it."""
    names: dict[Symbol, str] = {}
    families: dict[tuple[str, bool], list[Function]] = {}
    for function in module.functions:
        callee = function.callee
        if callee not in placement.public:
            families.setdefault((callee.name, callee.synthetic), []).append(function)
        elif callee.span in placement.later_overloads:
            names[callee] = by_signature(callee)
    for family in families.values():
        if len(family) > 1:
            names.update(short_names(family).items())
    return names


def _structure(type_: Type) -> object:
    if type_.kind == "array":
        return _structure(type_.element), type_.length
    return tuple(_structure(field.type) for field in type_.fields) or type_


def _is_synthetic(symbol: Symbol) -> bool:
    return not isinstance(symbol, Type) and symbol.synthetic


def _legal(name: str) -> str:
    """Avoid the prefixes and the double underscore that GLSL, WebGL and WGSL reserve."""
    if not name.isidentifier():  # a sampler in an array or in a struct
        name = re.sub(r"\W+", "_", name.rstrip("]"))
    if len(name) > _LONGEST_NAME:
        name = name[:_SHORTENED_NAME]
    if "_" not in name:
        return name
    name = re.sub("__+", "_", name)
    return re.sub(r"^_?(gl|GL|webgl)_", r"\1", name)
