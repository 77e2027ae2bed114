"""Describe a source for the playground's page: its shader, and the controls that it needs."""

import secrets
from typing import Any

from shadergen.compile.driver import compile_program
from shadergen.compile.shader import Shader
from shadergen.drops import webgl, webgpu
from shadergen.drops.contents import Contents, Item
from shadergen.drops.programs import for_the_web, pack_mesh
from shadergen.ir import camera
from shadergen.ir.program import Program
from shadergen.jobs.loading import require_entry, tiling_options
from shadergen.jobs.request import Request
from shadergen.jobs.spelling import command_line, source_word
from shadergen.lower.entry.checkpoints import show_checkpoint
from shadergen.playground.sources import Choices, Opened, Sources, defaults_from
from shadergen.playground.textures import Recent, Textures
from shadergen.support import reads
from shadergen.support.contents import FIELD
from shadergen.support.errors import ShadergenError, UsageError
from shadergen.support.formats import FORMATS, MAPS
from shadergen.support.paths import builtin_sources, display
from shadergen.support.reflection import Reflection
from shadergen.support.stages import COMPUTE, NATIVE
from shadergen.support.watching import attempt
from shadergen.textures.containers import Layout

Answer = dict[str, Any]
# A mesh may be large, and the page fetches it at once.
_MESHES_KEPT = 8
# In the order of the viewer's `channel`.
_CHANNELS = ("RGB", "Red", "Green", "Blue", "Alpha")


class Studio:
    def __init__(self, sources: Sources) -> None:
        self._sources = sources
        self.textures = Textures()
        self.stamps: Recent[reads.Stamps] = Recent()
        self._meshes: Recent[bytes] = Recent(_MESHES_KEPT)

    def show(self, choices: Choices) -> Answer:
        """Describe what to draw, with a token to watch its source files by."""
        outcome, stamps = attempt(lambda: self._show(choices))
        self.stamps.put(token := secrets.token_hex(8), stamps)
        answer = {"error": str(outcome)} if isinstance(outcome, ShadergenError) else outcome
        return answer | {"token": token, "sources": [*self._sources.paths]}

    def _show(self, choices: Choices) -> Answer:
        opened = self._sources.open(choices)
        program, view = opened.shown, opened.request.view
        usual = tiling_options(program) if view in MAPS else {}
        given = {**usual, **self._sources.given_options(choices.source)}
        answer: Answer = {
            "path": "" if program.path in builtin_sources().values() else display(program.path),
            "about": " ".join(line.strip() for line in program.header),
            "options": {
                name: {"value": given.get(name, option.default), **option._asdict()}
                for name, option in program.options.items()
                if name != "block"
            },
            "checkpoints": program.checkpoint_names,
            "view": view,
        }
        try:
            _require_drawable(program)
        except UsageError as error:  # its code can still be shown
            return answer | {"error": str(error)}
        return answer | self._drawing(opened, choices.target)

    def _drawing(self, opened: Opened, target: str) -> Answer:
        program = opened.shown
        # The page sets a picture's values itself, but a field is baked with them.
        request = opened.request if program.content is FIELD else opened.untuned
        if request.checkpoint:
            program = show_checkpoint(program, request.checkpoint)
        engine = webgpu.ENGINE if target == webgpu.ENGINE.pictures.name else webgl.ENGINE
        contents = Contents([program], request, engine.substitutes)
        (item,) = contents.pictures or contents.programs
        shader = item.shader(engine.pictures)
        # Parameters are listed from the source's own GLSL: WGSL may split them into pieces, and
        # the shader that is drawn for a field is only its viewer.
        described = shader
        if item.shows or engine is not webgl.ENGINE:
            defaults = defaults_from(opened.untuned, program)
            described = compile_program(program, webgl.ENGINE.pictures, defaults=defaults)
        textures = {name: self.textures.offer(asset) for name, asset in item.textures.items()}
        fields = {"code": shader.code, "reflection": shader.reflection, "textures": textures}
        fields["passes"] = [each.code for each in shader.passes]
        if contents.programs:
            fields |= self._program_fields(item, shader, request)
        return {
            "shader": {"opaque": item.is_opaque and not item.surface, **fields},
            "size": program.size,
            "parameters": list(filter(_is_tunable, described.reflection["uniforms"])),
            "viewer": _viewer_parameters(shader, item.shows.layout) if item.shows else None,
        }

    def _program_fields(self, item: Item, shader: Shader, request: Request) -> Answer:
        content, description = pack_mesh(item, request)
        self._meshes.put(key := secrets.token_hex(8), content)
        return {
            "vertex": shader.vertex.code if shader.vertex else None,
            "reflection": for_the_web(item, shader).reflection,
            "mesh": {"url": f"mesh/{key}", **description},
        }

    def mesh(self, key: str) -> bytes:
        if key not in self._meshes:
            raise UsageError("there is no such mesh")
        return self._meshes[key]


def _require_drawable(program: Program) -> None:
    require_entry(program)
    word, stage = source_word(program.path), program.content.stage
    if stage is COMPUTE:
        raise UsageError(
            f"{word} is a kernel, which has no picture. Run it with `{command_line('run', word)}`."
        )
    if stage is NATIVE:
        line = command_line("render", word, "-o", f"{program.name}.png")
        raise UsageError(f"{word} runs only in Godot. Draw it with `{line}`, or open it there.")


def _is_tunable(uniform: Reflection) -> bool:
    is_cameras = uniform.get("follows") in camera.FOLLOWED
    return not ("role" in uniform or is_cameras or uniform["parameter"] == "isOrthographic")


def _viewer_parameters(viewer: Shader, layout: Layout) -> list[Reflection]:
    """Describe the controls of a field's viewer, with the slice in layers and channels by name."""
    own = {each["parameter"]: each for each in viewer.reflection["uniforms"]}
    channels = FORMATS[layout.format].channels
    names = {"label": "Channel", "choices": _CHANNELS[: 1 + channels]}
    parameters = [own["channel"] | names | {"default": [int(channels == 1)]}, own["tiles"]]
    for depth in layout.size[2:]:
        layers = {
            "type": "int",
            "range": [0, depth - 1],
            "limit": [0, depth - 1],
            "unit": 1 / depth,
        }
        parameters.insert(0, own["slice"] | layers | {"label": f"Layer, 0 to {depth - 1}"})
    return parameters
