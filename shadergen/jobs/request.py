"""A `Request` holds all that a user asks for. Every command makes one for the layers below."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from typing import Any

from shadergen.compile.targets import USUAL_TARGETS
from shadergen.project.file import find_project
from shadergen.project.model import Case, Drawing, Drop, Project, Saved
from shadergen.support import limits
from shadergen.support.contents import Content
from shadergen.support.paths import PathLike
from shadergen.support.sizes import SizeLike

# A number, a bool, a sequence of them or the text of --set; for a sampler, a path, field or array.
Settings = Mapping[str, Any]
Options = Mapping[str, bool | int | float | str]


@dataclass(frozen=True)
class Request:
    """A setting that is empty or None is taken from the project, or else from the source."""

    project: Project = field(default_factory=Project)
    sources: Sequence[PathLike] = ()
    targets: Sequence[str] = ()
    # The names of the only cases to test.
    cases: Sequence[str] = ()
    size: SizeLike | None = None
    format: str | None = None
    time: float | None = None
    parameters: Settings = field(default_factory=dict)
    # Parameters from shadergen.toml, with paths relative to it. `parameters` overrides them.
    saved: Settings = field(default_factory=dict)
    options: Options = field(default_factory=dict)
    include: Sequence[PathLike] = ()
    only: Sequence[str] = ()
    # Whether programs keep the noise library's functions that their sources do not use.
    keeps_unused: bool = False
    mipmaps: bool = False
    also: Sequence[str] = ()
    cube: bool = False
    # Which map of a material to bake, and the convention of its normals.
    map: str | None = None
    normals: str | None = None
    checkpoint: str | None = None
    # What a picture of a material shows, in place of its swatch.
    view: str | None = None
    # What a program draws: a built-in mesh or a file, and how many vertices and copies of it.
    mesh: PathLike | None = None
    vertices: int | None = None
    instances: int | None = None
    # How many workgroups a kernel runs in.
    groups: SizeLike | None = None
    timeout: float = limits.RUN_SECONDS

    def with_saved(self, saved: Saved, **more: Any) -> Request:
        """Fill in the missing settings from a case, a bake or a drop in shadergen.toml."""
        return replace(
            self,
            size=saved.size if self.size is None else self.size,
            format=saved.format if self.format is None else self.format,
            saved=saved.parameters,
            options={**saved.options, **self.options},
            **more,
        )

    def with_case(self, case: Case, **more: Any) -> Request:
        """Fill in the missing settings from a case, also those that say what its picture shows."""
        return self.with_saved(case, checkpoint=case.stage, view=case.view, **more)

    def for_drop(self, entry: Drop) -> Request:
        """Take the sources and the settings of a `[[drop]]`."""
        return self.with_saved(
            entry, sources=entry.sources, mipmaps=entry.mipmaps, only=entry.only, also=entry.also
        ).with_drawing(entry)

    def with_drawing(self, saved: Drawing) -> Request:
        """Fill in what a program draws. A mesh and a number of vertices replace each other."""
        drawn = saved if self.mesh is None and self.vertices is None else self
        instances = saved.instances if self.instances is None else self.instances
        return replace(self, mesh=drawn.mesh, vertices=drawn.vertices, instances=instances)

    def target_for(self, content: Content) -> str:
        """Return the first target that is named, or else the usual one for this content."""
        return (*self.targets, USUAL_TARGETS[content])[0]

    def without_settings(self) -> Request:
        """Return a request for another source, which the user's settings do not apply to."""
        return Request(self.project, timeout=self.timeout)


def make_request(arguments: Mapping[str, Any] = {}, **more: Any) -> Request:
    """Make a request from the `locals()` of an API function, whose parameters are named alike.

    `more` sets further fields. Unless a project is given, the nearest one is used.
    """
    named = {**arguments, "checkpoint": arguments.get("stage")}
    named |= {f"{one}s": [named[one]] for one in ("source", "target") if named.get(one) is not None}
    given = {each.name: named.get(each.name) for each in fields(Request)} | more
    given["project"] = given["project"] or find_project(granted=given["include"] or ())
    return Request(**{name: value for name, value in given.items() if value is not None})
