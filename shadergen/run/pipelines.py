"""Compile a Vulkan pipeline in a worker, and read its compiler's statistics. It draws nothing."""

from collections.abc import Callable, Mapping
from contextlib import ExitStack
from functools import cache, partial
from typing import Any

import vulkan as vk

from shadergen.run.descriptors import Bound
from shadergen.run.vulkan_device import constant, instance, make_object
from shadergen.support.errors import RunError

_LAST_STAGES = vk.VK_SHADER_STAGE_FRAGMENT_BIT | vk.VK_SHADER_STAGE_COMPUTE_BIT
_CAPTURE = vk.VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR


@cache
def _gpu() -> Any:
    return vk.vkEnumeratePhysicalDevices(instance())[0]


@cache
def _device() -> Any:
    features = vk.VkPhysicalDevicePipelineExecutablePropertiesFeaturesKHR(pipelineExecutableInfo=1)
    settings = vk.VkDeviceCreateInfo(
        pNext=features,
        pQueueCreateInfos=[vk.VkDeviceQueueCreateInfo(queueCount=1, pQueuePriorities=[1.0])],
        ppEnabledExtensionNames=["VK_KHR_pipeline_executable_properties"],
    )
    return vk.vkCreateDevice(_gpu(), settings, None)


def version() -> str:
    number = vk.vkGetPhysicalDeviceProperties(_gpu()).driverVersion
    parts = (vk.VK_VERSION_MAJOR, vk.VK_VERSION_MINOR, vk.VK_VERSION_PATCH)
    return ".".join(str(part(number)) for part in parts)


def statistics(shader: Bound, vertex_shader: Bound | None, is_mesh: bool) -> list[dict[str, int]]:
    """Measure the fragment shader that follows `vertex_shader`, or else a compute shader.

    If it draws a mesh, it has a depth test, and the vertex shader is measured too.
    """
    with ExitStack() as stack:
        make = partial(make_object, _device(), stack)
        try:
            pipeline = _pipeline(make, shader, vertex_shader, has_depth=is_mesh)
        except vk.VkError as error:
            raise RunError(f"it refused the shader ({type(error).__name__})") from None
        stack.callback(vk.vkDestroyPipeline, _device(), pipeline, None)
        stages = [_LAST_STAGES, *[vk.VK_SHADER_STAGE_VERTEX_BIT] * is_mesh]
        return [_read(pipeline, stage) for stage in stages]


def _pipeline(
    make: Callable[..., Any], shader: Bound, vertex_shader: Bound | None, *, has_depth: bool
) -> Any:
    def stage(binary: bytes, kind: int) -> Any:
        module = make("ShaderModule", codeSize=len(binary), pCode=binary)
        return vk.VkPipelineShaderStageCreateInfo(stage=kind, module=module, pName="main")

    bindings = [
        vk.VkDescriptorSetLayoutBinding(
            binding=number,
            descriptorType=constant(f"DESCRIPTOR_TYPE_{kind}"),
            descriptorCount=1,
            stageFlags=vk.VK_SHADER_STAGE_ALL,
        )
        for number, kind in enumerate((vertex_shader or shader).kinds)
    ]
    layout = make("PipelineLayout", pSetLayouts=[make("DescriptorSetLayout", pBindings=bindings)])
    if vertex_shader is None:
        compute = stage(shader.binary, vk.VK_SHADER_STAGE_COMPUTE_BIT)
        info = vk.VkComputePipelineCreateInfo(flags=_CAPTURE, stage=compute, layout=layout)
        return vk.vkCreateComputePipelines(_device(), None, 1, [info], None)[0]
    stages = [
        stage(vertex_shader.binary, vk.VK_SHADER_STAGE_VERTEX_BIT),
        stage(shader.binary, vk.VK_SHADER_STAGE_FRAGMENT_BIT),
    ]
    state = _plain_drawing(make, vertex_shader.inputs, shader.outputs, has_depth=has_depth)
    info = vk.VkGraphicsPipelineCreateInfo(flags=_CAPTURE, pStages=stages, layout=layout, **state)
    return vk.vkCreateGraphicsPipelines(_device(), None, 1, [info], None)[0]


def _plain_drawing(
    make: Callable[..., Any],
    inputs: Mapping[int, str],
    outputs: Mapping[int, str],
    *,
    has_depth: bool,
) -> dict[str, Any]:
    """Return the state for drawing triangles to 8-bit targets, without blending."""
    general = vk.VK_IMAGE_LAYOUT_GENERAL
    kinds = (outputs.get(n, "SFLOAT") for n in range(max(outputs, default=0) + 1))
    colors = [f"R8G8B8A8_{kind.replace('SFLOAT', 'UNORM')}" for kind in kinds]
    targets = [
        vk.VkAttachmentDescription(
            format=constant(f"FORMAT_{name}"), samples=1, finalLayout=general
        )
        for name in colors + ["D32_SFLOAT"] * has_depth
    ]
    places = [vk.VkAttachmentReference(number, general) for number in range(len(targets))]
    subpass = vk.VkSubpassDescription(
        pColorAttachments=places[: len(colors)],
        pDepthStencilAttachment=places[-1] if has_depth else None,
    )
    area = vk.VkRect2D(vk.VkOffset2D(0, 0), vk.VkExtent2D(64, 64))
    return {
        "renderPass": make("RenderPass", pAttachments=targets, pSubpasses=[subpass]),
        "pDepthStencilState": vk.VkPipelineDepthStencilStateCreateInfo(
            depthTestEnable=has_depth,
            depthWriteEnable=has_depth,
            depthCompareOp=vk.VK_COMPARE_OP_LESS_OR_EQUAL,
        ),
        "pVertexInputState": _vertex_input(inputs),
        "pInputAssemblyState": vk.VkPipelineInputAssemblyStateCreateInfo(
            topology=vk.VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST
        ),
        "pViewportState": vk.VkPipelineViewportStateCreateInfo(
            pViewports=[vk.VkViewport(0, 0, 64, 64, 0, 1)], pScissors=[area]
        ),
        "pRasterizationState": vk.VkPipelineRasterizationStateCreateInfo(lineWidth=1),
        "pMultisampleState": vk.VkPipelineMultisampleStateCreateInfo(rasterizationSamples=1),
        "pColorBlendState": vk.VkPipelineColorBlendStateCreateInfo(
            pAttachments=[vk.VkPipelineColorBlendAttachmentState(colorWriteMask=0b1111)]
            * len(colors)
        ),
    }


def _vertex_input(inputs: Mapping[int, str]) -> Any:
    attributes = [
        vk.VkVertexInputAttributeDescription(n, 0, constant(f"FORMAT_R32G32B32A32_{kind}"), 16 * n)
        for n, kind in inputs.items()
    ]
    buffer = vk.VkVertexInputBindingDescription(0, 16 * (max(inputs, default=0) + 1))
    fed = {"pVertexBindingDescriptions": [buffer], "pVertexAttributeDescriptions": attributes}
    return vk.VkPipelineVertexInputStateCreateInfo(**fed if inputs else {})


def _read(pipeline: Any, stages: int) -> dict[str, int]:
    parts, rows = (
        vk.vkGetDeviceProcAddr(_device(), f"vkGetPipelineExecutable{what}KHR")
        for what in ("Properties", "Statistics")
    )
    found: dict[str, int] = {}
    for number, part in enumerate(parts(_device(), vk.VkPipelineInfoKHR(pipeline=pipeline))):
        if part.stages & stages:
            info = vk.VkPipelineExecutableInfoKHR(pipeline=pipeline, executableIndex=number)
            for row in rows(_device(), info):
                value = (row.value.b32, row.value.i64, row.value.u64, row.value.f64)[row.format]
                found.setdefault(row.name, round(value))
    return found
