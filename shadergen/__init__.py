"""Write a shader once; get tested GLSL ES, GLSL compute, Godot and WGSL.

This module is the public API; its functions are defined in `api/`, such as `api/building.py`.
CONTRIBUTING.md has the layers.
"""

import importlib
from types import ModuleType
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from shadergen.api.baking import bake as bake
    from shadergen.api.baking import bake_project as bake_project
    from shadergen.api.baking import bake_to_file as bake_to_file
    from shadergen.api.building import BuiltShader as BuiltShader
    from shadergen.api.building import build as build
    from shadergen.api.doctor import Finding as Finding
    from shadergen.api.doctor import diagnose as diagnose
    from shadergen.api.dropping import drop as drop
    from shadergen.api.dropping import drop_project as drop_project
    from shadergen.api.evaluating import evaluate as evaluate
    from shadergen.api.inspecting import cost as cost
    from shadergen.api.inspecting import describe as describe
    from shadergen.api.inspecting import generate as generate
    from shadergen.api.previewing import preview as preview
    from shadergen.api.probing import probe as probe
    from shadergen.api.rendering import render as render
    from shadergen.api.rendering import render_to_file as render_to_file
    from shadergen.api.running import run as run
    from shadergen.api.running import run_to_file as run_to_file
    from shadergen.api.starting import init as init
    from shadergen.api.starting import schema as schema
    from shadergen.api.testing import run_tests as run_tests
    from shadergen.compile.shader import Shader as Shader
    from shadergen.drops.folder import DroppedFile as DroppedFile
    from shadergen.golden.results import Report as Report
    from shadergen.golden.results import Result as Result
    from shadergen.jobs.animation import Flipbook as Flipbook
    from shadergen.jobs.readings import Probe as Probe
    from shadergen.jobs.texture_files import Written as Written
    from shadergen.run.gpus import Cost as Cost
    from shadergen.support.diagnostics import Diagnostic as Diagnostic
    from shadergen.support.errors import MissingToolError as MissingToolError
    from shadergen.support.errors import RunError as RunError
    from shadergen.support.errors import ShadergenError as ShadergenError
    from shadergen.support.errors import ShaderWarning as ShaderWarning
    from shadergen.support.errors import SourceError as SourceError
    from shadergen.support.errors import UsageError as UsageError
    from shadergen.support.watching import watch as watch
else:
    # Each name is imported on first use, so that a command or a worker loads only what it needs.
    _MODULES = {
        "api.baking": "bake bake_project bake_to_file",
        "api.building": "BuiltShader build",
        "api.doctor": "Finding diagnose",
        "api.dropping": "drop drop_project",
        "api.evaluating": "evaluate",
        "api.inspecting": "cost describe generate",
        "api.previewing": "preview",
        "api.probing": "probe",
        "api.rendering": "render render_to_file",
        "api.running": "run run_to_file",
        "api.starting": "init schema",
        "api.testing": "run_tests",
        "compile.shader": "Shader",
        "drops.folder": "DroppedFile",
        "golden.results": "Report Result",
        "jobs.animation": "Flipbook",
        "jobs.readings": "Probe",
        "jobs.texture_files": "Written",
        "run.gpus": "Cost",
        "support.diagnostics": "Diagnostic",
        "support.errors": "MissingToolError RunError ShadergenError ShaderWarning SourceError "
        "UsageError",
        "support.watching": "watch",
    }
    _HOMES = {name: module for module, names in _MODULES.items() for name in names.split()}
    __all__ = sorted(_HOMES)

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'shadergen' has no attribute '{name}'")
        return vars(importlib.import_module(f"shadergen.{_HOMES[name]}"))[name]

    class _Run(ModuleType):
        """`shadergen.run` is the package of the runtimes, and calling it calls the function."""

        @property
        def __wrapped__(self) -> object:  # which is where `inspect` finds the signature
            return __getattr__("run")

        def __call__(self, *arguments: object, **settings: object) -> object:
            return self.__wrapped__(*arguments, **settings)

    importlib.import_module("shadergen.run").__class__ = _Run
