"""Describe a printed module's uniforms, textures and exports for the reflection data."""

from shadergen.analysis.features import memory_access
from shadergen.emit.namer import Names
from shadergen.emit.placement import Placement
from shadergen.emit.std140 import lay_out
from shadergen.ir.arithmetic import float_text
from shadergen.ir.host_inputs import GRAY
from shadergen.ir.interface import Interface
from shadergen.ir.layout import Layout, leaves
from shadergen.ir.parameters import Parameter
from shadergen.ir.tree import Callee, Memory, Module
from shadergen.ir.types import Scalar, is_open_ended
from shadergen.support.reflection import Reflection


def describe_exports(module: Module, names: Names) -> list[Reflection]:
    grids = {function.callee for function in module.functions if function.samples}
    return [
        {
            "name": names[callee],
            "source_name": callee.name,
            "returns": callee.returns.name,
            "parameters": [type_.name for type_ in callee.types],
        }
        | ({"directions": list(callee.directions)} if set(callee.directions) - {"in"} else {})
        for callee in module.roots
        if isinstance(callee, Callee) and callee not in grids
    ]


def describe_grids(module: Module, names: Names) -> list[Reflection]:
    """Describe a twin's grids, each with the function that it samples."""
    functions = module.by_callee
    return [
        {
            "name": names[grid.callee],
            "function": names[grid.samples],
            "axes": functions[grid.samples].grid_axes,
        }
        for grid in module.functions
        if grid.samples and grid.callee in module.roots
    ]


def describe_uniforms(module: Module, names: Names, placement: Placement) -> Reflection:
    """Describe uniforms and textures, with offsets and bindings if the target has a buffer."""
    uniforms: list[Reflection] = []
    textures: list[Reflection] = []
    is_bound = placement.buffer_binding is not None
    shown = [uniform for uniform in module.uniforms if uniform.parameter.supplied is not GRAY]
    offsets, size = lay_out(shown)
    for uniform in shown:
        entry = {"name": names[uniform.variable], **_describe(uniform.parameter)}
        if sampling := uniform.parameter.sampling:
            entry |= {"filter": sampling.filter, "wrap": sampling.host_wrap}
            if feed := uniform.parameter.feed:
                entry |= {"pass": feed.name, "frame": "previous" if feed.is_previous else "current"}
            if sampling.is_top_down:
                entry["first_row"] = "top"
            if sampling.stands_for:
                entry |= {"stands_for": sampling.stands_for.name, "filter": "nearest"}
            if sampling.cube_side:
                entry["size"] = [sampling.cube_side] * 2
            if is_bound:
                binding = placement.texture_binding(len(textures))
                entry |= {"group": placement.group} if placement.library else {}
                entry |= {"binding": binding, "sampler_binding": binding + 1}
            textures.append(entry)
        else:
            uniforms.append(entry | ({"offset": offsets[uniform.variable]} if is_bound else {}))
    described: Reflection = {"uniforms": uniforms, "textures": textures}
    if is_bound and uniforms:
        buffer = {"group": placement.group, "binding": placement.buffer_binding, "size": size}
        described["uniform_buffer"] = buffer
    return described


def describe_ports(module: Module, names: Names) -> Reflection:
    """Describe a program's attributes, varyings and outputs."""
    attributes, varyings, outputs = [], [], []
    for port in sorted(module.ports, key=lambda each: each.location or 0):
        type_ = port.declared or port.variable.type
        entry: Reflection = {"name": names[port.variable], "parameter": port.name}
        entry |= {"type": type_.name, "location": port.location}
        if port.is_attribute:
            attributes.append(
                entry | {"start": port.start} | ({"usual": port.usual} if port.usual else {})
            )
        elif port.is_varying:
            varyings.append(entry | {"qualifiers": sorted(port.qualifiers)})
        elif port.is_output:
            outputs.append(entry)
    return {"attributes": attributes, "varyings": varyings, "outputs": outputs}


def describe_memory(
    module: Module, names: Names, placement: Placement, interface: Interface
) -> Reflection:
    """Describe a kernel's buffers and images."""
    buffers, images, access = [], [], memory_access(module)
    for memory in (each for each in module.memories if each.variable in placement.bindings):
        variable, source = memory.variable, interface.arrays.get(memory.name)
        entry: Reflection = {"name": names[variable], "parameter": memory.name}
        entry |= {"group": placement.group, "binding": placement.bindings[variable]}
        entry["access"] = access[variable]
        if memory.layout is None:
            declared = source.variable.type.name.replace("Cube", "2DArray") if source else ""
            entry |= {"type": declared, "format": memory.format}
            images.append(entry | ({"is_buffer": True} if variable.storage == "buffer" else {}))
        elif isinstance(source, Memory):
            buffers.append(entry | {"layout": source.packing} | _describe_layout(memory.layout))
        else:
            buffers.append(
                entry
                | {"role": "loop_check", "layout": memory.packing}
                | _describe_layout(memory.layout)
            )
    return {"buffers": buffers, "images": images}


def _describe_layout(layout: Layout) -> Reflection:
    start, last = layout.fields[-1]
    is_open = is_open_ended(layout.type)
    sizes = {"size": start, "stride": last.stride} if is_open else {"size": layout.size}
    members = [
        {"name": ".".join(leaf.path), "type": leaf.scalar, "offset": leaf.offset}
        | {"shape": list(leaf.shape), "strides": list(leaf.strides)}
        for leaf in leaves(layout)
    ]
    return sizes | {"members": members}


def _describe(parameter: Parameter) -> Reflection:
    type_ = parameter.type
    entry = {
        "parameter": parameter.name,
        "element": parameter.element,
        "type": type_.base.name,
        "length": type_.length if type_.kind == "array" else None,
        "role": parameter.role or None,
        "follows": parameter.follows or None,
        "default": [_tidy(number) for number in parameter.default] or None,
        "range": [bound for bound in parameter.range or () if bound is not None] or None,
        "limit": list(parameter.limit[:2]) if parameter.limit else None,
        "instance": parameter.instance,
        "screen": (parameter.sampling and parameter.sampling.screen) or None,
        "bake": parameter.bake or None,
        "color": parameter.color or None,
        "label": parameter.label or None,
        "section": parameter.section or None,
    }
    return {key: value for key, value in entry.items() if value is not None}


def _tidy(number: Scalar) -> Scalar:
    return float(float_text(number)) if isinstance(number, float) else number
