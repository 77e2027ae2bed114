"""The record in which a target states what its language and its host can do.

`compile/pipeline.py` chooses the transforms by it. The defaults describe GLSL, which needs fewest.
"""

from collections.abc import Callable
from typing import NamedTuple

from shadergen.ir.builtins import Language
from shadergen.ir.tree import Callee, Expr, Memory, Uniform, Variable
from shadergen.ir.types import Type


class Screen(NamedTuple):
    """How an engine hands over what has been drawn behind a material."""

    is_top_down: bool
    # Whether they are its own buffers. If not, colours are linear and depths are in three parts.
    is_raw: bool = False


class Abilities(NamedTuple):
    # Its column in the table of built-in functions.
    language: Language = Language.GLSL_ES

    # Uniforms. If the host cannot set every type: those that it can, and how it stores each one.
    holds_uniform: Callable[[Type], bool] | None = None
    stores_uniform: Callable[[Variable], Variable] | None = None
    array_defaults: bool = True
    # If set, the uniforms that the entry points take as parameters. So do a library's functions
    # if `passes_to_libraries`. Mutable globals then become parameters too.
    passes_uniform: Callable[[Uniform], bool] | None = None
    passes_to_libraries: bool = False
    # Whether a pixel's position counts from the picture's corner, and not the render target's.
    local_pixels: bool = True
    # Whether rows count from the top.
    top_down: bool = False
    # Whether the engine may convert colours to linear light on their way in.
    converts_colors: bool = False

    # Programs and kernels. The built-in variables that it lacks, by their names in GLSL.
    lacks_values: tuple[str, ...] = ()
    # Whether a matrix, or a varying that is an array, passes between stages in one piece.
    compound_ports: bool = True
    linear_varyings: bool = True
    # Whether an output may have fewer components than the texture that it is drawn to.
    narrow_outputs: bool = False
    # Whether clip space's z runs from -w to w, and not from 0.
    symmetric_depth: bool = True
    # Whether a kernel's built-in variables are globals, and not parameters of its entry point.
    global_ports: bool = True
    # If it cannot declare every buffer as the source does: those that it can.
    holds_buffer: Callable[[Memory], bool] | None = None
    # Whether a buffer may be a block of several members that ends in an open array.
    buffer_blocks: bool = True
    # Whether any integer in memory may be both used atomically and copied with its neighbours.
    loose_atomics: bool = True
    image_atomics: bool = True
    # Whether a kernel may both read and write an image that has several channels.
    updates_images: bool = True
    # Whether an array texture's size includes its number of layers.
    counts_layers: bool = True
    # What is harmless outside an image, where a load has to give zero and a store to do nothing.
    safe_outside: tuple[str, ...] = ("imageLoad", "imageStore")
    # Whether it has the built-in functions with `out` parameters.
    out_functions: bool = False
    # Whether a barrier may stand where its compiler cannot prove that all invocations arrive.
    divergent_barriers: bool = True
    # Whether stores can be ordered without waiting for the other invocations.
    memory_barriers: bool = True
    # Whether `barrier()` alone also orders the stores to shared memory.
    barriers_order: bool = True

    # Textures. Whether it has shadow and integer samplers, and whether `texture` takes the latter.
    typed_samplers: bool = True
    samples_integers: bool = True
    # Whether a layer, and a depth to compare with, are parts of the coordinates.
    whole_coordinates: bool = True
    texel_offsets: bool = True
    # Whether a plain `texture` is allowed in compute shaders and in divergent branches.
    implicit_level: bool = True
    # Whether a pass can be stored in 32-bit floats, filtered as each reader likes, and mipmapped.
    float_passes: bool = True
    filters_passes: bool = True
    mipmaps_passes: bool = True
    # If it cannot filter 32-bit floats at all: the samplers that read them, besides passes' own.
    unfiltered: frozenset[str] | None = None
    # Whether a host's texture may decode sRGB by itself.
    may_decode: bool = False
    # Whether a 2D texture has its top row first: a picture, and what a sampler with `@bake` reads.
    pictures_top_down: bool = False
    fields_top_down: bool = False
    # Without one, the screen is an ordinary texture.
    screen: Screen | None = None

    # Constants. If its compilers cannot work out every initialiser: the nodes that they can.
    is_constant: Callable[[Expr], bool] | None = None
    # Whether a constant may overflow, divide by zero or leave a function's domain.
    exceptional_constants: bool = True
    constant_comparisons: bool = True
    non_square_constants: bool = True
    # Whether `T()` spells the zero of any type.
    short_zeroes: bool = False

    # Expressions. Without `side_effects`, an `out` argument must also be a whole local variable.
    side_effects: bool = True
    # Whether `?:`, and `&&` and `||`, skip the operands that they do not need.
    lazy_conditional: bool = True
    short_circuits: bool = True
    # A longer chain of `?:` becomes `if`s.
    longest_choice: int = 100
    deep_expressions: bool = True
    # Whether `dot` adds its terms in the order that OpenGL does.
    ordered_dot: bool = True
    # Whether an operator, or a function such as `max`, takes a scalar beside a vector.
    mixed_operands: bool = True
    mixed_arguments: bool = True
    signed_shift_counts: bool = True
    signed_remainders: bool = True
    unsigned_negation: bool = True
    converting_constructors: bool = True
    matrix_from_scalars: bool = True
    # Whether every operator takes whole matrices.
    matrix_arithmetic: bool = True
    non_square_matrices: bool = True
    # Whether any expression may make an array or a struct, and a function may return an array.
    aggregate_values: bool = True
    # Whether an array of structs, or a constructed struct's array, can be used in place.
    array_values: bool = True

    # Statements.
    indexed_stores: bool = True
    swizzle_stores: bool = True
    writable_parameters: bool = True
    general_loops: bool = True
    # Whether a `for` header may hold several declarations and steps, or start with an assignment.
    header_lists: bool = True
    assigning_start: bool = True
    # Whether `do { } while (false)` works.
    single_rounds: bool = True
    switches: bool = True
    fall_through: bool = True
    stacked_labels: bool = True
    # The jumps that may stand inside a case, and not only at its end.
    inner_jumps: tuple[str, ...] = ("break", "continue", "return")

    # CPU twins. Whether an export needs no facade; by default, if it has only scalars.
    is_plain_export: Callable[[Callee], bool] | None = None
    # Whether its `int` wraps around by itself.
    signed_wraps: bool = False
    # Whether it makes a float of its bits at no cost, and whether `?:` risks a mispredicted branch.
    casts_bits: bool = False
    mispredicts: bool = False
    # Whether a grid may compute four samples at once.
    has_lanes: bool = False
    # Whether hundreds of variables can outlive a loop's round without being copied in each.
    many_carried: bool = True
    # Whether it computes floats with 32 bits, and whether the host's arguments have 32.
    single_arithmetic: bool = True
    single_arguments: bool = True
    # Whether its compiler sees when nothing leaves a loop, and warns of the code after it.
    follows_loops: bool = False
    out_parameters: bool = True
    # Whether a local array, and a float that is passed to a function, need no allocation.
    stack_arrays: bool = True
    unboxed_floats: bool = True
