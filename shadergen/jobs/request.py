"""What a user asks for. Every command makes one of these, and hands on nothing else."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from shadergen.project.file import find_project
from shadergen.project.model import Project, Saved
from shadergen.support import limits
from shadergen.support.paths import PathLike
from shadergen.support.sizes import SizeLike

# A number, a bool, a sequence of them or the text of --set; for a sampler, a path, field or array.
Settings = Mapping[str, Any]
Options = Mapping[str, bool | int | float | str]


@dataclass(frozen=True)
class Request:
    """What is empty or None is left to the project, and then to the source."""

    project: Project = field(default_factory=Project)
    sources: Sequence[PathLike] = ()
    targets: Sequence[str] = ()
    size: SizeLike | None = None
    format: str | None = None
    time: float | None = None
    parameters: Settings = field(default_factory=dict)
    # Parameters from shadergen.toml. They give way to the others, and their paths start there.
    saved: Settings = field(default_factory=dict)
    options: Options = field(default_factory=dict)
    include: Sequence[PathLike] = ()
    only: Sequence[str] = ()
    # Whether programs keep the noise library's functions that their sources do not use.
    keeps_unused: bool = False
    mipmaps: bool = False
    cube: bool = False
    # Of a material, and the convention of its normals.
    map: str | None = None
    normals: str | None = None
    checkpoint: str | None = None
    timeout: float = limits.RUN_SECONDS

    def with_saved(self, saved: Saved, **more: Any) -> Request:
        """Fill in what is not asked for from a case, a bake or a drop."""
        return replace(
            self,
            size=saved.size if self.size is None else self.size,
            format=saved.format if self.format is None else self.format,
            saved=saved.parameters,
            options={**saved.options, **self.options},
            **more,
        )

    def without_settings(self) -> Request:
        """For a field that only a sampler asks for."""
        return Request(self.project, timeout=self.timeout)


def listed(target: str | None) -> list[str]:
    return [] if target is None else [target]


def make_request(project: Project | None = None, **given: Any) -> Request:
    """In the nearest project, unless one is given."""
    settings = {name: value for name, value in given.items() if value is not None}
    return Request(project or find_project(granted=settings.get("include", ())), **settings)
