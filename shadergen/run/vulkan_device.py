"""A Vulkan device, and the objects of one piece of work on it. This module lives in a worker."""

from contextlib import ExitStack
from functools import cache
from typing import Any

import vulkan as vk

from shadergen.run.drivers import choose_device
from shadergen.support.errors import MissingToolError


def constant(name: str) -> int:
    return int(getattr(vk, f"VK_{name}"))


@cache
def instance() -> Any:
    application = vk.VkApplicationInfo(apiVersion=vk.VK_MAKE_VERSION(1, 2, 0))
    return vk.vkCreateInstance(vk.VkInstanceCreateInfo(pApplicationInfo=application), None)


def make_object(device: Any, cleanup: ExitStack, kind: str, **settings: object) -> Any:
    """Create an object such as a "Buffer", which lives until `cleanup` ends."""
    info = getattr(vk, f"Vk{kind}CreateInfo")(**settings)
    made = getattr(vk, f"vkCreate{kind}")(device, info, None)
    cleanup.callback(getattr(vk, f"vkDestroy{kind}"), device, made, None)
    return made


@cache
def computing_device() -> tuple[Any, Any, int]:
    """Return the physical device, the logical one, and the family of its queue."""
    try:
        gpus = vk.vkEnumeratePhysicalDevices(instance())
    except vk.VkError as error:
        raise MissingToolError(f"Vulkan does not start ({type(error).__name__})") from None
    gpu = choose_device((vk.vkGetPhysicalDeviceProperties(g).deviceName, g) for g in gpus)
    if gpu is None:
        raise MissingToolError("Vulkan has no device")
    families = enumerate(vk.vkGetPhysicalDeviceQueueFamilyProperties(gpu))
    family = next(n for n, each in families if each.queueFlags & vk.VK_QUEUE_COMPUTE_BIT)
    queue = vk.VkDeviceQueueCreateInfo(queueFamilyIndex=family, pQueuePriorities=[1.0])
    features = vk.vkGetPhysicalDeviceFeatures(gpu)
    settings = vk.VkDeviceCreateInfo(pQueueCreateInfos=[queue], pEnabledFeatures=features)
    return gpu, vk.vkCreateDevice(gpu, settings, None), family


class Work:
    """One command buffer, and the buffers and images that it uses."""

    def __init__(self, cleanup: ExitStack) -> None:
        self.gpu, self.device, self._family = computing_device()
        self.cleanup = cleanup
        pool = self.make("CommandPool", queueFamilyIndex=self._family)
        wanted = vk.VkCommandBufferAllocateInfo(commandPool=pool, commandBufferCount=1)
        self._allocated = vk.vkAllocateCommandBuffers(self.device, wanted)
        self.commands = self._allocated[0]
        vk.vkBeginCommandBuffer(self.commands, vk.VkCommandBufferBeginInfo())

    def make(self, kind: str, **settings: object) -> Any:
        return make_object(self.device, self.cleanup, kind, **settings)

    def _memory(self, needs: Any, flags: int = 0) -> Any:
        properties = vk.vkGetPhysicalDeviceMemoryProperties(self.gpu)
        index = next(
            n
            for n in range(properties.memoryTypeCount)
            if needs.memoryTypeBits >> n & 1
            if properties.memoryTypes[n].propertyFlags & flags == flags
        )
        wanted = vk.VkMemoryAllocateInfo(allocationSize=needs.size, memoryTypeIndex=index)
        memory = vk.vkAllocateMemory(self.device, wanted, None)
        self.cleanup.callback(vk.vkFreeMemory, self.device, memory, None)
        return memory

    def buffer(self, content: bytes | bytearray | memoryview) -> tuple[Any, memoryview]:
        """Return a buffer for any use, and its bytes, which the host can read and write."""
        uses = ("STORAGE_BUFFER", "UNIFORM_BUFFER", "TRANSFER_SRC", "TRANSFER_DST")
        usage = sum(constant(f"BUFFER_USAGE_{use}_BIT") for use in uses)
        buffer = self.make("Buffer", size=len(content), usage=usage)
        shared = vk.VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | vk.VK_MEMORY_PROPERTY_HOST_COHERENT_BIT
        memory = self._memory(vk.vkGetBufferMemoryRequirements(self.device, buffer), shared)
        vk.vkBindBufferMemory(self.device, buffer, memory, 0)
        mapped = memoryview(vk.vkMapMemory(self.device, memory, 0, len(content), 0))
        mapped[:] = content
        return buffer, mapped

    def image(self, **settings: object) -> Any:
        image = self.make("Image", samples=1, **settings)
        memory = self._memory(vk.vkGetImageMemoryRequirements(self.device, image))
        vk.vkBindImageMemory(self.device, image, memory, 0)
        return image

    def barrier(self, *layout_changes: Any) -> None:
        """Let all later commands, and the host, see what the earlier ones wrote."""
        access = vk.VK_ACCESS_MEMORY_READ_BIT | vk.VK_ACCESS_MEMORY_WRITE_BIT
        memory = vk.VkMemoryBarrier(srcAccessMask=access, dstAccessMask=access)
        earlier = vk.VK_PIPELINE_STAGE_ALL_COMMANDS_BIT
        later = earlier | vk.VK_PIPELINE_STAGE_HOST_BIT
        images = len(layout_changes), list(layout_changes) or None
        vk.vkCmdPipelineBarrier(self.commands, earlier, later, 0, 1, [memory], 0, None, *images)

    def finish(self) -> None:
        self.barrier()
        vk.vkEndCommandBuffer(self.commands)
        queue = vk.vkGetDeviceQueue(self.device, self._family, 0)
        vk.vkQueueSubmit(queue, 1, [vk.VkSubmitInfo(pCommandBuffers=[self.commands])], None)
        vk.vkQueueWaitIdle(queue)
