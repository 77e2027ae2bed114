"""Hold a non-square matrix in a square one, for a language that has no others."""

from shadergen.ir.types import Type, Value, matrix


def squared(type_: Type) -> Type:
    """The square matrix that holds a non-square one, padded with zeroes."""
    side = max(type_.rows, type_.columns)
    return matrix(side, side) if type_.kind == "matrix" else type_


def padded(type_: Type, value: Value) -> Value:
    """The scalars of a value, or of an array of them, as `squared` stores them."""
    base, stored = type_.base, squared(type_.base)
    cells = [(column, row) for column in range(stored.columns) for row in range(stored.rows)]
    return tuple(
        value[start + column * base.rows + row]
        if column < base.columns and row < base.rows
        else 0.0
        for start in range(0, len(value), base.size)
        for column, row in cells
    )
