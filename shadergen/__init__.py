"""Write a shader once; get tested GLSL ES, GLSL compute, Godot and WGSL."""

import importlib
from typing import TYPE_CHECKING

from shadergen.errors import (
    MissingToolError,
    RunError,
    ShadergenError,
    ShaderWarning,
    SourceError,
    UsageError,
)

if TYPE_CHECKING:
    from shadergen.building import BuiltShader, build
    from shadergen.catalog import describe
    from shadergen.doctor import Finding, diagnose
    from shadergen.drops.dropping import drop, drop_project
    from shadergen.drops.folder import DroppedFile
    from shadergen.evaluating import evaluate
    from shadergen.generating import generate
    from shadergen.golden.results import Report, Result
    from shadergen.golden.suite import run_tests
    from shadergen.playground.server import preview
    from shadergen.rendering import bake, bake_project, bake_to_file, render, render_to_file
    from shadergen.shader import Shader
    from shadergen.starting import init
    from shadergen.watching import watch

__all__ = [
    "BuiltShader",
    "DroppedFile",
    "Finding",
    "MissingToolError",
    "Report",
    "Result",
    "RunError",
    "Shader",
    "ShaderWarning",
    "ShadergenError",
    "SourceError",
    "UsageError",
    "bake",
    "bake_project",
    "bake_to_file",
    "build",
    "describe",
    "diagnose",
    "drop",
    "drop_project",
    "evaluate",
    "generate",
    "init",
    "preview",
    "render",
    "render_to_file",
    "run_tests",
    "watch",
]

# Imported on first use, so that a command or a worker pays only for what it needs.
_MODULES = {
    "building": ("BuiltShader", "build"),
    "drops.dropping": ("drop", "drop_project"),
    "drops.folder": ("DroppedFile",),
    "evaluating": ("evaluate",),
    "generating": ("generate",),
    "playground.server": ("preview",),
    "starting": ("init",),
    "watching": ("watch",),
    "catalog": ("describe",),
    "shader": ("Shader",),
    "doctor": ("Finding", "diagnose"),
    "golden.results": ("Report", "Result"),
    "golden.suite": ("run_tests",),
    "rendering": ("bake", "bake_project", "bake_to_file", "render", "render_to_file"),
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        for module, names in _MODULES.items():
            if name in names:
                return getattr(importlib.import_module(f"shadergen.{module}"), name)
        raise AttributeError(f"module 'shadergen' has no attribute '{name}'")
