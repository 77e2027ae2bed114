"""The table of the class of job that runs each kind of content."""

from shadergen.jobs.godot_shaders import GodotShaderJob
from shadergen.jobs.job import Job
from shadergen.support import contents
from shadergen.support.contents import Content

JOBS: dict[Content, type[Job]] = {
    contents.PICTURE: Job,
    contents.FIELD: Job,
    contents.GODOT_SHADER: GodotShaderJob,
}
