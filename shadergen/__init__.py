"""Write a shader once; get tested GLSL ES, GLSL compute, Godot and WGSL."""

import importlib
from typing import TYPE_CHECKING

from shadergen.support.diagnostics import Diagnostic
from shadergen.support.errors import (
    MissingToolError,
    RunError,
    ShadergenError,
    ShaderWarning,
    SourceError,
    UsageError,
)

if TYPE_CHECKING:
    from shadergen.api.baking import bake, bake_project, bake_to_file
    from shadergen.api.building import BuiltShader, build
    from shadergen.api.catalog import describe
    from shadergen.api.costing import cost
    from shadergen.api.doctor import Finding, diagnose
    from shadergen.api.dropping import drop, drop_project
    from shadergen.api.evaluating import evaluate
    from shadergen.api.generating import generate
    from shadergen.api.previewing import preview
    from shadergen.api.rendering import render, render_to_file
    from shadergen.api.starting import init, schema
    from shadergen.api.testing import run_tests
    from shadergen.compile.shader import Shader
    from shadergen.drops.folder import DroppedFile
    from shadergen.golden.results import Report, Result
    from shadergen.jobs.animation import Flipbook
    from shadergen.jobs.texture_files import Written
    from shadergen.run.gpus import Cost
    from shadergen.support.watching import watch

__all__ = [
    "BuiltShader",
    "Cost",
    "Diagnostic",
    "DroppedFile",
    "Finding",
    "Flipbook",
    "MissingToolError",
    "Report",
    "Result",
    "RunError",
    "Shader",
    "ShaderWarning",
    "ShadergenError",
    "SourceError",
    "UsageError",
    "Written",
    "bake",
    "bake_project",
    "bake_to_file",
    "build",
    "cost",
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
    "schema",
    "watch",
]

# Imported on first use, so that a command or a worker pays only for what it needs.
_MODULES = {
    "api.baking": ("bake", "bake_project", "bake_to_file"),
    "api.building": ("BuiltShader", "build"),
    "api.catalog": ("describe",),
    "api.costing": ("cost",),
    "api.doctor": ("Finding", "diagnose"),
    "api.dropping": ("drop", "drop_project"),
    "api.evaluating": ("evaluate",),
    "api.generating": ("generate",),
    "api.previewing": ("preview",),
    "api.rendering": ("render", "render_to_file"),
    "api.starting": ("init", "schema"),
    "api.testing": ("run_tests",),
    "compile.shader": ("Shader",),
    "drops.folder": ("DroppedFile",),
    "golden.results": ("Report", "Result"),
    "jobs.animation": ("Flipbook",),
    "jobs.texture_files": ("Written",),
    "run.gpus": ("Cost",),
    "support.watching": ("watch",),
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        for module, names in _MODULES.items():
            if name in names:
                return getattr(importlib.import_module(f"shadergen.{module}"), name)
        raise AttributeError(f"module 'shadergen' has no attribute '{name}'")
