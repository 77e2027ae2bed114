"""Work out what a drop holds, whatever the engine: pictures, programs, libraries and so on."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from shadergen.analysis.features import inputs_read
from shadergen.compile.driver import compile_program, load_program
from shadergen.compile.shader import PASS_MARK, Shader
from shadergen.compile.target import Target
from shadergen.drops.overviews import KINDS
from shadergen.ir import tree
from shadergen.ir.host_inputs import CHANNELS, channel_of
from shadergen.ir.interface import Surface
from shadergen.ir.naming import class_name, in_ascii
from shadergen.ir.parameters import Parameter
from shadergen.ir.program import Program
from shadergen.ir.traversal import statements
from shadergen.ir.types import SAMPLER_2D, SAMPLER_3D, SAMPLER_CUBE, Type
from shadergen.jobs.baked_textures import (
    NO_KEYS,
    fields_read,
    require_fit,
    with_baked_textures,
)
from shadergen.jobs.devices import on_any_runtime
from shadergen.jobs.job import Job, black
from shadergen.jobs.loading import as_dome, bind_settings, load
from shadergen.jobs.ranges import collect_field
from shadergen.jobs.request import Request
from shadergen.jobs.texture_files import Progress, write_field
from shadergen.project.settings import Bound, bind
from shadergen.run.draws import Texture
from shadergen.support.contents import FIELD
from shadergen.support.errors import SourceError, UsageError, warn
from shadergen.support.formats import FORMATS, UNCOMPRESSED, require_format
from shadergen.support.image_formats import WIDEST
from shadergen.support.paths import TEMPLATES, display
from shadergen.support.reflection import Reflection
from shadergen.support.sizes import Size, parse_size
from shadergen.support.stages import COMPUTE, PROGRAM
from shadergen.textures.containers import Layout
from shadergen.textures.texels import Texels, to_floats, to_format
from shadergen.textures.writers import write_slabs

# The samplers that every engine has.
PLAIN_SAMPLERS = (SAMPLER_2D, SAMPLER_3D, SAMPLER_CUBE)
_DTYPES = {"float": "<f4", "int": "<i4", "uint": "<u4"}
_STEPS_OF_PROGRESS = 16


@dataclass(frozen=True)
class Item:
    """One source of the drop, with the settings that it is compiled with."""

    name: str  # safe in any file name, URL or string
    program: Program
    size: Size
    format: str
    bound: Bound
    # The texture that each sampler parameter reads.
    textures: Mapping[str, "Asset"]
    # `Contents.compiled`, to which each shader that is compiled from this item is added.
    compiled: list[tuple[Target, Shader]]
    # If this picture only serves as the example of a field: that field's texture.
    shows: "Asset | None" = None

    @property
    def title(self) -> str:
        return class_name(self.name)

    @property
    def surface(self) -> Surface | None:
        return self.program.interface.surface

    @property
    def is_sunlit(self) -> bool:
        programs = (self.program, *self.program.passes)
        return any(
            name.startswith("sun") for each in programs for name in each.interface.scene_inputs
        )

    @property
    def follows_position(self) -> bool:
        return "position" in inputs_read(self.program)

    @property
    def per_instance(self) -> list[Parameter]:
        return [each for each in self.program.parameters.values() if each.instance is not None]

    def shader(self, target: Target, view: str = "") -> Shader:
        program = replace(self.program, name=self.name) if self.shows else self.program
        program = program.viewed(view) if view else program
        shader = compile_program(
            program, target, format=self.format, size=self.size, defaults=self.bound.values
        )
        self.compiled.append((target, shader))
        return shader

    def unfiltered(self, target: Target, view: str = "") -> Shader | None:
        """Compile a fallback for devices that cannot filter 32-bit floats, if they need one."""
        floats = {n for n, asset in self.textures.items() if asset.layout.format.endswith("32f")}
        programs = (self.program, *self.program.passes)
        readers = (uniform.parameter for each in programs for uniform in each.module.uniforms)
        if not any(
            (each.feed.format == "rgba32f" if each.feed else each.name in floats)
            for each in readers
            if each.sampling and each.sampling.filter != "nearest"
        ):
            return None
        with suppress(SourceError):  # such a device will then report what it lacks
            return self.shader(target.able(unfiltered=frozenset(floats)), view)
        return None

    def pass_file(self, reflection: Reflection) -> str:
        return f"{self.name}{PASS_MARK}{reflection['name']}{Path(reflection['file']).suffix}"

    def channel_sizes(self, reflection: Reflection) -> list[int]:
        """Return iChannelResolution. A pass that follows the picture's size counts as 1x1."""
        sizes: dict[str, Size] = dict.fromkeys(CHANNELS, (1, 1, 1))
        for entry in reflection["textures"]:
            layout = None if "pass" in entry else self.textures[entry["parameter"]].layout
            size = (*layout.size, layout.faces) if layout else (*entry.get("size", (1, 1)), 1)
            sizes[channel_of(entry["parameter"])] = size[:3]
        return [side for name in CHANNELS for side in sizes[name]]

    @property
    def is_opaque(self) -> bool:
        """True if alpha is unused, or each `return` of the entry point gives a literal 1."""
        if self.program.content.stage:  # where no triangle lies, the page shows
            return False
        if self.surface:  # of its swatch, where a cut-out's holes show the page
            return not ("alpha" in self.surface.sets or self.surface.discards)
        entry = next(
            f for f in self.program.module.functions if f.callee is self.program.entry.callee
        )
        results = (s.value for s in statements(entry.body) if isinstance(s, tree.Jump) and s.value)
        return not self.program.output.blends or all(
            isinstance(color, tree.Construct)
            and isinstance(alpha := color.operands[-1], tree.Literal)
            and alpha.value == 1
            for color in results
        )


@dataclass
class Asset:
    """A texture of the drop: either a field to bake, or texels that the user has given."""

    name: str
    layout: Layout
    request: Request
    field: Item | None = None
    # One array for each face or layer, or one for a whole volume.
    given: Sequence[Texels] = ()
    # The type of its sampler, if that is not a plain one. `layout.faces` then also counts layers,
    # and the format is rgba32i or rgba32ui for integers, or r32f for depths.
    sampler: Type | None = None

    @property
    def title(self) -> str:
        return class_name(self.name)

    @property
    def is_volume(self) -> bool:
        return len(self.layout.size) == 3

    def write(self, path: Path, progress: Progress | None = None, *, upright: bool = False) -> None:
        """Write the texture to a file. With `upright`, a 2D texture has its top row first."""
        if self.sampler and self.sampler.texel != "float":  # no container has these formats
            path.write_bytes(b"".join(each.tobytes() for each in self.given))
            return
        upright &= not self.is_volume and self.layout.faces == 1
        layout = self.layout._replace(is_upright=upright)
        if self.field and self.field.format == layout.format and not upright:
            job = replace(self._job(), fewest_slabs=_STEPS_OF_PROGRESS if progress else 1)
            written = on_any_runtime(job, lambda job: write_field(job, path, layout, progress))
            self._settle(written.format)
            loss = written.loss
        else:
            texels = [each[:: -1 if upright else 1] for each in self.texels()]
            loss = write_slabs(path, texels, layout._replace(format=self.layout.format))
        if loss:
            warn(f"{self.name}: {loss}")

    def texels(self) -> Sequence[Texels]:
        if not self.field:
            return self.given
        baked = on_any_runtime(self._job(), collect_field)
        if baked.dtype != FORMATS[self.field.format].dtype:
            self._settle("rgba16f" if baked.itemsize == 2 else "rgba32f")
        return [to_format(baked, self.layout.format)]

    def _settle(self, format_: str) -> None:
        """Adopt the format that baking chose, which is wider than the default if need be."""
        assert self.field
        if format_ != self.field.format:
            self.field = replace(self.field, format=format_)
            self.layout = self.layout._replace(format=format_)

    def _job(self) -> Job:
        assert self.field
        program, bound = self.field.program, self.field.bound
        textures = with_baked_textures(program, bound, self.request)
        size, format_ = self.field.size, self.field.format
        job = Job(program, "", size, format_, 0.0, bound.values, textures, self.request.timeout)
        return replace(job, may_widen=program.output.may_widen and self.request.format is None)


class Contents:
    """All the items and textures of a drop. `substitutes` is `Engine.substitutes`."""

    # If not, pages compute the fields' textures themselves.
    bakes = True

    def __init__(
        self,
        programs: Sequence[Program],
        request: Request,
        substitutes: Mapping[str, str],
        *,
        has_screen: bool = False,
    ) -> None:
        # Whether the engine feeds `@screen` and `@depth`, which then need no texture.
        self._has_screen = has_screen
        self.request, self._substitutes = request, substitutes
        self._fields: dict[Path, Asset] = {}
        self._named = {p.path.resolve(): p for p in programs if p.content is FIELD}
        self._names: dict[str, object] = {}
        # Maps each name in the drop, case-folded, to what it was before it was made safe.
        self.origins: dict[str, str] = {}
        # Every shader that has been compiled for the drop, with its target, for validation.
        self.compiled: list[tuple[Target, Shader]] = []
        self.assets: list[Asset] = []
        self.libraries = [self._item(p) for p in programs if not p.can_run]
        self.pictures = [
            self._viewer(self._field(p.path, 0)) if p.content is FIELD else self._item(p)
            for p in programs
            if p.can_run and not p.content.stage
        ]
        self.programs = [self._item(p) for p in programs if p.content.stage is PROGRAM]
        self.kernels = [self._item(p) for p in programs if p.content.stage is COMPUTE]

    def by_kind(self) -> list[tuple[str, Item | Asset]]:
        """Return everything in the drop, each with its kind among `overviews.KINDS`."""
        lists = (self.pictures, self.programs, self.kernels, self.libraries)
        items = [(kind, each) for kind, own in zip(KINDS, lists, strict=False) for each in own]
        return [*items, *((KINDS[-1], asset) for asset in self.assets)]

    def as_dome(self, picture: Item) -> Item:
        dome = as_dome(picture.program, self.request)
        return picture if dome is picture.program else self.item_of(dome)

    def item_of(self, program: Program) -> Item:
        """Return the item for another reading of one of the sources."""
        return self._item(program)

    def _item(self, program: Program, depth: int = 0, *, is_named: bool = True) -> Item:
        request = self.request if is_named else self.request.without_settings()
        name = self._claim(program.name, program.path.resolve())
        bound = bind_settings(program, request)
        textures = {}
        fed = {each.name for each in program.screens if self._has_screen}
        if given := fed & {*bound.textures, *bound.fields}:
            warn(f"'{min(given)}' reads the engine's own screen, so its setting is not used")
        for parameter, path in fields_read(program, bound, depth):
            if parameter.name in fed:
                continue
            textures[parameter.name] = asset = self._field(path, depth + 1)
            assert asset.field
            require_fit(asset.field.program, parameter)
        for parameter in (each for each in program.parameters.values() if each.name not in fed):
            if parameter.sampling and parameter.name not in textures:
                unset = NO_KEYS if parameter.follows else black(parameter.type.name)
                texture = bound.textures.get(parameter.name) or unset
                textures[parameter.name] = self._given(name, parameter, texture)
            if parameter.sampling:
                self._suit(textures[parameter.name], parameter.sampling.filter)
        # If the sources include both pictures and fields, --size applies to the fields.
        is_sized = request.size is not None and (program.content is FIELD or not self._named)
        size = parse_size(request.size or "", program.dimensions) if is_sized else program.size
        format_ = require_format(self.request.format or program.format)
        format_ = (
            self._supported(program, format_) if program.content.has_format else program.format
        )
        return Item(name, program, size, format_, bound, textures, self.compiled)

    def _supported(self, field: Program, format_: str) -> str:
        substitute = self._substitutes.get(format_, format_)
        if field.dimensions == 3:  # OpenGL has no compressed volumes
            substitute = UNCOMPRESSED.get(substitute, substitute)
        if substitute != format_:
            warn(f"this engine does not take {format_} here, so {field.name} ships as {substitute}")
        return substitute

    def _suit(self, asset: Asset, filter_: str) -> None:
        """Adapt a texture to the filter of a sampler that reads it.

        Some drivers round what they filter from 8 bits, and a shader may magnify that. So a
        field ships with 16, unless the user has asked for the field itself, or for a format.
        """
        if filter_ == "mipmap":
            asset.layout = asset.layout._replace(mipmaps=True)
        is_ours = asset.field and asset.field.program.path.resolve() not in self._named
        if is_ours and filter_ != "nearest" and self.request.format is None:
            wide = {"r8": "r16f", "rg8": "rgba16f", "rgba8": "rgba16f"}
            asset.layout = asset.layout._replace(format=wide.get(f := asset.layout.format, f))

    def _field(self, path: Path, depth: int) -> Asset:
        """Return a field's texture. The user's settings apply only if it is among the sources."""
        if (key := path.resolve()) not in self._fields:
            named = self._named.get(key)
            program = named or load(path, self.request.without_settings())
            item = self._item(program, depth, is_named=named is not None)
            layout = Layout(item.size, item.format, self.request.mipmaps)
            self._fields[key] = Asset(item.name, layout, self.request, item)
            self.assets.append(self._fields[key])
        return self._fields[key]

    def _given(self, owner: str, parameter: Parameter, texture: Texture) -> Asset:
        """Return the asset for a given texture."""
        name = self._claim(f"{owner}-{parameter.name}", (owner, parameter.name))
        if known := next((asset for asset in self.assets if asset.name == name), None):
            return known
        type_, (*_, depth) = parameter.type, texture.size
        numbers = np.frombuffer(texture.levels[0], _DTYPES[type_.texel])
        texels, format_ = _stored(numbers.reshape(*texture.size[::-1], 4), type_)
        is_volume = type_.shape == "3D"
        layout = Layout(texture.size[: 2 + is_volume], format_, faces=1 if is_volume else depth)
        asset = Asset(name, layout, self.request, given=[texels] if is_volume else [*texels])
        asset.sampler = None if type_ in PLAIN_SAMPLERS else type_
        self.assets.append(asset)
        return asset

    def _viewer(self, asset: Asset) -> Item:
        options = {"dimensions": len(asset.layout.size)}
        program = load_program(TEMPLATES / "support/viewer.glsl.jinja", options)
        name = self._claim(f"{asset.name}-viewer", program.path)
        bound = bind(program, {})
        size, format_ = program.size, program.format
        return Item(name, program, size, format_, bound, {"data": asset}, self.compiled, asset)

    def _claim(self, wish: str, owner: object) -> str:
        """Make a name safe for files and code, and refuse it if another owner has it."""
        name = re.sub(r"[^\w-]+", "-", in_ascii(wish)).strip("-")
        self.origins[class_name(name).casefold()] = unicodedata.normalize("NFC", wish)
        other = self._names.setdefault(class_name(name).casefold(), owner)
        if other != owner:
            first, second = (display(o) if isinstance(o, Path) else o for o in (other, owner))
            raise UsageError(f"{first} and {second} would both be called {name}; rename one")
        return name


def _stored(texels: Texels, sampler: Type) -> tuple[Texels, str]:
    """Return texels in the smallest format that loses nothing, with that format."""
    if sampler.texel != "float":
        return texels, WIDEST[sampler.texel]
    if sampler.is_shadow:
        return texels, "r32f"
    exact = (f for f in ("rgba8", "rgba16f") if (to_floats(to_format(texels, f)) == texels).all())
    format_ = next(exact, "rgba32f")
    return to_format(texels, format_), format_
