"""GLSL's types. Each exists once, so `is` compares them."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from shadergen.support.spans import Span

Scalar = bool | int | float
# A constant of any type, flattened to its scalars; matrices go column by column.
Value = tuple[Scalar, ...]


class Field(NamedTuple):
    name: str
    type: Type
    comment: str
    span: Span


@dataclass(frozen=True, eq=False, slots=True, repr=False)
class Type:
    name: str
    kind: str  # void, scalar, vector, matrix, array, struct, sampler or image
    size: int = 0  # how many scalars a value holds in all
    scalar: str = ""  # bool, int, uint or float; empty unless a scalar, vector or matrix
    rows: int = 0
    columns: int = 0
    # What indexing gives, and how many of them there are.
    item: Type | None = None
    length: int = 0
    fields: tuple[Field, ...] = ()
    # For a sampler or an image: 2D, 3D, Cube or 2DArray, and the scalar type of its texels.
    shape: str = ""
    texel: str = ""
    is_shadow: bool = False

    def __repr__(self) -> str:
        return self.name

    @property
    def element(self) -> Type:
        assert self.item
        return self.item

    @property
    def base(self) -> Type:
        """An array's innermost element, or else the type itself."""
        return self.element.base if self.kind == "array" else self

    @property
    def subscripts(self) -> str:
        """An array's sizes, as GLSL writes them after its name."""
        return self.name[len(self.base.name) :]

    @property
    def axes(self) -> int:
        """How many coordinates address a texel of a sampler or an image."""
        return 2 if self.shape == "2D" else 3

    @property
    def size_type(self) -> Type:
        """The type of a sampler's or an image's size."""
        return vector("int", 2 if self.shape in ("2D", "Cube") else 3)

    @property
    def is_aggregate(self) -> bool:
        return self.kind in ("array", "struct")

    @property
    def is_non_square(self) -> bool:
        return self.kind == "matrix" and self.rows != self.columns

    @property
    def is_integer(self) -> bool:
        return self.scalar in ("int", "uint")

    @property
    def parts(self) -> tuple[Type, ...]:
        """The types of the components, columns, elements or fields."""
        if self.item:
            return (self.item,) * self.length
        return tuple(field.type for field in self.fields)

    def with_scalar(self, scalar: str) -> Type:
        return self if scalar == self.scalar else vector(scalar, self.rows)


@cache
def vector(scalar: str, size: int) -> Type:
    """A vector, or a scalar when `size` is 1."""
    if size == 1:
        return Type(scalar, "scalar", 1, scalar, 1, 1)
    prefix = "" if scalar == "float" else scalar[0]
    return Type(f"{prefix}vec{size}", "vector", size, scalar, size, 1, vector(scalar, 1), size)


@cache
def matrix(columns: int, rows: int) -> Type:
    name = f"mat{columns}" if columns == rows else f"mat{columns}x{rows}"
    column = vector("float", rows)
    return Type(name, "matrix", columns * rows, "float", rows, columns, column, columns)


@cache
def array(element: Type, length: int) -> Type:
    """An array. With a length of 0, it is as long as the buffer that it ends."""
    name = f"{element.base.name}[{length or ''}]{element.subscripts}"
    return Type(name, "array", element.size * length, item=element, length=length)


def struct(name: str, fields: tuple[Field, ...]) -> Type:
    return Type(name, "struct", sum(field.type.size for field in fields), fields=fields)


# The name of a struct that only carries several results out of a function, in a CPU twin.
BUNDLE = "<results>"
SCALARS = ("bool", "int", "uint", "float")
VOID = Type("void", "void")
BOOL, INT, UINT, FLOAT = (vector(scalar, 1) for scalar in SCALARS)
VEC2, VEC3, VEC4 = (vector("float", size) for size in (2, 3, 4))
_TEXELS = {"": "float", "i": "int", "u": "uint"}
SAMPLERS = (
    *(
        Type(f"{prefix}sampler{shape}", "sampler", shape=shape, texel=texel)
        for prefix, texel in _TEXELS.items()
        for shape in ("2D", "3D", "Cube", "2DArray")
    ),
    *(
        Type(f"sampler{shape}Shadow", "sampler", shape=shape, texel="float", is_shadow=True)
        for shape in ("2D", "Cube", "2DArray")
    ),
)
# Those that every engine has.
PLAIN_SAMPLERS = SAMPLER_2D, SAMPLER_3D, SAMPLER_CUBE = SAMPLERS[:3]
IMAGES = tuple(
    Type(f"{prefix}image{shape}", "image", shape=shape, texel=texel)
    for prefix, texel in _TEXELS.items()
    for shape in ("2D", "3D", "Cube", "2DArray")
)

_SIZES = (2, 3, 4)
NAMED: dict[str, Type] = {
    **{t.name: t for t in (VOID, *SAMPLERS, *IMAGES)},
    **{vector(s, n).name: vector(s, n) for s in SCALARS for n in (1, *_SIZES)},
    **{f"mat{c}x{r}": matrix(c, r) for c in _SIZES for r in _SIZES},
    **{f"mat{n}": matrix(n, n) for n in _SIZES},
}


def gradient_type(result: Type, argument: Type) -> Type:
    """Return a gradient's type. For two vectors, it has a column for each axis of the argument."""
    if FLOAT in (result, argument):
        return argument if result is FLOAT else result
    return matrix(argument.rows, result.rows)


def conversion_cost(source: Type, wanted: Type) -> int | None:
    """How far desktop GLSL's implicit conversion has to go, or None if it does not apply."""
    if source is wanted:
        return 0
    if not source.is_integer or source.kind != wanted.kind or source.rows != wanted.rows:
        return None
    return {"uint": 1, "float": 2}.get(wanted.scalar)


def is_open_ended(type_: Type) -> bool:
    """True for an array that has no length, and for a buffer's block that ends in one."""
    last = type_.fields[-1].type if type_.fields else type_
    return last.kind == "array" and not last.length


def locations_taken(type_: Type) -> int:
    """Return how many locations a value takes as an attribute, a varying or an output."""
    return sum(map(locations_taken, type_.parts)) if type_.kind not in ("scalar", "vector") else 1
