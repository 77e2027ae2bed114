"""Dispatch a SPIR-V kernel in Vulkan itself. This module lives in a worker process.

It is for the kernels that wgpu cannot read, which `runtimes.py` picks out.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from functools import partial
from typing import Any, NamedTuple

import vulkan as vk

from shadergen.ir.types import NAMED
from shadergen.run.draws import Draw, Storage, depths, is_buffer, level_sizes, write_uniforms
from shadergen.run.vulkan_device import Work, constant
from shadergen.support.errors import RunError
from shadergen.support.image_formats import IMAGE_FORMATS, WIDEST
from shadergen.support.sizes import Size
from shadergen.support.stages import COMPUTE

_VIEWS = {"2D": "2D", "3D": "3D", "Cube": "CUBE", "2DArray": "2D_ARRAY"}
_DEPTH = "D32_SFLOAT"
_GENERAL = vk.VK_IMAGE_LAYOUT_GENERAL


class _Descriptor(NamedTuple):
    binding: int
    # The end of its VK_DESCRIPTOR_TYPE's name.
    kind: str
    # The argument of VkWriteDescriptorSet that gives its resource.
    resource: dict[str, Any]
    # Records the command that copies its contents to where the host can read them.
    fetch: Callable[[], object] = lambda: None
    contents: memoryview = memoryview(b"")


def run(draw: Draw) -> None:
    assert draw.dispatch
    entries = (*draw.reflection["buffers"], *draw.reflection["images"])
    try:
        with ExitStack() as cleanup:
            work = Work(cleanup)
            properties = vk.vkGetPhysicalDeviceProperties(work.gpu)
            draw.dispatch.require_within(draw.reflection, properties.limits.maxStorageBufferRange)
            given = [draw.dispatch.storage[entry["name"]] for entry in entries]
            stored = list(map(partial(_storage, work), entries, given))
            _bind(work, draw, [*stored, *_inputs(work, draw)])
            work.barrier()
            vk.vkCmdDispatch(work.commands, *draw.dispatch.groups)
            work.barrier()
            for each in stored:
                each.fetch()
            work.finish()
            for storage, each in zip(given, stored, strict=True):
                if storage.result:
                    storage.save(each.contents)
    except vk.VkError as error:
        raise RunError(f"Vulkan reported {type(error).__name__}") from None


def _bind(work: Work, draw: Draw, descriptors: Sequence[_Descriptor]) -> None:
    kinds = [constant(f"DESCRIPTOR_TYPE_{each.kind}") for each in descriptors]
    compute = vk.VK_SHADER_STAGE_COMPUTE_BIT
    pairs = list(zip(descriptors, kinds, strict=True))
    bindings = [vk.VkDescriptorSetLayoutBinding(d.binding, kind, 1, compute) for d, kind in pairs]
    layouts = [work.make("DescriptorSetLayout", pBindings=bindings)]
    sizes = [vk.VkDescriptorPoolSize(kind, 1) for kind in kinds]
    pool = work.make("DescriptorPool", maxSets=1, pPoolSizes=sizes)
    wanted = vk.VkDescriptorSetAllocateInfo(descriptorPool=pool, pSetLayouts=layouts)
    sets = vk.vkAllocateDescriptorSets(work.device, wanted)
    for each, kind in pairs:
        place = {"dstSet": sets[0], "dstBinding": each.binding, "descriptorType": kind}
        write = vk.VkWriteDescriptorSet(descriptorCount=1, **place, **each.resource)
        vk.vkUpdateDescriptorSets(work.device, 1, [write], 0, None)
    layout = work.make("PipelineLayout", pSetLayouts=layouts)
    module = work.make("ShaderModule", codeSize=len(draw.code), pCode=draw.code)
    entry = draw.reflection["entry_points"][COMPUTE.name]
    stage = vk.VkPipelineShaderStageCreateInfo(stage=compute, module=module, pName=entry)
    info = vk.VkComputePipelineCreateInfo(stage=stage, layout=layout)
    pipeline = vk.vkCreateComputePipelines(work.device, None, 1, [info], None)[0]
    work.cleanup.callback(vk.vkDestroyPipeline, work.device, pipeline, None)
    point = vk.VK_PIPELINE_BIND_POINT_COMPUTE
    vk.vkCmdBindPipeline(work.commands, point, pipeline)
    vk.vkCmdBindDescriptorSets(work.commands, point, layout, 0, 1, sets, 0, None)


def _buffer(work: Work, binding: int, kind: str, content: bytearray | memoryview) -> _Descriptor:
    buffer, mapped = work.buffer(content)
    resource = {"pBufferInfo": [vk.VkDescriptorBufferInfo(buffer, 0, len(content))]}
    return _Descriptor(binding, kind, resource, contents=mapped)


def _storage(work: Work, entry: dict[str, Any], storage: Storage) -> _Descriptor:
    if is_buffer(entry):
        return _buffer(work, entry["binding"], "STORAGE_BUFFER", storage.initial.mapped())
    levels = [(storage.size, storage.initial.mapped())]
    return _image(work, entry, "STORAGE", _format_name(entry["format"]), levels)


def _inputs(work: Work, draw: Draw) -> Iterator[_Descriptor]:
    if block := draw.reflection.get("uniform_buffer"):
        write_uniforms(data := bytearray(block["size"]), draw.values)
        yield _buffer(work, block["binding"], "UNIFORM_BUFFER", data)
    for entry in draw.reflection["textures"]:
        type_, texture = NAMED[entry["type"]], draw.textures[entry["name"]]
        texels = map(depths, texture.levels) if type_.is_shadow else texture.levels
        levels = list(zip(level_sizes(texture, type_.name), texels, strict=True))
        format_ = _DEPTH if type_.is_shadow else _format_name(WIDEST[type_.texel])
        yield _image(work, entry, "SAMPLED", format_, levels)
        mode = "REPEAT" if entry["wrap"] == "repeat" else "CLAMP_TO_EDGE"
        filter_ = "NEAREST" if entry["filter"] == "nearest" else "LINEAR"
        sampler = work.make(
            "Sampler",
            **{f"addressMode{axis}": constant(f"SAMPLER_ADDRESS_MODE_{mode}") for axis in "UVW"},
            **{f"{use}Filter": constant(f"FILTER_{filter_}") for use in ("min", "mag")},
            mipmapMode=constant(f"SAMPLER_MIPMAP_MODE_{filter_}"),
            maxLod=len(levels),
            compareEnable=type_.is_shadow,
            compareOp=vk.VK_COMPARE_OP_LESS_OR_EQUAL,
        )
        resource = {"pImageInfo": [vk.VkDescriptorImageInfo(sampler=sampler)]}
        yield _Descriptor(entry["sampler_binding"], "SAMPLER", resource)


def _format_name(qualifier: str) -> str:
    """Return "R16G16_SFLOAT" for "rg16f"."""
    ending = IMAGE_FORMATS[qualifier].wgsl.lstrip("rgba")
    kind = ending.lstrip("0123456789")
    channels = "RGBA"[: IMAGE_FORMATS[qualifier].channels]
    name = "".join(channel + ending.removesuffix(kind) for channel in channels)
    return f"{name}_{kind.replace('float', 'sfloat').upper()}"


def _image(
    work: Work,
    entry: dict[str, Any],
    use: str,
    format_name: str,
    levels: Sequence[tuple[Size, bytes | memoryview]],
) -> _Descriptor:
    shape, format_ = NAMED[entry["type"]].shape, constant(f"FORMAT_{format_name}")
    aspect = constant(f"IMAGE_ASPECT_{'DEPTH' if format_name == _DEPTH else 'COLOR'}_BIT")
    layers = 1 if shape == "3D" else levels[0][0][2]
    extents = [
        vk.VkExtent3D(width, height, depth // layers) for (width, height, depth), _ in levels
    ]
    image = work.image(
        flags=vk.VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT * (shape == "Cube"),
        imageType=vk.VK_IMAGE_TYPE_3D if shape == "3D" else vk.VK_IMAGE_TYPE_2D,
        format=format_,
        extent=extents[0],
        mipLevels=len(levels),
        arrayLayers=layers,
        usage=sum(constant(f"IMAGE_USAGE_{u}_BIT") for u in (use, "TRANSFER_SRC", "TRANSFER_DST")),
    )
    whole = vk.VkImageSubresourceRange(aspect, 0, len(levels), 0, layers)
    access = vk.VK_ACCESS_TRANSFER_WRITE_BIT
    work.barrier(
        vk.VkImageMemoryBarrier(
            dstAccessMask=access, newLayout=_GENERAL, image=image, subresourceRange=whole
        )
    )
    for level, (_, texels) in enumerate(levels):
        staged, mapped = work.buffer(texels)
        part = vk.VkImageSubresourceLayers(aspect, level, 0, layers)
        regions = [vk.VkBufferImageCopy(imageSubresource=part, imageExtent=extents[level])]
        vk.vkCmdCopyBufferToImage(work.commands, staged, image, _GENERAL, 1, regions)
    view_type = constant(f"IMAGE_VIEW_TYPE_{_VIEWS[shape]}")
    view = work.make(
        "ImageView", image=image, viewType=view_type, format=format_, subresourceRange=whole
    )
    resource = {"pImageInfo": [vk.VkDescriptorImageInfo(imageView=view, imageLayout=_GENERAL)]}
    # An image that is fetched has only one level.
    fetch = partial(vk.vkCmdCopyImageToBuffer, work.commands, image, _GENERAL, staged, 1, regions)
    return _Descriptor(entry["binding"], f"{use}_IMAGE", resource, fetch, mapped)
