"""Describe an engine, find one by its name, and write a drop for it."""

import importlib
import tempfile
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from shadergen.compile.target import Target
from shadergen.drops.contents import PLAIN_SAMPLERS, Contents
from shadergen.drops.folder import MANIFEST, Draft, DroppedFile, install
from shadergen.drops.validation import validate_drop
from shadergen.front.passes import feeds
from shadergen.ir.program import Program
from shadergen.ir.types import Type
from shadergen.jobs.loading import load_all
from shadergen.jobs.request import Request
from shadergen.project.model import ENGINE_NAMES, EXTRA_NAMES
from shadergen.project.outputs import require_harmless
from shadergen.support import reads
from shadergen.support.errors import SourceError, UsageError, unknown, warn
from shadergen.support.formats import UNCOMPRESSED
from shadergen.support.paths import display, is_native
from shadergen.support.reflection import Reflection
from shadergen.support.stages import NATIVE, Stage

AS_FLOATS = {"r16": "r32f", "rgba16": "rgba32f", "rgba8snorm": "rgba16f"}


class Engine(NamedTuple):
    # Writes the files of each source into the draft, and describes the source.
    fill: Callable[["Engine", Contents, Draft], None]
    # The targets that pictures, libraries and the libraries' CPU twins are compiled for.
    pictures: Target
    libraries: Target
    twins: Target | None = None
    # The template of each file that covers all sources in the folder.
    overviews: Mapping[str, str] = {}
    runs_passes: bool = False
    # What `@screen` and `@depth` read: "own", "standard" for the swatch's scene, or nothing.
    screen: str = "standard"
    # Whether it leaves out some files of a picture, unless `--also` asks for them.
    has_extras: bool = False
    # Which of the stages PROGRAM and COMPUTE it takes sources for.
    stages: tuple[Stage, ...] = ()
    # The types of sampler that it can feed.
    samplers: Collection[Type] = PLAIN_SAMPLERS
    # For each texel format that the engine lacks, one that is at least as precise.
    substitutes: Mapping[str, str] = AS_FLOATS | UNCOMPRESSED
    # The suffixes of the files that are validated by having the engine itself load them.
    loads: tuple[str, ...] = ()
    # What its templates can use, besides `engine` (its name) and `contents`.
    variables: Mapping[str, object] = {}
    # The name of its module, which `find_engine` fills in.
    name: str = ""

    def draft_twins(
        self, contents: Contents, draft: Draft, suffix: str = ""
    ) -> dict[str, Reflection]:
        """Add the CPU twin of each library that can have one, and return their reflection data."""
        assert self.twins
        drafted = {}
        for item in contents.libraries if draft.wants("twins") else ():
            renamed = replace(item, program=replace(item.program, name=item.name + suffix))
            try:
                twin = renamed.shader(self.twins)
            except SourceError as error:
                reason = error.diagnostics[0]
                message = f"{item.name} is dropped without a twin: {reason.message}"
                warn(reason._replace(severity="warning", message=message))
                continue
            for name, content in twin.files.items():
                draft.write(name, content)
            drafted[item.name] = twin.reflection
        return drafted


def find_engine(name: str) -> Engine:
    if name not in ENGINE_NAMES:
        raise unknown("engine", name, ENGINE_NAMES)
    engine: Engine = importlib.import_module(f"{__package__}.{name}").ENGINE
    return engine._replace(name=name)


def write_drop(name: str, request: Request, output: Path, *, force: bool) -> list[DroppedFile]:
    engine = find_engine(name)
    for extra in request.also:
        if extra not in EXTRA_NAMES:
            raise unknown("value for --also:", extra, EXTRA_NAMES)
        if not engine.has_extras:
            raise UsageError(f"--also is for Godot; the {name} drop has all its files anyway")
    with tempfile.TemporaryDirectory() as folder, reads.recording() as inputs:
        programs = load_all(request, skips=lambda path: is_native(path) and not request.sources)
        for program in programs:
            require_support(name, program)
        contents = Contents(
            programs, request, engine.substitutes, has_screen=engine.screen == "own"
        )
        draft = _fill(engine, contents, Path(folder), output)
        for file in (MANIFEST, *engine.overviews, *(path.name for path in draft.folder.iterdir())):
            require_harmless(output / file, request.project, inputs)
        validate_drop(draft.folder, contents, engine.libraries, engine.twins, engine.loads)
        return install(draft, contents.origins, engine.overviews, force=force)


def require_support(name: str, program: Program) -> None:
    """Refuse a source that the engine cannot take, and name the engines that can."""

    def lack(what: str, has_it: Callable[[Engine], bool]) -> str:
        *others, last = (each for each in ENGINE_NAMES if has_it(find_engine(each)))
        able = f"those for {', '.join(others)} and {last}" if others else f"the one for {last}"
        return f"the {name} drop cannot {what}; {able} can"

    engine, stage, shown = find_engine(name), program.content.stage, display(program.path)
    if stage is NATIVE:
        raise UsageError(
            f"{shown} is Godot's own shader, so there is nothing to drop; "
            "use the file as it is, or check it with `render` or `test`"
        )
    if stage and stage not in engine.stages:
        what = f"take {shown}, which is a {program.content.noun}"
        raise UsageError(lack(what, lambda each: stage in each.stages))
    if program.passes and not engine.runs_passes:
        raise feeds(program)[0].span.error(lack("run passes", lambda each: each.runs_passes))
    if not engine.screen and program.screens:
        reader = next(u for u in program.module.uniforms if u.parameter in program.screens)
        raise reader.variable.span.error(lack("read the screen", lambda each: each.screen == "own"))
    parts = (program, *program.passes)
    read = (
        u for part in parts for u in part.module.uniforms if u.parameter.name in part.parameters
    )
    samplers = (uniform.variable for uniform in read if uniform.parameter.sampling)
    if unfit := next((each for each in samplers if each.type not in engine.samplers), None):
        raise unfit.span.error(lack(f"feed {unfit.type}", lambda each: unfit.type in each.samplers))


def _fill(engine: Engine, contents: Contents, folder: Path, output: Path) -> Draft:
    """Draft the drop, and start again if baking widened a format that other files have stated."""
    fields = [(asset, asset.field) for asset in contents.assets]
    contents.compiled.clear()
    variables = {"engine": engine.name, "contents": contents, **engine.variables}
    draft = Draft(Path(tempfile.mkdtemp(dir=folder)), variables, output)
    engine.fill(engine, contents, draft)
    is_settled = all(asset.field is field for asset, field in fields)
    return draft if is_settled else _fill(engine, contents, folder, output)
