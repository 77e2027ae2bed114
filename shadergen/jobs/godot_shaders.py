"""The job of a shader that is written in Godot's own language."""

from dataclasses import dataclass

from shadergen.jobs.job import Job


@dataclass(frozen=True)
class GodotShaderJob(Job):
    takes = ("mesh",)
