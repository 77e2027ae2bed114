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
    from shadergen.building import BuiltShader, build, generate
    from shadergen.catalog import describe
    from shadergen.doctor import Finding, diagnose
    from shadergen.golden.results import Report, Result
    from shadergen.golden.suite import run_tests
    from shadergen.rendering import bake, bake_project, bake_to_file, render, render_to_file
    from shadergen.shader import Shader

__all__ = [
    "BuiltShader",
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
    "generate",
    "render",
    "render_to_file",
    "run_tests",
]

# Imported on first use, so that a command or a worker pays only for what it needs.
_MODULES = {
    "building": ("BuiltShader", "build", "generate"),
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
