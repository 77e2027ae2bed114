"""Note on each sampler what its host cannot do, or does differently. `samplers.py` acts on that."""

from collections.abc import Callable
from dataclasses import replace

from shadergen.ir import tree
from shadergen.ir.host_inputs import channel_of
from shadergen.ir.naming import joined
from shadergen.ir.parameters import Parameter, Sampling
from shadergen.ir.traversal import map_declarations
from shadergen.ir.tree import Declaration, Module, Variable
from shadergen.ir.types import BOOL, SAMPLER_2D, VEC4
from shadergen.lower.abilities import Abilities

# What a wrapper tells of an engine's own buffers: whether the colours are in linear light, and the
# coefficients of `bufferDepth`.
SCREEN_FACTS = {"screenIsLinear": BOOL, "depthCurve": VEC4}


def turn_textures(module: Module, can: Abilities) -> Module:
    """Mark the samplers whose textures the host has with their top row first."""

    def mark(parameter: Parameter, sampling: Sampling) -> Sampling:
        is_top_down = can.fields_top_down if parameter.bake else can.pictures_top_down
        if (
            parameter.feed
            or parameter.follows
            or not is_top_down
            or parameter.type is not SAMPLER_2D
        ):
            return sampling
        return sampling._replace(flip=not sampling.flip, is_top_down=True)

    return map_samplings(module, mark)


def filter_by_hand(module: Module, can: Abilities) -> Module:
    def mark(parameter: Parameter, sampling: Sampling) -> Sampling:
        feed, has_mipmaps = parameter.feed, sampling.filter == "mipmap"
        is_float = feed.format == "rgba32f" if feed else parameter.name in (can.unfiltered or ())
        if is_float and can.unfiltered is not None and sampling.filter != "nearest":
            return sampling._replace(by_hand="plain" * (parameter.type is SAMPLER_2D))
        if not feed:
            return sampling
        is_stacked = has_mipmaps and not can.mipmaps_passes
        if is_float and not can.float_passes:
            sampling = sampling._replace(by_hand="packed")
        elif is_stacked or sampling.cube_side or not (has_mipmaps or can.filters_passes):
            sampling = sampling._replace(by_hand="plain")
        return sampling._replace(is_stacked=is_stacked)

    return map_samplings(module, mark)


def map_samplings(module: Module, change: Callable[[Parameter, Sampling], Sampling]) -> Module:
    def changed(item: Declaration) -> Declaration:
        if not (isinstance(item, tree.Uniform) and item.parameter.sampling):
            return item
        sampling = change(item.parameter, item.parameter.sampling)
        return replace(item, parameter=replace(item.parameter, sampling=sampling))

    return map_declarations(module, changed)


def ask_about_decoding(module: Module) -> Module:
    """Give each sampler with `@srgb` a uniform, by which the host says that its texture decodes."""
    added = []

    def mark(parameter: Parameter, sampling: Sampling) -> Sampling:
        if not sampling.srgb or parameter.feed or sampling.screen:
            return sampling
        flag = Parameter(f"{parameter.name}.isDecoded", BOOL, (False,), follows="decoding")
        name = joined(channel_of(parameter.name), "isDecoded", like=parameter.name)
        added.append(tree.Uniform(Variable(name, BOOL, "uniform", synthetic=True), flag))
        return sampling._replace(is_decoded=added[-1].variable)

    return map_samplings(module, mark).adding(*added)


def read_engines_screen(module: Module, can: Abilities) -> Module:
    """Let the samplers with `@screen` and `@depth` read what the engine has drawn."""
    screen = can.screen
    assert screen
    is_linear, curve = (
        tree.Uniform(
            Variable(f"u_{name}", type_, "uniform", synthetic=True),
            Parameter(name, type_, (0,) * type_.size, follows=name),
        )
        for name, type_ in SCREEN_FACTS.items()
    )

    def change(item: Declaration) -> Declaration:
        if not (isinstance(item, tree.Uniform) and (old := item.parameter.sampling) and old.screen):
            return item
        sampling = old._replace(
            flip=screen.is_top_down,
            is_top_down=screen.is_top_down,
            srgb=old.srgb and screen.is_raw,
            is_decoded=is_linear.variable,
            depth_reader=("bufferDepth", (curve.variable,))
            if screen.is_raw
            else ("partedDepth", ()),
        )
        return replace(item, parameter=replace(item.parameter, sampling=sampling, bake=""))

    return map_declarations(module, change).adding(*(is_linear, curve) * screen.is_raw)


def use_plain_samplers(module: Module) -> Module:
    """Let samplers of floats stand for shadow and integer samplers."""

    def mark(parameter: Parameter, sampling: Sampling) -> Sampling:
        is_plain = parameter.type.texel == "float" and not parameter.type.is_shadow
        return sampling if is_plain else sampling._replace(stands_for=parameter.type)

    return map_samplings(module, mark)
